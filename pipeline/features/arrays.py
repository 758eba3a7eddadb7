"""Read other people's feature arrays, and check each before it joins a shard."""

import logging
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from mimicap.pipeline.core import tables
from mimicap.pipeline.core.errors import MimicapError
from mimicap.pipeline.core.progress import progress
from mimicap.pipeline.features.store import Extracted, summary, write_shard
from mimicap.pipeline.video.scan import VideoFile

log = logging.getLogger(__name__)
# Gives a video's array unread (a memory map or an HDF5 dataset), so that asking its shape is cheap.
Reader = Callable[[VideoFile], Any]
Source = Iterator[tuple[list[VideoFile], Reader]]
# The arrays that vote on the width. Every shard asks the same ones, so all agree on the recipe.
VOTERS = 25


class _Unusable(Exception):
    """One video's array cannot be used. The message is the status row's reason."""


@contextmanager
def npy_folder(files: list[VideoFile]) -> Source:
    def read(file: VideoFile) -> np.ndarray:
        try:
            return np.lib.format.open_memmap(file.path, mode="r")
        except (OSError, ValueError, EOFError) as error:
            raise _Unusable("it is not a .npy file of numbers, or it is cut off") from error

    yield files, read


@contextmanager
def hdf5_file(path: Path) -> Source:
    def read(file: VideoFile) -> h5py.Dataset:
        entry = hdf5.get(file.video_id)
        inside = list(entry.values()) if isinstance(entry, h5py.Group) else [entry]
        if len(inside) != 1 or not isinstance(inside[0], h5py.Dataset):
            raise _Unusable("it is neither a dataset nor a group that holds exactly one")
        return inside[0]

    try:
        hdf5 = h5py.File(path, "r", locking=False)  # locks fail on many cluster file systems
    except OSError as error:
        raise MimicapError(
            f"{path}: not an HDF5 file, or cut off. Give a whole HDF5 file, or a folder of .npy files."
        ) from error
    with hdf5:
        whole = VideoFile.at(path)
        yield [whole._replace(video_id=key, name=f"{path.name}/{key}") for key in sorted(hdf5)], read


def copy_shard(
    source: Path,
    files: list[VideoFile],
    own: list[VideoFile],
    read: Reader,
    rate: float | None,
    features: Path,
    status: Path,
) -> None:
    """Write `own`, which is one shard of `files`."""
    shape = _usual_shape(source, files, read)
    recipe = {
        "kind": "imported",
        "name": source.name,
        "shape": list(shape),
        "sampling": {"rate": rate},
        "time": "seconds" if rate else "fraction",
    }
    results = (_convert(file, read, shape, rate) for file in progress(own, "videos", len(own)))
    write_shard(results, {"recipe": recipe}, features, status)
    log.info(summary(tables.VIDEOS.read(status).to_pylist()))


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
