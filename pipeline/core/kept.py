"""Costly outputs, kept under a hash of what made them, so that a job which is started needlessly ends in seconds.

A kept file is a hard link to the output. It takes no room of its own until that output is replaced or deleted.
"""

import json
import shutil
import uuid
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from mimicap.pipeline.core.atomic import atomic, write_text
from mimicap.pipeline.core.downloads import sha256_of
from mimicap.pipeline.core.tables import check_version

VERSION = 1
INDEX, FORCED = "index.json", "forced.json"


class Entry(NamedTuple):
    """One job's files, each with its hash, and what the job said about them."""

    folder: Path
    files: dict[str, str]
    about: dict[str, Any]

    @classmethod
    def read(cls, folder: Path) -> "Entry | None":
        try:
            index = json.loads((folder / INDEX).read_bytes())
            check_version(folder / INDEX, index["version"], VERSION)
            return cls(folder, index["files"], index["about"])
        except (OSError, ValueError, KeyError, TypeError):
            return None

    def is_whole(self) -> bool:
        """Damage to an output is damage to its link."""
        try:
            return all(sha256_of(self.folder / name) == sha256 for name, sha256 in self.files.items())
        except OSError:
            return False

    def drop(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)


def entries(folder: Path) -> list[Entry]:
    return [entry for index in sorted(folder.glob(f"[!.]*/{INDEX}")) if (entry := Entry.read(index.parent))]


def keep(folder: Path, files: Mapping[str, Path], about: Mapping[str, Any]) -> None:
    """Two jobs may keep the same work at once, so each makes its entry under a name of its own first."""
    own = folder.with_name(f".{uuid.uuid4().hex}")
    index = {"version": VERSION, "files": {name: sha256_of(file) for name, file in files.items()}, "about": about}
    with atomic(own) as draft:
        draft.mkdir()
        for name, file in files.items():
            _link(file, draft / name)
        (draft / INDEX).write_text(json.dumps(index), encoding="utf-8")
    shutil.rmtree(folder, ignore_errors=True)
    with suppress(OSError):  # the other job was first
        own.rename(folder)
    shutil.rmtree(own, ignore_errors=True)


def restore(kept_file: Path, output: Path) -> None:
    """Two outputs never share a file: Snakemake dates one when it is made, and the other would seem new too."""
    with atomic(output) as draft:
        (_link if kept_file.stat().st_nlink == 1 else shutil.copyfile)(kept_file, draft)


def note_forced(kept: Path, outputs: Iterable[str]) -> None:
    """The outputs that this run was told to redo, and for which nothing kept will do."""
    if (forced := sorted(outputs)) or (kept / FORCED).exists():
        write_text(kept / FORCED, json.dumps({"version": VERSION, "outputs": forced}))


def is_forced(kept: Path, output: Path) -> bool:
    return (kept / FORCED).exists() and str(output) in json.loads((kept / FORCED).read_bytes())["outputs"]


def _link(source: Path, target: Path) -> None:
    try:
        target.hardlink_to(source)
    except OSError:  # such as on exFAT, or where part of results/ lies on another disk
        shutil.copyfile(source, target)
