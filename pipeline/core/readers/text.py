"""Read text however it was saved: any usual encoding, any line ending."""

import io
import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import charset_normalizer

from mimicap.pipeline.core.errors import MimicapError

log = logging.getLogger(__name__)

# For a file that is held in memory whole. MSR-VTT's larger file has 16 MB.
MAX_FILE_BYTES = 500_000_000
# For a file that is streamed, which may be of any size.
MAX_LINE_CHARACTERS = 1_000_000
# For a caption or an exemplar, which a count of words would not stop from being one endless word.
MAX_SENTENCE_CHARACTERS = 5_000

_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]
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
    empty, warned, number = True, False, 0
    with (
        open_bytes(path, max_bytes) as raw,
        io.TextIOWrapper(raw, _encoding(path, raw.peek(4096)[:4096]), "surrogateescape") as stream,
    ):
        try:
            while line := stream.readline(limit + 1):
                number += 1
                if "\0" in line:
                    raise MimicapError(f"{path}, line {number}: binary data, not text. Check the path.")
                if len(line.removesuffix("\n")) > limit:
                    raise MimicapError(
                        f"{path}, line {number}: longer than the limit of {limit:,} characters. Put one item a line."
                    )
                # Line by line, because files that were joined together can differ in their encodings.
                if not line.isascii() and _SURROGATE.search(line):
                    line = line.encode("utf_8", "surrogateescape").decode("cp1252")
                    if not warned:
                        log.warning(f"{path}, line {number}: not UTF-8, so such lines are read as Windows-1252")
                        warned = True
                line = line.lstrip("\ufeff").rstrip("\x1a")  # a byte-order mark, and DOS's end-of-file mark
                empty = empty and not line.strip()
                yield line
        except UnicodeError as error:
            where = f"{path}, line {number}" if stream.encoding == "utf_8" else path
            raise MimicapError(f"{where}: not UTF-8, UTF-16 or Windows-1252 text. Save it as UTF-8.") from error
    if empty:
        raise MimicapError(f"{path}: it is empty. Check the path, or fetch the file again.")


def _encoding(path: Path, head: bytes) -> str:
    for start, kind in _NOT_TEXT.items():
        if head.startswith(start):
            raise MimicapError(f"{path}: it is {kind}.")
    if head.count(0) < len(head) / 10:  # English in UTF-16 or UTF-32 is full of zero bytes
        return "utf_8"
    sample = head[: head.rfind(b"\0") // 2 * 2 + 2]  # to the pair that has the last zero, so no character is split
    match = charset_normalizer.from_bytes(sample, cp_isolation=_ENCODINGS, threshold=1.0).best()
    return match.encoding if match else "utf_8"
