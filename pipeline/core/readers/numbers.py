"""Times as people type them. `where` names the file and line, for messages."""

import re
from collections.abc import Iterable

from mimicap.pipeline.core.errors import MimicapError

_SECONDS = re.compile(r"\+?(\d{1,20}([.,]\d*)?|[.,]\d+)([eE][-+]?\d\d?)?")
_CLOCK = re.compile(r"(?:(\d{1,4}):(?=[0-5]?\d:))?(\d{1,4}):([0-5]\d(?:[.,]\d+)?)")
_GROUPED = re.compile(r"[1-9]\d{0,2}(?P<gap>[.,' ])\d{3}((?!(?P=gap))[.,]\d+)?")  # 1,200.5 or 1 200,5
_EITHER_WAY = re.compile(r"\+?([1-9]\d{0,2})([.,])(\d{3})")
_UNIT = re.compile(r"\s{0,9}(s|secs?|seconds?)$", re.IGNORECASE)


def decimal_mark(texts: Iterable[str]) -> str:
    """A comma if that is the only decimal mark that a file's times show, and else a point."""
    times = [_UNIT.sub("", text) for text in set(texts)]
    marks = {mark for time in times if not _EITHER_WAY.fullmatch(time) for mark in re.findall(r"[.,](?=\d+$)", time)}
    return "," if marks == {","} else "."


def parse_seconds(text: str, where: str, mark: str = ".") -> float:
    """Seconds, `mm:ss` or `h:mm:ss`, each with any fraction. `1,250` is refused unless `mark` is a comma."""
    time = _UNIT.sub("", " ".join(text.split()))
    if (either := _EITHER_WAY.fullmatch(time)) and either[2] != mark:
        whole, thousands = either[1], either[1] + either[3]
        raise MimicapError(
            f"{where}: {text!r} could mean {thousands}, or {whole} and a fraction. "
            f"Write {thousands} for the first, or {time}0 for the second."
        )
    if not either and (grouped := _GROUPED.fullmatch(time)):
        time = time.replace(grouped["gap"], "")
    if _SECONDS.fullmatch(time):
        return float(time.replace(",", "."))
    if clock := _CLOCK.fullmatch(time):
        hours, minutes, seconds = (float(part.replace(",", ".")) for part in clock.groups("0"))
        return round(3600 * hours + 60 * minutes + seconds, 9)  # so that 1:08.21 is the very number that 68.21 is
    raise MimicapError(f"{where}: {text[:40]!r} is not a time in a video. Write it like 75.5, 1:15.5 or 0:01:15.5.")
