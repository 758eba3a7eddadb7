"""Read a pack. It is memory-mapped, so training streams it, however large it is."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import torch

from mimicap.model.batch import Padded
from mimicap.pipeline import tables
from mimicap.pipeline.errors import MimicapError

INDEX, VECTORS = "index.parquet", "vectors.f16"


class Pack:
    def __init__(self, folder: Path) -> None:
        about = tables.PACKED.about(folder / INDEX)
        self.folder, self.recipe = folder, about["recipe"]
        self.clips = {row["clip_id"]: row for row in tables.PACKED.read(folder / INDEX).to_pylist() if row["rows"]}
        # A frame vector is one place, and a local map many.
        self.width = self.recipe["shape"][-1]
        self.places = math.prod(self.recipe["shape"][:-1])
        shape = sum(clip["rows"] for clip in self.clips.values()), self.places, self.width
        if (folder / VECTORS).stat().st_size != 2 * math.prod(shape):
            raise MimicapError(f"{folder}: it is not the size that its index says. Delete it and rerun.")
        self._vectors = np.memmap(folder / VECTORS, np.float16, "r", shape=shape) if self.clips else np.empty(shape)

    def gather(self, clip_ids: Sequence[str]) -> Padded:
        """float16 [clips, rows x places, width], padded with zeros."""
        clips = [self.clips[clip] for clip in clip_ids]
        rows = torch.tensor([clip["rows"] for clip in clips])
        values = np.zeros((len(clips), int(rows.max()), self.places, self.width), np.float16)
        for into, clip in zip(values, clips, strict=True):
            into[: clip["rows"]] = self._vectors[clip["first"] : clip["first"] + clip["rows"]]
        flat = torch.from_numpy(values).flatten(1, 2)
        return Padded(flat, torch.arange(flat.shape[1]) < rows[:, None] * self.places)


def open_packs(frames: Path, motion: Path | None = None, local: Path | None = None) -> dict[str, Pack]:
    given = {"frames": frames, "motion": motion, "local": local}
    return {kind: Pack(folder) for kind, folder in given.items() if folder}


def usable_clips(packs: Mapping[str, Pack], split: str, fewest: int = 1) -> list[str]:
    """The clips of a split that every pack has."""
    frames = packs["frames"]
    clips = [
        name
        for name, clip in frames.clips.items()
        if clip["split"] == split and all(name in pack.clips for pack in packs.values())
    ]
    if len(clips) < fewest:
        raise MimicapError(
            f"{frames.folder / INDEX}: {len(clips)} `{split}` clips have features, and at least {fewest} must. "
            "Add videos to that split. This table gives the reason for each clip that has none."
        )
    return clips
