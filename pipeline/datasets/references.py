"""Reference captions from any one annotation file, whose form is told from its content."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from mimicap.pipeline.core import tables
from mimicap.pipeline.core.errors import MimicapError
from mimicap.pipeline.core.readers.fields import Fields
from mimicap.pipeline.core.readers.parquet_file import is_parquet
from mimicap.pipeline.core.readers.text import whole_characters
from mimicap.pipeline.datasets import activitynet, msrvtt, msvd, table
from mimicap.pipeline.datasets.forms import published_form
from mimicap.pipeline.datasets.rows import Row


def read_references(path: Path) -> dict[str, list[str]]:
    """Each id, as the file writes it, with its captions as published: all splits, repeats and all."""
    return by_clip((row.clip_id, row.caption) for row in reference_rows(path, table.reference_fields()))


def reference_rows(path: Path, fields: Fields) -> list[Row]:
    """A row for each caption that is not blank, with its split and its times where the file gives them."""
    if not (rows := [row for row in _rows(path, fields) if row.caption.strip()]):
        raise MimicapError(f"{path}: it holds no captions. Check the path.")
    return rows


def by_clip(pairs: Iterable[tuple[str, str]]) -> dict[str, list[str]]:
    """Pairs of id and caption, grouped. Blank captions are left out."""
    references: dict[str, list[str]] = {}
    for name, caption in pairs:
        if caption.strip():
            references.setdefault(name, []).append(whole_characters(caption))
    return references


def _rows(path: Path, fields: Fields) -> Iterable[Row]:
    if fields.named:
        return table.references(path, fields)
    if is_parquet(path) and _is_ours(path):
        return _of_the_workflow(path)
    match published_form(path):
        case "msrvtt":
            return msrvtt.references(path)
        case "activitynet":
            return activitynet.references(path)
        case "msvd":
            return msvd.references(path)
    return table.references(path, fields)


def _is_ours(path: Path) -> bool:
    try:
        return bool(tables.CAPTIONS.about(path))
    except MimicapError:
        return False


def _of_the_workflow(captions: Path) -> Iterator[Row]:
    """Splits and times are in the table of clips beside it."""
    beside = captions.with_name("clips.parquet")
    clips = {clip["clip_id"]: clip for clip in tables.CLIPS.read(beside).to_pylist()} if beside.exists() else {}
    for row in tables.CAPTIONS.read(captions, ["clip_id", "caption"]).to_pylist():
        clip = clips.get(row["clip_id"], {"video_id": row["clip_id"], "split": None})
        yield Row(str(captions), **clip | row)


def references_of_split(captions: Path, clips: Path, split: str) -> dict[str, list[str]]:
    """The published captions of every clip in the split."""
    rows = tables.CLIPS.read(clips, ["clip_id", "split"]).to_pylist()
    references: dict[str, list[str]] = {row["clip_id"]: [] for row in rows if row["split"] == split}
    for row in tables.CAPTIONS.read(captions, ["clip_id", "caption"]).to_pylist():
        if row["clip_id"] in references:
            references[row["clip_id"]].append(row["caption"])
    return references
