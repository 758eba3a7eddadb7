"""Read text however it was saved: any usual encoding, any line ending."""

import io
import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import chardet

from mimicap.pipeline.core.errors import MimicapError

log = logging.getLogger(__name__)

# For a file that is held in memory whole. MSR-VTT's larger file has 16 MB.
MAX_FILE_BYTES = 500_000_000
# For a file that is streamed, which may be of any size.
MAX_LINE_CHARACTERS = 1_000_000
# For a caption or an exemplar, which a count of words would not stop from being one endless word.
MAX_SENTENCE_CHARACTERS = 5_000

_UNICODE = ["utf-8", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
# These decode well, and would pass for a corpus's sentences.
_NOT_PLAIN = ("{\\rtf", "version https://git-lfs")
_SURROGATE = re.compile("[\ud800-\udfff]")


def read_text(path: Path) -> str:
    """The whole file, with every line ending as `\\n`."""
    return "".join(_lines(path, MAX_FILE_BYTES))


def read_lines(path: Path, may_be_empty: bool = False) -> Iterator[str]:
    """Stream the lines, blank ones included, without their endings."""
    return (line.removesuffix("\n") for line in _lines(path, None, may_be_empty))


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
    except UnicodeError as error:
        raise MimicapError(f"{path}: not UTF-8, UTF-16 or Windows-1252 text. Save it as UTF-8.") from error
    except FileNotFoundError as error:
        raise MimicapError(f"{path}: there is no such file. Check the path.") from error
    except OSError as error:
        raise MimicapError(f"{path}: it cannot be read ({error.strerror}). Check the path.") from error


def _lines(path: Path, max_bytes: int | None, may_be_empty: bool = False) -> Iterator[str]:
    limit = max_bytes or MAX_LINE_CHARACTERS
    empty, warned = True, False
    with open_bytes(path, max_bytes) as raw:
        encoding = chardet.detect(raw.peek(), include_encodings=_UNICODE, no_match_encoding="utf-8")["encoding"]
        stream = io.TextIOWrapper(raw, encoding or "utf-8", "surrogateescape")
        for number, line in enumerate(iter(partial(stream.readline, limit + 1), ""), 1):
            if "\0" in line or (empty and line.startswith(_NOT_PLAIN)):
                raise MimicapError(
                    f"{path}, line {number}: binary data or markup, not plain text. Save a workbook as CSV and a "
                    "document as plain text, unpack an archive, or run `git lfs pull` for a Git LFS pointer."
                )
            if len(line.removesuffix("\n")) > limit:
                raise MimicapError(
                    f"{path}, line {number}: longer than the limit of {limit:,} characters. Put one item a line."
                )
            # No sample shows Windows-1252: the first accent may come late, or in one of two files that were joined.
            if not line.isascii() and _SURROGATE.search(line):
                line = line.encode("utf-8", "surrogateescape").decode("cp1252")
                if not warned:
                    log.warning(f"{path}, line {number}: not UTF-8, so such lines are read as Windows-1252")
                    warned = True
            line = line.lstrip("\ufeff").rstrip("\x1a")  # a byte-order mark, and DOS's end-of-file mark
            empty = empty and not line.strip()
            yield line
    if empty and not may_be_empty:
        raise MimicapError(f"{path}: it is empty. Check the path, or fetch the file again.")
