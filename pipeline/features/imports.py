"""Published features, as a folder of .npy files or one HDF5 file, checked and imported into the same shards."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np

from mimicap.pipeline.core.errors import MimicapError
from mimicap.pipeline.core.progress import progress
from mimicap.pipeline.features.backbones import Imported
from mimicap.pipeline.features.store import Extracted, write_shard
from mimicap.pipeline.video.scan import VIDEO_SUFFIXES, VideoFile, distinct, fingerprint, scan, split_into_shards

# Gives a video's array unread (a memory map or an HDF5 dataset), so that asking its shape is cheap.
Reader = Callable[[VideoFile], Any]
# The arrays that vote on the width. Every shard asks the same ones, so all agree on the recipe.
VOTERS = 25


class _Unusable(Exception):
    """One video's array cannot be used. The message is the status row's reason."""


def imported_fingerprints(path: Path, shards: int) -> list[str]:
    """For each shard, a text that changes with its source. An HDF5 file is the source of every shard."""
    if _is_folder(path):
        return [fingerprint(files) for files in split_into_shards(_npy_files(path), shards)]
    return [fingerprint([VideoFile.at(path)])] * shards


def import_shard(source: Path, shard: int, shards: int, backbone: Imported, features: Path, status: Path) -> None:
    """Copy one shard's arrays. Rows are timed by `backbone.rate`, or else as fractions of the video."""
    with _open(source) as (files, read):
        own, shape = split_into_shards(files, shards)[shard], _usual_shape(source, files, read)
        recipe = {
            "kind": "imported",
            "name": source.name,
            "shape": list(shape),
            "sampling": {"rate": backbone.rate},
            "time": "seconds" if backbone.rate else "fraction",
        }
        results = (_convert(file, read, shape, backbone.rate) for file in progress(own, "videos", len(own)))
        write_shard(results, {"recipe": recipe}, features, status)


def imported_ids(source: Path) -> list[str]:
    with _open(source) as (files, _):
        return [file.video_id for file in files]


@contextmanager
def _open(source: Path) -> Iterator[tuple[list[VideoFile], Reader]]:
    if _is_folder(source):
        yield _npy_files(source), _read_npy
        return
    import h5py  # the Snakefile imports this module for the fingerprints, and should not wait for HDF5

    def read(file: VideoFile) -> h5py.Dataset:
        entry = hdf5.get(file.video_id)
        inside = list(entry.values()) if isinstance(entry, h5py.Group) else [entry]
        if len(inside) != 1 or not isinstance(inside[0], h5py.Dataset):
            raise _Unusable("it is neither a dataset nor a group that holds exactly one")
        return inside[0]

    try:
        hdf5 = h5py.File(source, "r", locking=False)  # locks fail on many cluster file systems
    except OSError as error:
        raise MimicapError(
            f"{source}: not an HDF5 file, or cut off. Give a whole HDF5 file, or a folder of .npy files."
        ) from error
    with hdf5:
        whole = VideoFile.at(source)
        yield [whole._replace(video_id=key, name=f"{source.name}/{key}") for key in sorted(hdf5)], read


def _read_npy(file: VideoFile) -> np.ndarray:
    try:
        return np.lib.format.open_memmap(file.path, mode="r")
    except (OSError, ValueError, EOFError) as error:
        raise _Unusable("it is not a .npy file of numbers, or it is cut off") from error


def _video_id(name: str) -> str:
    """Features are often named for the video's file, suffix and all: `clip.avi.npy`."""
    stem, dot, suffix = name.rpartition(".")
    return stem if stem and dot + suffix.lower() in VIDEO_SUFFIXES else name


def _npy_files(folder: Path) -> list[VideoFile]:
    found = scan(folder, frozenset({".npy"}))
    return distinct(file._replace(video_id=_video_id(file.video_id)) for file in found)


def _is_folder(path: Path) -> bool:
    if not path.exists():
        raise MimicapError(
            f"{path}: there is nothing there. Put a folder of .npy files or an HDF5 file there, "
            "or correct the backbone's `path`."
        )
    return path.is_dir()


def _usual_shape(source: Path, files: list[VideoFile], read: Reader) -> tuple[int, ...]:
    votes: Counter[tuple[int, ...]] = Counter()
    for file in files:
        with suppress(_Unusable):
            votes[_row_shape(read(file))] += 1
        if votes.total() == VOTERS:
            break
    if not votes:
        raise MimicapError(
            f"{source}: it holds no usable features. There should be one array of numbers for each video, "
            "named by the video's id, with a row for each moment."
        )
    return votes.most_common(1)[0][0]


def _row_shape(array: Any) -> tuple[int, ...]:
    """A lone vector is one row. Axes of length 1, which pooling layers leave behind, are dropped."""
    if array.dtype.kind not in "fiu" or not array.shape or not array.size:
        raise _Unusable("it holds no rows of numbers")
    shape = tuple(side for side in array.shape[1:] or array.shape if side != 1) or (1,)
    if len(shape) > 2:
        raise _Unusable(f"its shape is {list(array.shape)}, not [rows, width] or [rows, positions, channels]")
    return shape


def _convert(file: VideoFile, read: Reader, shape: tuple[int, ...], rate: float | None) -> Extracted:
    try:
        vectors = _vectors(read(file), shape)
    except _Unusable as error:
        return Extracted.of(file, [], np.empty(0, np.float16), str(error))
    rows = len(vectors)
    return Extracted.of(file, (np.arange(rows) + 0.5) / (rate or rows), vectors, duration=rate and rows / rate)


def _vectors(array: Any, shape: tuple[int, ...]) -> np.ndarray:
    if (found := _row_shape(array)) != shape:
        raise _Unusable(f"its rows have shape {list(found)}, and the other videos' have {list(shape)}")
    try:
        with np.errstate(over="ignore"):
            vectors = np.asarray(array).astype(np.float16).reshape(-1, *shape)
    except OSError as error:
        raise _Unusable("its data is damaged") from error
    if not np.isfinite(vectors).all():
        raise _Unusable("it holds NaN, or values past 65,504, where float16 ends")
    return vectors
