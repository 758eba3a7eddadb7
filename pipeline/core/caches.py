"""The user's cache folder, and the one that stands in for it where the home folder is read-only."""

import os
import tempfile
from pathlib import Path

from mimicap.pipeline.core.errors import MimicapError


def user_cache() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")


def cache_path(*parts: str) -> Path:
    """Where a file or a folder is cached. A file that the user's cache already holds is read from there."""
    usual = user_cache().joinpath(*parts)
    return usual if os.path.isfile(usual) or can_write(usual) else spare_cache().joinpath(*parts)  # noqa: PTH113


def can_write(path: Path) -> bool:
    """Whether `path` is a folder that can be written to, or could be made."""
    nearest = next(place for place in (path.absolute(), *path.absolute().parents) if os.path.lexists(place))
    return nearest.is_dir() and os.access(nearest, os.W_OK | os.X_OK)


def spare_cache() -> Path:
    """Among the temporary files, which all users share. Weights are loaded from it, so it must be this user's own."""
    folder = Path(tempfile.gettempdir(), f"mimicap-cache-{os.getuid()}")
    folder.mkdir(mode=0o700, exist_ok=True)
    if folder.lstat().st_uid != os.getuid():
        raise MimicapError(f"{folder}: it belongs to another user. Set XDG_CACHE_HOME to a folder of your own.")
    return folder
