"""Turn excerpts of videos into what a checkpoint was trained to read."""

import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import tee
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from mimicap.model.batch import Padded
from mimicap.pipeline.core.errors import MimicapError
from mimicap.pipeline.features.backbones import Imported
from mimicap.pipeline.features.extractor import Extractor
from mimicap.pipeline.features.packs import summarise
from mimicap.pipeline.training.checkpoint import ModelConfig
from mimicap.pipeline.video.decoders import Decoded, Decoders, Spooled
from mimicap.pipeline.video.excerpt import Excerpt
from mimicap.pipeline.video.images import is_image
from mimicap.pipeline.video.sampling import Seeded, choose_rows

LOCAL = Seeded(0, {})


class OneClip(NamedTuple):
    """Stands in for a pack. `vectors` is [rows, width]."""

    vectors: Tensor

    def gather(self, clip_ids: Sequence[str]) -> Padded:
        return Padded(self.vectors[None], torch.ones(1, len(self.vectors), dtype=torch.bool))


class Viewer:
    """The checkpoint's backbones, loaded once."""

    def __init__(self, config: ModelConfig, folder: Path, device: torch.device) -> None:
        viewing = config.viewing
        backbones = {kind: each for kind, each in viewing.backbones.items() if not isinstance(each, Imported)}
        if len(backbones) < len(viewing.backbones):
            raise MimicapError(
                f"{folder}: it was trained on imported features, which mimicap cannot make from a video. "
                "Choose a model that was trained on videos."
            )
        self.extractors = {
            kind: Extractor(backbone, backbone.ensure_weights(), device, local=LOCAL if kind == "local" else None)
            for kind, backbone in backbones.items()
        }
        config.check_recipes({kind: json.loads(json.dumps(e.recipe)) for kind, e in self.extractors.items()}, folder)
        # The rows that the model reads. Motion is the mean of every window, so none of it can be skipped.
        self.rows = {"frames": viewing.frames, "motion": None, "local": min(viewing.frames, LOCAL.count)}

    def view(self, excerpts: Iterable[Excerpt], decoders: Decoders) -> Iterator[tuple[dict[str, OneClip], Decoded]]:
        """For each excerpt in turn, its features by kind, which are none if it cannot be read."""
        copies = tee(excerpts, len(self.extractors))
        streams = [self._decode(kind, own, decoders) for kind, own in zip(self.extractors, copies, strict=True)]
        for spools in zip(*streams, strict=True):
            if failed := [spooled.decoded for spooled in spools if not spooled.decoded.times]:
                yield {}, failed[0]
            else:
                kinds = zip(self.extractors, spools, strict=True)
                yield {kind: self._encode(kind, spooled) for kind, spooled in kinds}, spools[0].decoded

    def _decode(self, kind: str, excerpts: Iterable[Excerpt], decoders: Decoders) -> Iterator[Spooled]:
        sampling, crop = self.extractors[kind].sampling, self.extractors[kind].network.crop
        return decoders.decode_excerpts(
            excerpts, crop, lambda excerpt: sampling.for_video(excerpt.video.video_id), self.rows[kind]
        )

    def _encode(self, kind: str, spooled: Spooled) -> OneClip:
        """Only the frames that a pack would keep go through the backbone."""
        extractor = self.extractors[kind]
        firsts, times = map(np.array, zip(*extractor.sampling.inputs(spooled.decoded.times), strict=True))
        used = choose_rows(times, None, None, self.rows[kind])
        # Whole batches, as in the workflow, since the kernels and so the last digits depend on the shape.
        # The workflow takes no stills, so one need not be padded to match it.
        count = 1 if is_image(spooled.video.path) else extractor.batch_size
        size = extractor.network.crop.size
        batch = torch.zeros(count, extractor.sampling.length, size, size, 3, dtype=torch.uint8)
        vectors = []
        for part in np.split(firsts[used], range(len(batch), len(used), len(batch))):
            for first, into in zip(part.tolist(), batch.numpy(), strict=False):
                spooled.read(first, into)
            vectors.append(extractor.forward(batch)[: len(part)].cpu().numpy())
        rows = summarise(times[used], np.concatenate(vectors), self.rows[kind])
        return OneClip(torch.from_numpy(rows).flatten(0, -2))
