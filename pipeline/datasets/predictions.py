"""Read anyone's predictions."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from mimicap.pipeline.core.errors import MimicapError
from mimicap.pipeline.core.readers.fields import Fields, key_of
from mimicap.pipeline.core.readers.layouts import by_id, listed
from mimicap.pipeline.core.readers.numbers import decimal_mark, parse_seconds
from mimicap.pipeline.core.readers.records import Record, Table, read_table
from mimicap.pipeline.datasets.columns import CAPTION_COLUMNS, TIME_COLUMNS, VIDEO_COLUMNS, with_sentences
from mimicap.pipeline.datasets.table import intact_id

# Where a file has several of a field's names, the first here wins: `id` often just numbers the rows.
_IDS = ["clip_id", "image_id", "video_id", "clip", "video", "vid", "image"]
_PREDICTED = [
    *("prediction", "predicted_caption", "pred", "hypothesis", "pred_caption", "pred_sentence", "hyp"),
    *("predictions", "preds", "generated_caption", "generated_text"),
]
REQUIRED = {"id": [*_IDS, "id", *VIDEO_COLUMNS], "caption": [*_PREDICTED, *CAPTION_COLUMNS]}
OPTIONAL = {"exemplar": ["exemplar"], **TIME_COLUMNS}

# What a column's name says of the sentences in it: that a model wrote them, or that they are something else.
_WRITTEN = re.compile(r"pred|hyp|generat|output|response")
_NOT_PREDICTED = re.compile(
    r"^gt|gts?$|truth|true|gold|^ref|target|label|human|exemplar|tree|fact|tag|prompt|question|instruction|input"
    r"|title|note|comment|reason|status|categor|subtitle|script|video|file|path|url|name|model$|method|system|date|time"
)


class Prediction(NamedTuple):
    """`where` is the file and the place in it, for messages. `times` are a start and an end, in seconds."""

    where: str
    id: str
    caption: str
    exemplar: str | None = None
    times: tuple[float, float] | None = None


def prediction_fields(columns: Mapping[str, str] | None = None, setting: str = "") -> Fields:
    return Fields(REQUIRED, OPTIONAL, columns or {}, setting, any_two_columns=True)


def read_predictions(path: Path, fields: Fields | None = None) -> list[Prediction]:
    fields = fields or prediction_fields()
    return _predictions(read_table(path, fields), fields, str(path))


def from_mapping(captions: Mapping[Any, Any], source: str, fields: Fields | None = None) -> list[Prediction]:
    """Each id has a caption or a list of them. A caption may be an object, as in pycocoevalcap's input."""
    fields = fields or prediction_fields()
    return _predictions(Table(by_id(captions, source, fields), fields, source), fields, source)


def from_objects(entries: Iterable[Any], source: str, fields: Fields | None = None) -> list[Prediction]:
    fields = fields or prediction_fields()
    return _predictions(Table(listed(entries, source, "prediction"), fields, source), fields, source)


def _predictions(table: Table, fields: Fields, source: str) -> list[Prediction]:
    if table.records and "caption" not in fields.named:
        _check_one_caption(table, fields, source)
    mark = decimal_mark(row[time] for _, row in table.records for time in ("start", "end") if time in row)
    return [
        Prediction(
            where, intact_id(row["id"], where), row["caption"], row.get("exemplar") or None, _times(record, mark)
        )
        for record in table.records
        for where, row in [record]
    ]


def _check_one_caption(table: Table, fields: Fields, source: str) -> None:
    """Files often hold the truth beside the prediction, and call the truth `caption`."""
    chosen = table.columns.get("caption", "")
    is_predicted = key_of(chosen) in map(key_of, _PREDICTED)
    for name in with_sentences(table.unused):
        if _WRITTEN.search(key_of(name)) or not (is_predicted or _NOT_PREDICTED.search(key_of(name))):
            choose = f"Choose with {fields.setting.replace('FIELD', 'caption')}, or keep" if fields.setting else "Keep"
            raise MimicapError(
                f"{source}: both {chosen!r} and {name[:40]!r} could be the predicted caption. "
                f"{choose} only one in the file."
            )


def _times(record: Record, mark: str) -> tuple[float, float] | None:
    """None too where they are not times in a video, such as when the job began. The id may still find its clip."""
    where, row = record
    if not (row.get("start") and row.get("end")):
        return None
    try:
        # Models that predict times may put a start just before 0.
        start, end = (0.0 if row[t].startswith("-") else parse_seconds(row[t], where, mark) for t in ("start", "end"))
    except MimicapError:
        return None
    return start, end
