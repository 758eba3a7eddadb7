"""Reference captions from any one annotation file, whose form is told from its content."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from pydantic.dataclasses import dataclass

from mimicap.pipeline.core import tables
from mimicap.pipeline.core.errors import MimicapError
from mimicap.pipeline.core.readers.json_file import looks_like_json, read_json
from mimicap.pipeline.core.readers.text import read_text, whole_characters
from mimicap.pipeline.datasets import activitynet, msrvtt, msvd, table
from mimicap.pipeline.datasets.rows import Repairs, checked


@dataclass
class _CocoCaption:
    image_id: int | str
    caption: str


def read_references(path: Path) -> dict[str, list[str]]:
    """Each id, as the file writes it, with its captions as published: all splits, repeats and all."""
    if not (references := by_clip(_pairs(path))):
        raise MimicapError(f"{path}: it holds no captions. Check the path.")
    return references


def by_clip(pairs: Iterable[tuple[str, str]]) -> dict[str, list[str]]:
    """Pairs of id and caption, grouped. Blank captions are left out."""
    references: dict[str, list[str]] = {}
    for name, caption in pairs:
        if caption.strip():
            references.setdefault(name, []).append(whole_characters(caption))
    return references


def _pairs(path: Path) -> Iterable[tuple[str, str]]:
    if looks_like_json(read_text(path)):
        if isinstance(content := read_json(path), dict):
            return _from_object(content, path)
    elif msvd.is_list(path) or msvd.is_table(path):
        return [(name, caption) for _, name, caption in msvd.captions(path, Repairs())]
    return table.references(path)


def _from_object(content: dict[str, Any], path: Path) -> Iterable[tuple[str, str]]:
    if "sentences" in content and "videos" in content:
        return msrvtt.references(content, path)
    if "annotations" in content:
        coco = checked(content["annotations"], list[_CocoCaption], path, "COCO caption annotations")
        return [(str(entry.image_id), entry.caption) for entry in coco]
    if all(isinstance(value, dict) for value in content.values()):
        return activitynet.references(content, path)
    if all(isinstance(value, list) for value in content.values()):
        lists = checked(content, dict[str, list[str]], path, "a list of captions for each id")
        return [(name, caption) for name, captions in lists.items() for caption in captions]
    return table.references(path)  # JSON Lines, with one line


def references_of_split(captions: Path, clips: Path, split: str) -> dict[str, list[str]]:
    """The published captions of every clip in the split."""
    rows = tables.CLIPS.read(clips, ["clip_id", "split"]).to_pylist()
    references: dict[str, list[str]] = {row["clip_id"]: [] for row in rows if row["split"] == split}
    for row in tables.CAPTIONS.read(captions, ["clip_id", "caption"]).to_pylist():
        if row["clip_id"] in references:
            references[row["clip_id"]].append(row["caption"])
    return references
