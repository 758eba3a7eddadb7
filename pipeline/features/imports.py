"""Published features, as a folder of .npy files or one HDF5 file, imported into the same shards."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

from mimicap.pipeline.core.errors import MimicapError
from mimicap.pipeline.features.backbones import Imported
from mimicap.pipeline.video.scan import VIDEO_SUFFIXES, VideoFile, distinct, fingerprint, scan, split_into_shards


def imported_fingerprints(path: Path, shards: int) -> list[str]:
    """For each shard, a text that changes with its source. An HDF5 file is the source of every shard."""
    if _is_folder(path):
        return [fingerprint(files) for files in split_into_shards(_npy_files(path), shards)]
    return [fingerprint([VideoFile.at(path)])] * shards


def import_shard(source: Path, shard: int, shards: int, backbone: Imported, features: Path, status: Path) -> None:
    """Copy one shard's arrays. Rows are timed by `backbone.rate`, or else as fractions of the video."""
    from mimicap.pipeline.features.arrays import copy_shard

    with _open(source) as (files, read):
        copy_shard(source, files, split_into_shards(files, shards)[shard], read, backbone.rate, features, status)


def imported_ids(source: Path) -> list[str]:
    with _open(source) as (files, _):
        return [file.video_id for file in files]


def _open(source: Path) -> AbstractContextManager[tuple[list[VideoFile], Callable[[VideoFile], Any]]]:
    # The Snakefile imports this module for the fingerprints, and should not wait for NumPy and HDF5.
    from mimicap.pipeline.features import arrays

    return arrays.npy_folder(_npy_files(source)) if _is_folder(source) else arrays.hdf5_file(source)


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
