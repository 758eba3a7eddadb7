"""What the reader of every annotation form gives: a row for each caption, and notes on what it repaired."""

from collections import defaultdict
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from pydantic import TypeAdapter, ValidationError

from mimicap.pipeline.core.errors import MimicapError

T = TypeVar("T")


class Row(NamedTuple):
    """`where` is the file and the place in it, for messages. `split` is None where the file gives none."""

    where: str
    clip_id: str
    video_id: str
    split: str | None
    caption: str
    start: float | None = None
    end: float | None = None
    duration: float | None = None  # the whole video's
    other_id: str | None = None  # the file's own name for a part of a video


class Repairs:
    """The items (ids, or places in a file) that each kind of repair touched."""

    def __init__(self) -> None:
        self._items: dict[str, dict[str, None]] = defaultdict(dict)

    def note(self, kind: str, item: str) -> None:
        self._items[kind][item] = None

    def summary(self, examples: int = 5) -> dict[str, dict[str, Any]]:
        return {kind: {"count": len(items), "examples": list(items)[:examples]} for kind, items in self._items.items()}


def checked(content: Any, shape: type[T], path: Path, what: str) -> T:
    """A JSON file's `content` as `shape`, or an error that points at the first entry that does not fit."""
    try:
        return TypeAdapter(shape).validate_python(content)
    except ValidationError as error:
        fault = error.errors()[0]
        place = "/".join(map(str, fault["loc"])) or "the top"
        raise MimicapError(
            f"{path}: not {what}: at {place}, {fault['msg'].lower()}. Check the path, or correct that entry."
        ) from error
