"""The names of the splits, and how one that the annotations lack is held out of training."""

import hashlib
import re
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from mimicap.pipeline.core.errors import MimicapError

SPELLINGS = {
    "train": ("train", "training", "restval"),  # Karpathy's files train on the rest of COCO's val
    "val": ("val", "valid", "validate", "validation", "dev"),
    "test": ("test", "testing"),
}
SPLITS = tuple(SPELLINGS)
_SPELT = {spelling: split for split, spellings in SPELLINGS.items() for spelling in spellings}


def split_spelt(name: str) -> str | None:
    return _SPELT.get(name.strip().lower())


def split_named(name: str, where: str) -> str:
    if not (split := split_spelt(name)):
        raise MimicapError(f"{where}: the split is {name[:40]!r}. Write train, val or test, on every row.")
    return split


def splits_of_folders(files: Sequence[str]) -> list[str | None]:
    """The innermost folder of each path that is named for a split. One that they all share divides nothing."""
    folders = {file: re.split(r"[/\\]", file)[:-1] for file in set(files)}
    splits = {file: next(filter(None, map(_split_of_folder, names[::-1])), None) for file, names in folders.items()}
    return [splits[file] for file in files] if len(set(splits.values())) > 1 else [None] * len(files)


def split_of_file(path: Path) -> str | None:
    """The one split that a file's name or its folder gives: `vatex_training_v1.0.json`, or `test/metadata.csv`."""
    named = set(filter(None, map(split_spelt, re.split(r"[^A-Za-z]+", path.stem))))
    return named.pop() if len(named) == 1 else _split_of_folder(path.parent.name)


def _split_of_folder(name: str) -> str | None:
    return split_spelt(re.sub(r"(?i)[-_ ]?(videos?|clips|set)$", "", name))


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
