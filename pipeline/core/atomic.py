"""Write a file or a folder so that it is either whole or absent."""

import errno
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from mimicap.pipeline.core.errors import MimicapError, is_out_of_room, no_room


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a hidden neighbour of `path` to write a file or a folder at, and rename it on success.

    The neighbour's name is fixed, so the next attempt clears what a killed process left behind. It ends in
    `.partial`, so no `*.parquet` pattern finds it.
    """
    draft = path.with_name(f".{path.name}.partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        _remove(draft)
        yield draft
        _flush(draft)
        if draft.is_dir():
            _remove(path)
        draft.replace(path)
    except OSError as error:
        if is_out_of_room(error):
            raise no_room(path) from error
        if error.errno in (errno.EACCES, errno.EROFS) and not os.access(path.parent, os.W_OK):
            raise MimicapError(f"{path}: its folder cannot be written to. Choose another folder.") from error
        raise
    finally:
        _remove(draft)


def write_text(path: Path, text: str) -> None:
    with atomic(path) as draft:
        draft.write_text(text, encoding="utf-8", newline="")


def _flush(path: Path) -> None:
    """Without this, a power cut can leave the new name on disk before the new content."""
    for file in path.rglob("*") if path.is_dir() else [path]:
        if file.is_file():
            with file.open("rb") as stream:
                os.fsync(stream.fileno())


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    elif path.exists():
        path.unlink()
