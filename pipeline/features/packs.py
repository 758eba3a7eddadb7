"""A pack is each clip's vectors side by side in one flat file, which is memory-mapped however large it is.

Training reads clips at random, and from Parquet each would cost a whole row group.
"""

import hashlib
import logging
import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from mimicap.pipeline.core import tables
from mimicap.pipeline.core.atomic import atomic
from mimicap.pipeline.core.errors import MimicapError
from mimicap.pipeline.core.progress import progress
from mimicap.pipeline.datasets.matching import match_videos
from mimicap.pipeline.features.store import read_vectors
from mimicap.pipeline.video.sampling import choose_rows

if TYPE_CHECKING:
    from mimicap.model.batch import Padded

log = logging.getLogger(__name__)
Clip = dict[str, Any]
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
        if not (folder / VECTORS).is_file():
            raise MimicapError(f"{folder}: its {VECTORS} is gone. Delete the whole folder and rerun, to pack it again.")
        if (folder / VECTORS).stat().st_size != 2 * math.prod(shape):
            raise MimicapError(f"{folder}: it is not the size that its index says. Delete it and rerun.")
        self._vectors = np.memmap(folder / VECTORS, np.float16, "r", shape=shape) if self.clips else np.empty(shape)

    def vectors_of(self, clip_id: str) -> np.ndarray:
        clip = self.clips[clip_id]
        return self._vectors[clip["first"] : clip["first"] + clip["rows"]]

    def gather(self, clip_ids: Sequence[str]) -> "Padded":
        """float16 [clips, rows x places, width], padded with zeros."""
        import torch  # it takes seconds, and packing has no need of it

        from mimicap.model.batch import Padded

        clips = [self.clips[clip] for clip in clip_ids]
        rows = torch.tensor([clip["rows"] for clip in clips])
        values = np.zeros((len(clips), int(rows.max()), self.places, self.width), np.float16)
        for into, clip in zip(values, clips, strict=True):
            into[: clip["rows"]] = self.vectors_of(clip["clip_id"])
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


def build(clips: Path, features: list[Path], status: list[Path], pack: Path, rows: int | None) -> None:
    """Keep at most `rows` evenly spaced vectors of each clip, or with None their mean alone."""
    videos = {row["video_id"]: row for path in status for row in tables.VIDEOS.read(path).to_pylist()}
    every_clip = tables.CLIPS.read(clips).to_pylist()
    matches = match_videos({clip["video_id"] for clip in every_clip}, videos)
    clips_of = defaultdict(list)
    for clip in every_clip:
        video = videos.get(matches.get(clip["video_id"]), {"status": "missing", "reason": "there is no such video"})
        clip.update(status=video["status"], reason=video["reason"], first=0, rows=0)
        clips_of[matches.get(clip["video_id"])].append(clip)
    recipe = _common_recipe(features)

    digest, written = hashlib.sha256(), 0
    with atomic(pack) as draft:
        draft.mkdir()
        with (draft / VECTORS).open("wb") as stream:
            for name, times, vectors in progress(read_vectors(features), "videos packed", len(videos)):
                for clip in clips_of.get(name, []):
                    chosen = _vectors_of(clip, videos[name], times, vectors, recipe, rows)
                    stream.write(chosen.data)
                    digest.update(chosen.data)
                    clip.update(first=written, rows=len(chosen))
                    written += len(chosen)
        tables.PACKED.write(draft / INDEX, every_clip, {"recipe": recipe, "sha256": digest.hexdigest()})
    counts = Counter(clip["status"] for clip in every_clip)
    log.info("clips: " + ", ".join(f"{count:,} {status}" for status, count in counts.most_common()))


def summarise(
    times: np.ndarray, vectors: np.ndarray, rows: int | None, start: float | None = None, end: float | None = None
) -> np.ndarray:
    """At most `rows` of the vectors in a time range, or with None their mean."""
    chosen = vectors[choose_rows(times, start, end, rows)]
    return chosen if rows else chosen.mean(0, dtype=np.float32, keepdims=True).astype(np.float16)


def _vectors_of(
    clip: Clip, video: Clip, times: np.ndarray, vectors: np.ndarray, recipe: dict[str, Any], rows: int | None
) -> np.ndarray:
    start, end = clip["start"], clip["end"]
    if recipe["time"] == "fraction" and (start, end) != (None, None):
        if not clip["duration"]:
            raise MimicapError(
                f"clip `{clip['clip_id']}` is a time range, and neither the imported features nor the "
                "annotations say how long its video is. Give the backbone a `rate`, in rows a second."
            )
        times = times * clip["duration"]
    elif start and video["duration"] and start > video["duration"] + 1:
        # The nearest row would show another part of the video, with nothing to say so.
        clip.update(status="failed", reason=f"it starts at {start:g} s, and the video ends at {video['duration']:g} s")
        return vectors[:0]
    return summarise(times, vectors, rows, start, end)


def _common_recipe(features: list[Path]) -> dict[str, Any]:
    recipes = {path: recipe for path in features if (recipe := tables.FEATURES.about(path).get("recipe"))}
    if not recipes:
        raise MimicapError(
            f"{features[0].parent}: no video gave any features. Check the videos' folder, and the reasons in "
            "the `status` tables beside these."
        )
    first, recipe = next(iter(recipes.items()))
    for path, other in recipes.items():
        if other != recipe:
            raise MimicapError(f"{path} and {first} were made by different recipes. Delete the older and rerun.")
    return recipe
