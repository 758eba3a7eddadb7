"""A user's own dataset: one table of video and caption, with an optional split, start and end."""

import re
from collections.abc import Iterator
from pathlib import Path, PureWindowsPath

from mimicap.pipeline.core.errors import MimicapError
from mimicap.pipeline.core.readers.numbers import decimal_mark, parse_seconds
from mimicap.pipeline.core.readers.records import read_records
from mimicap.pipeline.datasets.rows import Repairs, Row
from mimicap.pipeline.datasets.splits import split_named
from mimicap.pipeline.video.scan import VIDEO_SUFFIXES

CAPTION_COLUMNS = ["caption", "captions", "sentence", "sentences", "description", "text"]
_REQUIRED = {
    "video": [
        *("video", "video_id", "video_name", "video_file", "video_path"),
        *("file", "file_name", "path", "clip", "clip_id", "image_id", "id"),
    ],
    "caption": CAPTION_COLUMNS,
}
_OPTIONAL = {
    "split": ["split", "subset", "set", "partition"],
    "start": ["start", "start_time", "start_sec", "start_seconds", "begin", "from"],
    "end": ["end", "end_time", "end_sec", "end_seconds", "stop", "to"],
    "video_duration": ["video_duration", "video_length"],  # a plain "duration" could be the clip's
}
_TIMES = ("start", "end", "video_duration")
# What a spreadsheet leaves of an id that it took for a formula (`-abc`) or a long number.
_MANGLED = re.compile(r"#(NAME\?|VALUE!|REF!|N/A)|\d[.,]\d+E\+\d+")


def rows(files: list[Path], repairs: Repairs) -> Iterator[Row]:
    for path in files:
        records = read_records(path, _REQUIRED, _OPTIONAL)
        mark = decimal_mark(record.fields.get(field, "") for record in records for field in _TIMES)
        has_splits = any(record.fields.get("split") for record in records)
        files_by_id: dict[str, PureWindowsPath] = {}
        for where, fields in records:
            video_id = _video_id(intact_id(fields["video"], where), files_by_id, where)
            split = split_named(fields.get("split", ""), where) if has_splits else None
            start, end, duration = (parse_seconds(fields[f], where, mark) if fields.get(f) else None for f in _TIMES)
            clip_id = _clip_id(video_id, start, end, where)
            yield Row(where, clip_id, video_id, split, fields["caption"], start, end, duration)


def references(path: Path) -> list[tuple[str, str]]:
    """Under each id as it is written, or under the workflow's clip ids where the table has time ranges."""
    records = read_records(path, _REQUIRED, {"start": _OPTIONAL["start"]})
    if any(record.fields.get("start") for record in records):
        return [(row.clip_id, row.caption) for row in rows([path], Repairs())]
    return [(intact_id(fields["video"], where), fields["caption"]) for where, fields in records]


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
    return f"{video_id}@{start:.12g}-{end:.12g}"
