"""`mimicap kept`: see and free the space that kept work takes."""

import filecmp
import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import typer

from mimicap.pipeline.core import paths
from mimicap.pipeline.core.errors import MimicapError

# Each kind's entries, the file that tells one from another, and where results/ has such files.
KINDS = {
    "feature shards": ("shards/*", "features.parquet", paths.FEATURES),
    "trained models": ("models", paths.WEIGHTS, f"{paths.MODEL}/{paths.WEIGHTS}"),
}


def kept(
    free: Annotated[bool, typer.Option("--free", help="Delete the kept work that no result uses now.")] = False,
) -> None:
    """Show the features and models that this project keeps, so that it never makes them twice."""
    from mimicap.pipeline.core.kept import entries

    if not Path("results").is_dir():
        raise MimicapError(f"{Path.cwd()}: it has no results folder. Run this in a project's folder.")
    spare = 0
    for kind, (folders, name, pattern) in KINDS.items():
        results = defaultdict(list)
        for file in Path().glob(re.sub(r"\{\w+\}", "*", pattern)):
            results[file.stat().st_size].append(file)
        every = [entry for folder in Path(paths.KEPT).glob(folders) for entry in entries(folder)]
        unused = [entry for entry in every if not _is_among(entry.folder / name, results)]
        size = _size(entry.folder for entry in unused)
        state = "freed" if free else "unused"
        print(f"{kind}: {len(every) - len(unused):,} in use, {len(unused):,} {state} ({size / 1e6:,.1f} MB)")
        spare += len(unused)
        for entry in unused if free else []:
            entry.drop()
    if (replies := Path(paths.REPLIES)).is_dir():
        print(f"models' replies: {_size([replies]) / 1e6:,.1f} MB, which stay until you delete {replies}")
    if spare and not free:
        print("`mimicap kept --free` deletes the unused. To have one again, you would then extract or train again.")


def _is_among(file: Path, results: dict[int, list[Path]]) -> bool:
    alike = results[file.stat().st_size] if file.exists() else []
    return any(map(file.samefile, alike)) or any(filecmp.cmp(file, other, shallow=False) for other in alike)


def _size(folders: Iterable[Path]) -> int:
    return sum(file.stat().st_size for folder in folders for file in folder.rglob("*") if file.is_file())
