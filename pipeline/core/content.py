"""Know a file by its content. A large file is hashed once for each size and date.

Each process adds its hashes as a file of its own, so jobs on many machines need no lock.
"""

import hashlib
import json
import uuid
from collections import defaultdict
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from mimicap.pipeline.core import paths
from mimicap.pipeline.core.atomic import write_text
from mimicap.pipeline.core.downloads import sha256_of
from mimicap.pipeline.core.errors import MimicapError
from mimicap.pipeline.core.tables import check_version

VERSION = 1
SMALL = 1 << 22  # bytes: an input of this size is hashed every time
UNREADABLE = "unreadable"


def digest_of(*values: Any) -> str:
    """Of anything that JSON can hold."""
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()[:32]


class Hashed(NamedTuple):
    path: str
    size: int
    mtime: int
    sha256: str
    first_mtime: int  # the date under which a file of this name and content was first met


class Hashes:
    """What has been hashed in this project. Leaving the block saves what is new, if the project can be written to."""

    def __init__(self, kept: Path = Path(paths.KEPT)) -> None:
        self._folder = kept / "hashes"
        self._alike: dict[tuple[str, int], list[Hashed]] = defaultdict(list)
        self._new: list[Hashed] = []
        for file in self._folder.glob("*.json"):
            with suppress(OSError, ValueError, KeyError, TypeError):  # a lost hash is only worked out again
                saved = json.loads(file.read_bytes())
                check_version(file, saved["version"], VERSION)
                for row in saved["files"]:
                    self._add(Hashed(*row))

    def __enter__(self) -> "Hashes":
        return self

    def __exit__(self, *_: object) -> None:
        if self._new:
            with suppress(MimicapError, OSError):
                write_text(
                    self._folder / f"{uuid.uuid4().hex}.json", json.dumps({"version": VERSION, "files": self._new})
                )
            self._new = []

    def of_input(self, path: Path) -> str:
        """A file, or a folder with all that is in it and not hidden."""
        if path.is_dir():
            return digest_of([(name, self.of_input(path / name)) for name in _visible(path)])
        try:
            return sha256_of(path) if path.stat().st_size <= SMALL else self.of_file(path)
        except OSError:
            return UNREADABLE  # the stage that reads it will say why

    def of_file(self, path: Path) -> str:
        try:
            found = path.stat()
            size, mtime, place = found.st_size, found.st_mtime_ns, str(path.absolute())
            alike = self._alike[path.name, size]
            if known := next((row for row in alike if (row.path, row.mtime) == (place, mtime)), None):
                return known.sha256
            sha256 = sha256_of(path)
        except OSError:
            return UNREADABLE
        self._hashed(place, size, mtime, sha256, self._first_mtime_at(place, size, mtime) or mtime)
        return sha256

    def first_mtime(self, folder: Path, name: str, size: int, mtime: int) -> int:
        """A file's date, but for one that was only touched or copied, the date that it had before.

        It reads the file only if one of its name and size has been hashed under another date.
        """
        if not (alike := self._alike.get((name.rpartition("/")[2], size))):
            return mtime
        place = str((folder / name).absolute())
        if first := self._first_mtime_at(place, size, mtime):
            return first
        try:
            sha256 = sha256_of(Path(place))
        except OSError:
            return mtime
        same = [row for row in alike if row.sha256 == sha256]
        first = min(same, key=lambda row: (row.path != place, row.first_mtime)).first_mtime if same else mtime
        self._hashed(place, size, mtime, sha256, first)
        return first

    def _first_mtime_at(self, place: str, size: int, mtime: int) -> int | None:
        dated = [row for row in self._alike[place.rpartition("/")[2], size] if row.mtime == mtime]
        return min(dated, key=lambda row: (row.path != place, row.first_mtime)).first_mtime if dated else None

    def _hashed(self, *row: Any) -> None:
        self._new.append(Hashed(*row))
        self._add(self._new[-1])

    def _add(self, row: Hashed) -> None:
        self._alike[row.path.rpartition("/")[2], row.size].append(row)


def _visible(folder: Path) -> list[str]:
    return sorted(file.name for file in folder.iterdir() if not file.name.startswith((".", "__pycache__")))
