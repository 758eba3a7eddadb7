"""A user's own dataset: a table of video and caption, with an optional split, start and end."""

import logging
import re
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path, PureWindowsPath

from mimicap.pipeline.core.errors import MimicapError
from mimicap.pipeline.core.readers.fields import Fields, key_of
from mimicap.pipeline.core.readers.numbers import decimal_mark, parse_seconds
from mimicap.pipeline.core.readers.records import Record, Table, read_table
from mimicap.pipeline.datasets.columns import (
    CAPTION_COLUMNS,
    SPLIT_COLUMNS,
    TIME_COLUMNS,
    TRUTH_COLUMNS,
    VIDEO_COLUMNS,
    with_sentences,
)
from mimicap.pipeline.datasets.rows import Repairs, Row
from mimicap.pipeline.datasets.splits import split_named, split_spelt, splits_of_folders
from mimicap.pipeline.video.scan import VIDEO_SUFFIXES

log = logging.getLogger(__name__)

SUFFIXES = (".csv", ".tsv", ".json", ".jsonl", ".parquet")
_CAPTIONS = [*CAPTION_COLUMNS, *TRUTH_COLUMNS]
_REQUIRED = {"video": VIDEO_COLUMNS, "caption": [*_CAPTIONS, "name"]}
_OPTIONAL = {
    "split": SPLIT_COLUMNS,
    **TIME_COLUMNS,
    "video_duration": ["video_duration", "video_length"],  # a plain "duration" could be the clip's
}
_TIMES = ("start", "end", "video_duration")
# What a spreadsheet leaves of an id that it took for a formula (`-abc`) or a long number.
_MANGLED = re.compile(r"#(NAME\?|VALUE!|REF!|N/A)|\d[.,]\d+E\+\d+")


def rows(files: list[Path], repairs: Repairs, columns: Mapping[str, str] | None = None) -> Iterator[Row]:
    fields = Fields(_REQUIRED, _OPTIONAL, columns or {}, "the dataset's `source.columns`")
    for path in files:
        table = read_table(path, fields)
        for name in _other_captions(table, fields):
            log.warning(_either(path, table, name) + f"The first is read. To choose, use {fields.setting}.")
        records = _captions(table, fields, path)
        yield from _clips(records, _splits(records, fields, split_named))


def reference_fields(columns: Mapping[str, str] | None = None, setting: str = "") -> Fields:
    """Predictions know a clip of Karpathy's files by its `cocoid`, one of TVC by its `clip_id`, and one of YouCook2
    by its video and its `id`."""
    named = {"video" if field == "id" else field: column for field, column in (columns or {}).items()}
    optional = _OPTIONAL | {"clip_id": [], "segment_id": ["id"]}
    before = VIDEO_COLUMNS.index("file_name")
    videos = [*VIDEO_COLUMNS[:before], "cocoid", *VIDEO_COLUMNS[before:]]
    return Fields(_REQUIRED | {"video": videos}, optional, named, setting)


def references(path: Path, fields: Fields) -> Iterator[Row]:
    """Under each id as it is written, or under the workflow's clip ids where the table has time ranges."""
    table = read_table(path, fields)
    for name in _other_captions(table, fields):
        choose = fields.setting.replace("FIELD", "caption") or "one in the file"
        if key_of(name) in map(key_of, TRUTH_COLUMNS):  # then the first may well be a prediction
            raise MimicapError(_either(path, table, name) + f"Choose {choose}.")
        log.warning(_either(path, table, name) + f"The first is read. For the second, choose {choose}.")
    records = _captions(table, fields, path)
    splits = _splits(records, fields, lambda name, _: split_spelt(name))
    if not any(record.fields.get("start") for record in records):
        for (where, cells), split in zip(records, splits, strict=True):
            yield Row(where, intact_id(cells["video"], where), cells["video"], split, cells["caption"])
        return
    clips = list(_clips(records, splits))
    own_ids = [record.fields.get("clip_id", "") for record in records]
    pairs = {(own, row.clip_id) for own, row in zip(own_ids, clips, strict=True)}
    # TVC has clips that differ only by their ids. An id that merely counts within a video is no name for a clip.
    keeps_ids = "times" in table.columns and all(own_ids) and len(pairs) == len(set(own_ids))
    for row, own, (_, cells) in zip(clips, own_ids, records, strict=True):
        numbered = f"{row.video_id}_{cells['segment_id']}" if cells.get("segment_id") else None
        yield row._replace(clip_id=own, other_id=row.clip_id) if keeps_ids else row._replace(other_id=own or numbered)


def clip_name(video_id: str, start: float, end: float) -> str:
    return f"{video_id}@{start:.12g}-{end:.12g}"


def _other_captions(table: Table, fields: Fields) -> list[str]:
    """Columns of sentences that go unread, though they have a caption's name."""
    keys = set() if "caption" in fields.named else set(map(key_of, _CAPTIONS))
    return [name for name in with_sentences(table.unused) if key_of(name).rstrip("0123456789") in keys]


def _either(path: Path, table: Table, name: str) -> str:
    return f"{path}: both {table.columns['caption']!r} and {name!r} could be the caption. "


def _captions(table: Table, fields: Fields, path: Path) -> list[Record]:
    """WebVid and Charades each have a habit that is safe to assume only under their own headers."""
    column = table.columns.get("caption", "")
    is_webvid = table.columns.get("video", "").lower() == "videoid"
    if key_of(column) == "name" and not is_webvid and "caption" not in fields.named:
        raise MimicapError(
            f"{path}: no column names the caption (caption, sentence, description, text, ...), and {column!r} may "
            f"be a title. Rename its columns{fields.advice}."
        )
    if key_of(column) != "descriptions" or "script" not in map(key_of, table.unused):
        return table.records
    return [
        Record(where, cells | {"caption": caption.strip()})
        for where, cells in table.records
        for caption in cells["caption"].split(";")
    ]


def _splits(records: list[Record], fields: Fields, read: Callable[[str, str], str | None]) -> list[str | None]:
    """From the column, or else from the videos' folders."""
    if any(record.fields.get("split") for record in records):
        return [read(cells.get("split", ""), where) for where, cells in records]
    if "split" in fields.named:
        return [None] * len(records)
    return splits_of_folders([record.fields["video"] for record in records])


def _clips(records: list[Record], splits: list[str | None]) -> Iterator[Row]:
    mark = decimal_mark(record.fields.get(field, "") for record in records for field in _TIMES)
    files_by_id: dict[str, PureWindowsPath] = {}
    ids: dict[str, str] = {}
    for (where, cells), split in zip(records, splits, strict=True):
        if not (video_id := ids.get(name := cells["video"])):
            video_id = ids[name] = _video_id(intact_id(name, where), files_by_id, where)
        start, end, duration = (parse_seconds(cells[f], where, mark) if cells.get(f) else None for f in _TIMES)
        yield Row(where, _clip_id(video_id, start, end, where), video_id, split, cells["caption"], start, end, duration)


def intact_id(cell: str, where: str) -> str:
    """The id in a cell, unless it is absent or damaged."""
    if not cell:
        raise MimicapError(f"{where}: it names no video. Give the video on every row.")
    if re.search(r"[\x00-\x1f]", cell):
        raise MimicapError(f"{where}: the video {cell[:80]!r} holds a line break or a tab. Check the row's quotes.")
    if _MANGLED.fullmatch(cell):
        raise MimicapError(
            f"{where}: the video is {cell!r}, so a spreadsheet has overwritten its id. "
            "Use the original file, or format the column as text and type the id again."
        )
    return cell


def _video_id(name: str, files_by_id: dict[str, PureWindowsPath], where: str) -> str:
    """The stem of a file's name. Any other name is an id already, dots and all."""
    file = PureWindowsPath(name)  # it reads both kinds of slash
    if file.suffix.lower() not in VIDEO_SUFFIXES:
        return file.name or name
    other = files_by_id.setdefault(file.stem, file)
    if other != file:
        raise MimicapError(
            f"{where}: {file.as_posix()} and {other.as_posix()} would both be the video {file.stem!r}. "
            "Rename one of the files, or write the same name on both rows."
        )
    return file.stem


def _clip_id(video_id: str, start: float | None, end: float | None, where: str) -> str:
    """A whole video's clip has the video's id, and a part of one is `video@start-end`."""
    if start is None and end is None:
        return video_id
    if start is None or end is None:
        raise MimicapError(f"{where}: give both a start and an end, or neither for the whole video.")
    if start >= end:
        raise MimicapError(f"{where}: the end ({end:g} s) is not after the start ({start:g} s). Correct them.")
    return clip_name(video_id, start, end)
