"""Read anyone's predictions."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from mimicap.pipeline.core.errors import MimicapError
from mimicap.pipeline.core.readers.json_file import read_json
from mimicap.pipeline.core.readers.records import read_records
from mimicap.pipeline.core.readers.text import read_text, whole_characters
from mimicap.pipeline.datasets.table import CAPTION_COLUMNS, intact_id

# Where a file has several of a field's names, the first here wins: `id` often just numbers the rows.
REQUIRED = {
    "id": ["clip_id", "image_id", "video_id", "clip", "video", "vid", "image", "id"],
    "caption": ["prediction", "predicted_caption", "pred", "hypothesis", *CAPTION_COLUMNS],
}
OPTIONAL = {"exemplar": ["exemplar"]}


class Prediction(NamedTuple):
    """`where` is the file and the place in it, for messages."""

    where: str
    id: str
    caption: str
    exemplar: str | None = None


def read_predictions(path: Path) -> list[Prediction]:
    """COCO results (bare, or under `predictions`), JSON from id to captions, JSON Lines, CSV or TSV."""
    text = read_text(path)
    if text.lstrip().startswith("{") and isinstance(content := read_json(path), dict):
        if isinstance(listed := content.get("predictions"), dict):
            return list(from_mapping(listed, str(path)))
        if isinstance(listed, list):
            return list(from_objects(listed, str(path)))
        if not all(content.keys() & names for names in REQUIRED.values()):
            return list(from_mapping(content, str(path)))
    try:
        return [_prediction(where, row["id"], row) for where, row in read_records(path, REQUIRED, OPTIONAL)]
    except MimicapError:
        # With no header, each line must be an id, a tab and a caption.
        rows = {number: line.split("\t") for number, line in enumerate(text.split("\n"), 1) if line.strip()}
        if any(len(cells) != 2 for cells in rows.values()):
            raise
    return [_prediction(f"{path}, line {n}", name, {"caption": caption.strip()}) for n, (name, caption) in rows.items()]


def from_mapping(captions: Mapping[Any, Any], source: str) -> Iterator[Prediction]:
    """Each id has a caption or a list of them. A caption may be an object, as in pycocoevalcap's input."""
    for name, value in captions.items():
        where = f"{source}, id {str(name)[:60]!r}"
        for entry in value if isinstance(value, list | tuple) else [value]:
            yield _prediction(where, name, entry if isinstance(entry, Mapping) else {"caption": entry})


def from_objects(entries: Iterable[Any], source: str) -> Iterator[Prediction]:
    for number, entry in enumerate(entries, 1):
        where = f"{source}, prediction {number}"
        if not isinstance(entry, Mapping):
            raise MimicapError(f"{where}: expected an object with `image_id` and `caption`. Correct it.")
        yield _prediction(where, _field(entry, "id", where), entry)


def _prediction(where: str, name: Any, entry: Mapping[str, Any]) -> Prediction:
    caption, exemplar = _field(entry, "caption", where), _field(entry, "exemplar", where)
    if not isinstance(caption, str | None) or not isinstance(exemplar, str | None):
        raise MimicapError(f"{where}: a caption or an exemplar is not text. Give each as one string.")
    name = intact_id("" if name is None else whole_characters(str(name)).strip(), where)
    return Prediction(where, name, whole_characters(caption or ""), whole_characters(exemplar or "") or None)


def _field(entry: Mapping[str, Any], field: str, where: str) -> Any:
    values = {str(key).lower(): value for key, value in entry.items()}
    names = [name for name in (REQUIRED | OPTIONAL)[field] if name in values]
    if not names and field in REQUIRED:
        raise MimicapError(f"{where}: it has no {field} ({', '.join(REQUIRED[field])}). Add or rename that key.")
    return values[names[0]] if names else None
