"""Turn whole videos into what a checkpoint was trained to read."""

import json
import logging
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

import torch
from torch import Tensor

from mimicap.model.batch import Padded
from mimicap.pipeline.core.errors import MimicapError
from mimicap.pipeline.features.backbones import Imported
from mimicap.pipeline.features.extractor import Extractor
from mimicap.pipeline.features.packs import summarise
from mimicap.pipeline.training.checkpoint import ModelConfig
from mimicap.pipeline.video.sampling import Seeded
from mimicap.pipeline.video.scan import VideoFile

log = logging.getLogger(__name__)


class OneClip(NamedTuple):
    """Stands in for a pack. `vectors` is [rows, width]."""

    vectors: Tensor

    def gather(self, clip_ids: Sequence[str]) -> Padded:
        return Padded(self.vectors[None], torch.ones(1, len(self.vectors), dtype=torch.bool))


def view(
    videos: Sequence[VideoFile], config: ModelConfig, folder: Path, device: torch.device
) -> Iterator[dict[str, OneClip] | str]:
    """For each video in turn, its features by kind, or the reason why it has none."""
    viewing = config.viewing
    backbones = {kind: each for kind, each in viewing.backbones.items() if not isinstance(each, Imported)}
    if len(backbones) < len(viewing.backbones):
        raise MimicapError(
            f"{folder}: it was trained on imported features, which mimicap cannot make from a video. "
            "Choose a model that was trained on videos."
        )
    most = {"frames": viewing.frames, "motion": None, "local": viewing.frames}
    with ExitStack() as stack:
        extractors = {
            kind: stack.enter_context(
                Extractor(backbone, backbone.ensure_weights(), device, local=Seeded(0, {}) if kind == "local" else None)
            )
            for kind, backbone in backbones.items()
        }
        config.check_recipes({kind: json.loads(json.dumps(e.recipe)) for kind, e in extractors.items()}, folder)
        streams = [extractor.extract(videos) for extractor in extractors.values()]
        for video, *results in zip(videos, *streams, strict=True):
            if failed := [result for result in results if not len(result.times)]:
                yield failed[0].status["reason"]
                continue
            if reason := results[0].status["reason"]:
                log.warning(f"warning: {video.path}: {reason}")
            chosen = {
                kind: summarise(r.times, r.vectors, most[kind]) for kind, r in zip(extractors, results, strict=True)
            }
            yield {kind: OneClip(torch.from_numpy(rows).flatten(0, -2)) for kind, rows in chosen.items()}
