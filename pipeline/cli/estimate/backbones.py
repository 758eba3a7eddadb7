"""What a backbone costs on a dataset's videos, from a few of them."""

import math
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import torch

from mimicap.pipeline.cli.estimate.timing import seconds_each, spread, start_up, timed
from mimicap.pipeline.core import tables
from mimicap.pipeline.core.errors import MimicapError
from mimicap.pipeline.features.backbones import Hub, Imported, VideoBackbone
from mimicap.pipeline.features.extractor import Extractor
from mimicap.pipeline.features.imports import import_shard, imported_ids
from mimicap.pipeline.video.sampling import Seeded
from mimicap.pipeline.video.scan import VideoFile, shard_of

VIDEOS, PATIENCE = 15, 3.0


class Extraction(NamedTuple):
    """`rows` and `durations` have an entry for each video that was tried. The rest is in seconds."""

    shape: Sequence[int]
    rows: Sequence[int]
    durations: Sequence[float]
    a_job: float
    decoding_a_video: float
    network_a_row: float = 0

    @property
    def rows_a_video(self) -> float:
        return sum(self.rows) / len(self.rows)

    @property
    def row_bytes(self) -> int:
        return 2 * math.prod(self.shape)

    def rows_of(self, clip: dict[str, Any], most: int) -> float:
        """What a pack keeps of a clip."""
        if clip["end"] is None or not sum(self.durations):
            return sum(min(rows, most) for rows in self.rows) / len(self.rows)
        return min(max((clip["end"] - (clip["start"] or 0)) * sum(self.rows) / sum(self.durations), 1), most)


def time_backbone(
    backbone: VideoBackbone, videos: Sequence[VideoFile], local: bool, device: torch.device
) -> Extraction:
    """Random weights are as fast as any, and need no download. A hub model's files say what its network is."""
    if not isinstance(backbone, Hub):
        backbone = backbone.model_copy(update={"weights": "random"})
    weights, module = backbone.ensure_weights(), f"features.{backbone.kind}_encoder"
    __import__(f"mimicap.pipeline.{module}")  # or it would be counted twice
    extractor, loading = timed(lambda: Extractor(backbone, weights, device, local=Seeded(0) if local else None))
    chosen = spread(videos, lambda video: video.size)[:VIDEOS]
    with extractor:
        _, first = timed(lambda: _decode(extractor, chosen[:1]))
        decoded, decoding = timed(lambda: _decode(extractor, chosen))
        a_row = seconds_each(batches(extractor), PATIENCE)
    rows, durations = zip(*decoded, strict=True)
    a_job = start_up("features.extractor", module) + loading + max(first - decoding / len(rows), 0)
    return Extraction(extractor.recipe["shape"], rows, durations, a_job, decoding / len(rows), a_row)


def batches(extractor: Extractor) -> Iterator[int]:
    """Give the network one batch again and again, and yield its number of inputs."""
    side = extractor.network.crop.size
    batch = torch.randint(256, (extractor.batch_size, extractor.sampling.length, side, side, 3), dtype=torch.uint8)
    batch = batch.pin_memory() if extractor.device.type == "cuda" else batch
    while True:
        yield len(extractor.forward(batch).cpu())


def time_import(backbone: Imported, source: Path, scratch: Path) -> Extraction:
    if not (ids := imported_ids(source)):
        raise MimicapError(f"{source}: it holds no features. Put them there, or correct the backbone's `path`.")
    shards, outputs = max(len(ids) // VIDEOS, 1), (scratch / "features", scratch / "status")
    _, seconds = timed(lambda: import_shard(source, shard_of(ids[0], shards), shards, backbone, *outputs))
    videos = tables.VIDEOS.read(outputs[1]).to_pylist()
    rows, durations = [video["vectors"] for video in videos], [video["duration"] or 0 for video in videos]
    shape = tables.FEATURES.about(outputs[0])["recipe"]["shape"]
    return Extraction(shape, rows, durations, start_up("features.imports"), seconds / len(rows))


def _decode(extractor: Extractor, videos: Sequence[VideoFile]) -> list[tuple[int, float]]:
    """Each video's inputs and duration, for as many as there is time."""
    found: list[tuple[int, float]] = []
    deadline = time.monotonic() + 3 * PATIENCE
    for video in videos:
        if len(found) >= 3 and time.monotonic() > deadline:
            break
        for spooled in extractor.decoders.decode([video], extractor.network.crop, extractor.sampling):
            found.append((len(extractor.sampling.inputs(spooled.decoded.times)), spooled.decoded.duration))
    return found
