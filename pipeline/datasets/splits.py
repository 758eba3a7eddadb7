"""The names of the splits, and how one that the annotations lack is held out of training."""

import hashlib
from collections.abc import Collection, Mapping

from mimicap.pipeline.core.errors import MimicapError

SPELLINGS = {
    "train": ("train", "training"),
    "val": ("val", "valid", "validate", "validation", "dev"),
    "test": ("test", "testing"),
}
SPLITS = tuple(SPELLINGS)


def split_named(name: str, where: str) -> str:
    for split, spellings in SPELLINGS.items():
        if name.strip().lower() in spellings:
            return split
    raise MimicapError(f"{where}: the split is {name[:40]!r}. Write train, val or test, on every row.")


def hold_out(videos: Collection[str], shares: Mapping[str, float], seed: int) -> dict[str, str]:
    """Give each video `train` or one of the splits in `shares`. There must be a video for each of these.

    A video's split follows from its own id, so it stays put as others come and go. The one exception is a
    dataset so small that a split would have fewer than the two videos that CIDEr needs: it takes from the largest.
    """
    points = {video: _point(video, seed) for video in videos}
    members: dict[str, list[str]] = {split: [] for split in ["train", *shares]}
    for video in sorted(points, key=points.__getitem__):
        members[_split_at(points[video], shares)].append(video)
    for fewest in 1, 2:
        for chosen in members.values():
            if len(chosen) < fewest < len(largest := max(members.values(), key=len)):
                chosen.append(largest.pop(0))
    return {video: split for split, chosen in members.items() for video in chosen}


def sample_of(clips: Collection[str], most: int | None) -> list[str]:
    """At most `most` of them. Which ones depends only on their ids, so each stage and method takes the same."""
    return sorted(set(clips), key=lambda clip: _point(f"sample/{clip}", 0))[:most]


def _point(video: str, seed: int) -> float:
    """A number from 0 to 1 that is the same on every machine."""
    return int.from_bytes(hashlib.sha256(f"{seed}/{video}".encode()).digest()[:8]) / 2**64


def _split_at(point: float, shares: Mapping[str, float]) -> str:
    """Test and val lie at opposite ends, so that a change to one's share moves nothing in the other."""
    if point < shares.get("test", 0):
        return "test"
    return "val" if point > 1 - shares.get("val", 0) else "train"
