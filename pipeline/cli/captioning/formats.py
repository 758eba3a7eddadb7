"""Captions as text, JSON lines, CSV and subtitles. Whatever a name or a sentence holds, it stays text in each."""

import csv
import html
import io
import json
from collections.abc import Callable, Iterable
from typing import NamedTuple

from mimicap.pipeline.cli.captioning.results import Captioned
from mimicap.pipeline.core.printable import printable
from mimicap.pipeline.report.formats import escape_formula

COLUMNS = ["video", "start", "end", "exemplar", "sentence", "caption", "form", "note", "ted", "draft"]
# SubRip has no escapes, and players read <tags>, {\styles} and \N in it. These marks take their full-width forms.
_SUBRIP = {ord(mark): ord(mark) + 0xFEE0 for mark in "<>{}\\"}


class Format(NamedTuple):
    """A file is `header`, and then `write` of each result. Subtitles have a file for each video."""

    name: str
    header: str
    write: Callable[[Captioned], str]
    subtitles: bool = False


def named(name: str, with_times: bool) -> Format:
    """`with_times` says whether text shows them. The other formats always do."""
    return {
        "text": Format(name, "", lambda result: _text(result, with_times)),
        "json": Format(name, "", _json),
        "csv": Format(name, _csv_lines([COLUMNS]), _csv),
        "srt": Format(name, "", _srt, subtitles=True),
        "vtt": Format(name, "WEBVTT\n\n", _vtt, subtitles=True),
    }[name]


def _text(result: Captioned, with_times: bool) -> str:
    blocks = []
    for caption in result.captions:
        parts = {"like": caption.exemplar, "caption": caption.sentence, "note": caption.note}
        blocks.append("".join(f"  {name:<8} {printable(text)}\n" for name, text in parts.items() if text))
    times = f"  {_clock(result.start)} to {_clock(result.end)}" if with_times and result.end else ""
    return f"{printable(result.video)}{times}\n" + "\n".join(blocks) + "\n"


def _json(result: Captioned) -> str:
    records = ({key: value for key, value in record.items() if key != "error"} for record in result.records())
    return "".join(f"{json.dumps(record)}\n" for record in records)


def _csv(result: Captioned) -> str:
    return _csv_lines([_cell(record[name]) for name in COLUMNS] for record in result.records())


def _cell(value: object) -> object:
    return escape_formula(printable(value)) if isinstance(value, str) else value


def _csv_lines(rows: Iterable[Iterable[object]]) -> str:
    stream = io.StringIO()
    csv.writer(stream, lineterminator="\n").writerows(rows)
    return stream.getvalue()


def _srt(result: Captioned) -> str:
    times = f"{_clock(result.start)} --> {_clock(result.end)}".replace(".", ",")
    return f"{result.scene}\n{times}\n{_cue(result).translate(_SUBRIP)}\n"


def _vtt(result: Captioned) -> str:
    return f"{_clock(result.start)} --> {_clock(result.end)}\n{html.escape(_cue(result), quote=False)}\n"


def _cue(result: Captioned) -> str:
    return "".join(f"{printable(' '.join(caption.sentence.split()))}\n" for caption in result.captions)


def _clock(seconds: float | None) -> str:
    minutes, milliseconds = divmod(round((seconds or 0) * 1000), 60_000)
    return f"{minutes // 60:02}:{minutes % 60:02}:{milliseconds / 1000:06.3f}"
