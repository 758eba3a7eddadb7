"""Find a folder's videos, and split them into shards. The Snakefile does this at every start."""

import hashlib
import os
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from mimicap.pipeline.core.errors import MimicapError

VIDEO_SUFFIXES = frozenset(
    f".{suffix}"
    for suffix in (
        *("3g2", "3gp", "asf", "avi", "divx", "dv", "f4v", "flv", "gif", "h264", "hevc", "m2ts", "m2v"),
        *("m4v", "mkv", "mov", "mp4", "mpeg", "mpg", "mts", "mxf", "ogv", "rm", "rmvb", "ts", "vob"),
        *("webm", "wmv", "y4m"),
    )
)


class VideoFile(NamedTuple):
    video_id: str
    # Relative to `folder`, so that a moved project looks the same. Text, as 20,000 Paths are slow to make.
    name: str
    folder: Path
    size: int
    mtime: int

    @property
    def path(self) -> Path:
        return self.folder / self.name

    @property
    def stamp(self) -> str:
        """Changes when the file does."""
        return f"{self.name}\0{self.size}\0{self.mtime}\0"

    @classmethod
    def at(cls, path: Path) -> "VideoFile":
        """One file, whatever its suffix."""
        return _describe(path.parent, path.name, path.stem)


def scan(folder: Path, suffixes: frozenset[str] = VIDEO_SUFFIXES) -> list[VideoFile]:
    """The videos in `folder` and below it, in order of id. Hidden files and folders are passed over."""
    return distinct(_walk(Path(folder), "", suffixes, {os.path.realpath(folder)}))


def gather(paths: Iterable[Path]) -> list[VideoFile]:
    """The videos that a command was given, as files and folders, in order of id."""
    found = []
    for path in paths:
        if not path.exists():
            raise MimicapError(f"{path}: there is no such file or folder. Check the path.")
        if not (videos := scan(path) if path.is_dir() else [VideoFile.at(path)]):
            raise MimicapError(
                f"{path}: it holds no videos (.mp4, .mkv, .webm, .avi and the like). "
                "Check the path, or name the files themselves if they have another suffix."
            )
        found += videos
    return distinct(found)


def distinct(files: Iterable[VideoFile]) -> list[VideoFile]:
    """`files` in order of id, provided that no two have the same."""
    found: dict[str, VideoFile] = {}
    for file in files:
        other = found.setdefault(file.video_id, file)
        if other is not file and other.path.resolve() != file.path.resolve():
            first, second = sorted([other.path, file.path])
            raise MimicapError(
                f"{first} and {second} both have the id `{file.video_id}`, since an id is a file's name "
                "without its suffix. Remove or rename one."
            )
    return sorted(found.values())


def shard_of(video_id: str, shards: int) -> int:
    return zlib.crc32(video_id.encode()) % shards


def split_into_shards(files: Iterable[VideoFile], shards: int) -> list[list[VideoFile]]:
    """Each shard's files."""
    dealt: list[list[VideoFile]] = [[] for _ in range(shards)]
    for file in files:
        dealt[shard_of(file.video_id, shards)].append(file)
    return dealt


def fingerprint(files: Iterable[VideoFile]) -> str:
    return hashlib.sha256("".join(file.stamp for file in files).encode()).hexdigest()[:16]


def fingerprints(folder: Path, shards: int) -> list[str]:
    """For each shard, a text that changes when one of its videos is added, changed or removed."""
    return [fingerprint(files) for files in split_into_shards(scan(folder), shards)]


def _walk(folder: Path, below: str, suffixes: frozenset[str], seen: set[str]) -> Iterator[VideoFile]:
    try:
        entries = sorted(os.scandir(folder / below), key=lambda entry: entry.name)
    except OSError as error:
        raise MimicapError(
            f"{folder / below}: this folder cannot be read ({error.strerror}). "
            "Put the videos there, or correct the path."
        ) from error
    for entry in entries:
        if entry.name.startswith("."):
            continue
        stem, dot, suffix = entry.name.rpartition(".")
        if entry.is_dir():
            if (real := os.path.realpath(entry)) not in seen:  # a link may lead back to a parent
                seen.add(real)
                yield from _walk(folder, f"{below}{entry.name}/", suffixes, seen)
        elif dot + suffix.lower() in suffixes:
            yield _describe(folder, below + entry.name, stem)


def _describe(folder: Path, name: str, video_id: str) -> VideoFile:
    try:
        name.encode()
        found = os.stat(f"{folder}/{name}")  # noqa: PTH116 (a Path a file would double the scan's time)
    except UnicodeEncodeError:
        raise MimicapError(f"{folder}: the name {os.fsencode(name)!r} is not UTF-8. Rename it.") from None
    except OSError:  # a broken link: extraction will give it a row that says so
        return VideoFile(video_id, name, folder, 0, 0)
    return VideoFile(video_id, name, folder, found.st_size, found.st_mtime_ns)
