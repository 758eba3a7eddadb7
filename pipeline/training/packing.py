"""Turn feature shards into a pack: each clip's vectors side by side in one flat file.

Training reads clips at random, and from Parquet each would cost a whole row group.
"""

import hashlib
import logging
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np

from mimicap.pipeline import tables
from mimicap.pipeline.atomic import atomic
from mimicap.pipeline.errors import MimicapError
from mimicap.pipeline.progress import progress
from mimicap.pipeline.training.matching import match_videos
from mimicap.pipeline.training.pack import INDEX, VECTORS

log = logging.getLogger(__name__)
Clip = dict[str, Any]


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
            for name, times, vectors in progress(_videos(features), "videos packed", len(videos)):
                for clip in clips_of.get(name, []):
                    chosen = _vectors_of(clip, videos[name], times, vectors, recipe, rows)
                    stream.write(chosen.data)
                    digest.update(chosen.data)
                    clip.update(first=written, rows=len(chosen))
                    written += len(chosen)
        tables.PACKED.write(draft / INDEX, every_clip, {"recipe": recipe, "sha256": digest.hexdigest()})
    counts = Counter(clip["status"] for clip in every_clip)
    log.info("clips: " + ", ".join(f"{count:,} {status}" for status, count in counts.most_common()))


def choose_rows(times: np.ndarray, start: float | None, end: float | None, most: int | None) -> np.ndarray:
    """The rows in a time range, or the nearest if it holds none, thinned evenly to `most`."""
    start, end = -np.inf if start is None else start, np.inf if end is None else end
    inside = np.flatnonzero((times >= start) & (times < end))
    if not len(inside):
        return np.maximum(start - times, times - end).argmin(keepdims=True)
    if most and len(inside) > most:
        return inside[np.linspace(0, len(inside) - 1, most).round().astype(int)]
    return inside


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


def _videos(features: list[Path]) -> Iterator[tuple[str, np.ndarray, np.ndarray]]:
    """Each video's times and vectors [rows, width]. One video and one row group are in memory at a time."""
    for name, group in groupby(_pieces(features), key=lambda piece: piece[0]):
        _, times, vectors = zip(*group, strict=True)
        yield name, np.concatenate(times), np.concatenate(vectors)


def _pieces(features: list[Path]) -> Iterator[tuple[str, np.ndarray, np.ndarray]]:
    for path in features:
        with tables.FEATURES.open(path) as file:
            for group in map(file.read_row_group, range(file.num_row_groups)):
                if not len(group):
                    continue
                times = group["time"].to_numpy()
                vectors = group["vector"].combine_chunks().flatten().to_numpy().reshape(len(group), -1)
                first = 0
                for name, run in groupby(group["video_id"].to_pylist()):
                    last = first + len(list(run))
                    yield name, times[first:last], vectors[first:last]
                    first = last
