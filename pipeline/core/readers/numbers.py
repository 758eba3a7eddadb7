"""Numbers and times as people type them. `where` names the file and line, for messages."""

import math
import re
from collections.abc import Iterable
from typing import Literal

from mimicap.pipeline.core.errors import MimicapError

Mark = Literal[".", ","]

_PLAIN = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?")
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}(?P<group>[.,' ])\d{3}((?P=group)\d{3})*((?!(?P=group))[.,]\d+)?")
_EITHER_WAY = re.compile(r"[-+]?[1-9]\d{0,2}(?P<mark>[.,])\d{3}")
_CLOCK = re.compile(r"(?:(\d{1,4}):(?=[0-5]?\d:))?(\d{1,4}):([0-5]\d(?:[.,]\d+)?)")
_UNIT = re.compile(r"(?<=[\d\s])(s|secs?|seconds?)$", re.IGNORECASE)


def decimal_mark(texts: Iterable[str]) -> Mark | None:
    """The decimal mark that a file's numbers or times show, if they show just one."""
    plain = [text for text in map(_bare, texts) if not _EITHER_WAY.fullmatch(text)]
    marks = {match[1] for text in plain if (match := re.fullmatch(r"[^.,]*([.,])\d+", text))}
    if len(marks) != 1:
        return None
    return "," if "," in marks else "."


def parse_number(text: str, where: str, mark: Mark | None = None) -> float:
    """Read `1.5`, `1,5` or `1,234.5`. `1,234` is refused unless the file's decimal `mark` is a comma."""
    number = " ".join(text.replace("\u2212", "-").split())
    if either := _EITHER_WAY.fullmatch(number):
        if either["mark"] != (mark or "."):
            whole, rest = number.split(either["mark"])
            raise MimicapError(
                f"{where}: {text!r} could mean {whole}{rest}, or {whole} and a fraction. "
                f"Write {whole}{rest} for the first, or {number}0 for the second."
            )
    elif grouped := _GROUPED.fullmatch(number):
        number = number.replace(grouped["group"], "")
    if not _PLAIN.fullmatch(number) or not math.isfinite(value := float(number.replace(",", "."))):
        raise MimicapError(f"{where}: {text[:40]!r} is not a number. Write it like 12 or 12.5.")
    return value


def parse_seconds(text: str, where: str, mark: Mark | None = None) -> float:
    """Read a time from the start of a video: seconds, `mm:ss` or `h:mm:ss`, each with any fraction."""
    time = _bare(text)
    if clock := _CLOCK.fullmatch(time):
        hours, minutes, seconds = (float(part.replace(",", ".")) for part in clock.groups("0"))
        # Rounded, so that 1:08.21 is the very number that 68.21 is.
        return round(3600 * hours + 60 * minutes + seconds, 9)
    if ":" in time or not re.match(r"\+?[\d.,]", time):
        raise MimicapError(f"{where}: {text[:40]!r} is not a time in a video. Write it like 75.5, 1:15.5 or 0:01:15.5.")
    return parse_number(time, where, mark)


def _bare(time: str) -> str:
    return _UNIT.sub("", time.strip()).strip()
