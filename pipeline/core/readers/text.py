"""Read text and JSON however they were saved: any usual encoding, any line ending."""

import codecs
import io
import json
import logging
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from mimicap.pipeline.core.errors import MimicapError

log = logging.getLogger(__name__)

# For a file that is held in memory whole. MSR-VTT's larger file has 16 MB.
MAX_FILE_BYTES = 500_000_000
# For a file that is streamed, which may be of any size.
MAX_LINE_CHARACTERS = 1_000_000
# For a caption or an exemplar, which a count of words would not stop from being one endless word.
MAX_SENTENCE_CHARACTERS = 5_000

# UTF-32's marks come first, since one of them begins with one of UTF-16's.
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_NOT_TEXT = {
    b"PK\x03\x04": "a workbook or a zip archive. Save the sheet as CSV, or unpack the archive",
    b"\xd0\xcf\x11\xe0": "an Excel or Word document. Save it as CSV or plain text",
    b"\x1f\x8b": "compressed with gzip. Unpack it",
    b"{\\rtf": "rich text. Save it as plain text",
    b"version https://git-lfs": "a Git LFS pointer. Fetch the real file with `git lfs pull`",
}
_SURROGATE = re.compile("[\ud800-\udfff]")


def read_text(path: Path) -> str:
    """The whole file, with every line ending as `\\n`."""
    return "".join(_lines(path, MAX_FILE_BYTES))


def read_lines(path: Path) -> Iterator[str]:
    """Stream the lines, blank ones included, without their endings."""
    return (line.removesuffix("\n") for line in _lines(path, max_bytes=None))


def read_json(path: Path) -> Any:
    text = read_text(path)
    with json_errors(path):
        return json.loads(text, object_pairs_hook=without_repeats, strict=False)


def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """A JSON object. Left alone, `json` would silently keep only the last value of a repeated key."""
    mapping = dict(pairs)
    if len(mapping) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise ValueError(f"the key {key!r} is repeated in one object")
    return mapping


@contextmanager
def json_errors(path: Path) -> Iterator[None]:
    """Report a failure to decode the JSON in `path`."""
    try:
        yield
    except json.JSONDecodeError as error:
        raise MimicapError(
            f"{path}, line {error.lineno}: not valid JSON ({error.msg}: column {error.colno}). "
            "Correct it, or fetch the file again if it was cut short."
        ) from error
    except ValueError as error:
        raise MimicapError(f"{path}: {error}. Correct the file.") from error
    except RecursionError as error:
        raise MimicapError(f"{path}: its JSON is nested too deeply to read. Check the path.") from error


def whole_characters(text: str) -> str:
    """Replace half an emoji, which JSON can spell but UTF-8, and so Parquet, cannot."""
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


@contextmanager
def open_bytes(path: Path, max_bytes: int | None) -> Iterator[io.BufferedReader]:
    """Open a user's file. One that will be held in memory should have a limit."""
    try:
        with path.open("rb") as stream:
            if max_bytes and (size := path.stat().st_size) > max_bytes:
                raise MimicapError(
                    f"{path}: it has {size / 1e6:,.0f} MB, and the limit is {max_bytes / 1e6:,.0f} MB. "
                    "Check the path, or leave out what is not needed."
                )
            yield stream
    except FileNotFoundError as error:
        raise MimicapError(f"{path}: there is no such file. Check the path.") from error
    except OSError as error:
        raise MimicapError(f"{path}: it cannot be read ({error.strerror}). Check the path.") from error


def _lines(path: Path, max_bytes: int | None) -> Iterator[str]:
    limit = max_bytes or MAX_LINE_CHARACTERS
    empty, warned = True, False
    with open_bytes(path, max_bytes) as raw, _decoded(path, raw) as stream:
        for number, line in enumerate(iter(lambda: stream.readline(limit + 1), ""), 1):
            if "\0" in line:
                raise MimicapError(f"{path}, line {number}: binary data, not text. Check the path.")
            if len(line.removesuffix("\n")) > limit:
                raise MimicapError(
                    f"{path}, line {number}: longer than the limit of {limit:,} characters. Put one item on each line."
                )
            # Line by line, because files that were joined together can differ in their encodings.
            if not line.isascii() and _SURROGATE.search(line):
                line = _from_windows_1252(line, f"{path}, line {number}")
                if not warned:
                    log.warning(f"{path}, line {number}: not UTF-8, so such lines are read as Windows-1252")
                    warned = True
            line = line.lstrip("\ufeff").rstrip("\x1a")  # a byte-order mark, and DOS's end-of-file mark
            empty = empty and not line.strip()
            yield line
    if empty:
        raise MimicapError(f"{path}: it is empty. Check the path, or fetch the file again.")


@contextmanager
def _decoded(path: Path, raw: io.BufferedReader) -> Iterator[io.TextIOWrapper]:
    head = raw.peek(4096)[:4096]
    for start, kind in _NOT_TEXT.items():
        if head.startswith(start):
            raise MimicapError(f"{path}: it is {kind}.")
    encoding = _encoding(head)
    try:
        with io.TextIOWrapper(raw, encoding, "surrogateescape" if encoding == "utf-8" else "strict") as stream:
            yield stream
    except UnicodeError as error:
        raise MimicapError(
            f"{path}: it starts as {encoding.upper()} text but does not go on so. Save it as UTF-8."
        ) from error


def _encoding(head: bytes) -> str:
    for mark, encoding in _MARKS.items():
        if head.startswith(mark):
            return encoding
    # Without a mark, UTF-16 shows in the zero half of each Latin letter.
    even, odd = head[0::2].count(0), head[1::2].count(0)
    if abs(even - odd) > len(head) / 4:
        return "utf-16-be" if even > odd else "utf-16-le"
    return "utf-8"


def _from_windows_1252(line: str, where: str) -> str:
    try:
        return line.encode("utf-8", "surrogateescape").decode("cp1252")
    except UnicodeDecodeError as error:
        raise MimicapError(f"{where}: not UTF-8, UTF-16 or Windows-1252 text. Save it as UTF-8.") from error
