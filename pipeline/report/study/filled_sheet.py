"""Read a sheet that a rater has filled in: its head lines, and a line of answers for each caption."""

import logging
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from mimicap.pipeline.core.errors import MimicapError
from mimicap.pipeline.core.readers.text import read_lines
from mimicap.pipeline.core.tables import check_version
from mimicap.pipeline.report.study.returned import SOURCES, VERSION, Answer, Returned, check_study
from mimicap.pipeline.report.study.rubrics import Rubric

log = logging.getLogger(__name__)
BLANK = "?"
_HEAD = re.compile(r"(?P<name>version|study|rubric|rater|source)\s*:(?P<value>.*)", re.IGNORECASE)
_ANSWER = re.compile(r"(?P<number>[0-9]{1,9})\s*(?P<letter>[A-Za-z])\b[:.)]?(?P<answers>[^|]*)(\|.*)?")
# Models put their answers between fences.
_SKIPPED = ("#", "```")
_SPELLINGS = {"y": "yes", "n": "no", "0,5": "0.5", ".5": "0.5", "0.0": "0", "1.0": "1"}


def read_sheet(file: Path, study: str, rubric: Rubric) -> Returned | None:
    """None for a text that is no sheet at all, such as a note that is kept with the grades."""
    stripped = (line.strip() for line in read_lines(file))
    lines = {number: line for number, line in enumerate(stripped, 1) if line and not line.startswith(_SKIPPED)}
    head_lines = {number: match for number, line in lines.items() if (match := _HEAD.fullmatch(line))}
    if not head_lines and not any(map(_ANSWER.fullmatch, lines.values())):
        log.warning(f"{file}: it is not a sheet of grades, so it is skipped")
        return None

    head = _head(file, head_lines)
    check_study(file, head["study"].lower(), head.get("rubric", rubric.name).lower(), study, rubric)
    sources = [source for source in SOURCES if source == head["source"].lower()]
    if not sources:
        raise MimicapError(f"{file}: `source: {head['source']:.40}` must be `source: person` or `source: model`.")
    answers = [
        _answer(f"{file}, line {number}", line, rubric) for number, line in lines.items() if number not in head_lines
    ]
    return Returned(head["rater"], sources[0], [answer for answer in answers if answer.values])


def _head(file: Path, lines: Mapping[int, re.Match[str]]) -> dict[str, str]:
    """A line may come again, as it does when a long sheet is graded in parts and the parts are joined."""
    head: dict[str, str] = {}
    for number, line in lines.items():
        name, value = line["name"].lower(), " ".join(line["value"].split()).strip(f"{BLANK} ")
        if value and head.setdefault(name, value) != value:
            raise MimicapError(
                f"{file}, line {number}: `{name}` is `{value:.80}` here, and `{head[name]:.80}` above. "
                "Keep each rater's grades for one study in a file of their own."
            )
    version = head.get("version", str(VERSION))
    if not re.fullmatch("[0-9]{1,9}", version):
        raise MimicapError(f"{file}: `version: {version:.40}` is not a number. Copy that line from the blank sheet.")
    check_version(file, int(version), VERSION)
    fixes = {
        "study": "Copy that line from the blank sheet",
        "rater": "Write the rater's name or code there",
        "source": "Write `person` or `model` there",
    }
    for name, fix in fixes.items():
        if name not in head:
            raise MimicapError(f"{file}: its `{name}:` line is missing or not filled in. {fix}.")
    return head


def _answer(where: str, line: str, rubric: Rubric) -> Answer:
    match = _ANSWER.fullmatch(line)
    if not match:
        raise MimicapError(
            f"{where}: {line[:60]!r} is not a line of answers, such as `7B {rubric.example}`. "
            "Correct it, or put # before it if it is a remark."
        )
    words = _words(match["answers"])
    if len(words) != len(rubric.aspects) or not set(words) <= {BLANK, *rubric.scale}:
        raise MimicapError(
            f"{where}: {match['answers'].strip()[:60]!r} is not {len(rubric.aspects)} answers. Write "
            f"{', '.join(rubric.scale)} or {BLANK} for each of {', '.join(rubric.names)}, as in `7B {rubric.example}`."
        )
    values = {name: rubric.scale[word] for name, word in zip(rubric.names, words, strict=True) if word != BLANK}
    # Raters count samples from 1, and the key from 0.
    return Answer(where, int(match["number"]) - 1, match["letter"].upper(), values)


def _words(answers: str) -> Sequence[str]:
    """`Yes, yes, no, ?` and `yyn?` are both `yes yes no ?`."""
    words = [word.rstrip(",;") for word in answers.lower().split()]
    if len(words) == 1 and set(words[0]) <= {"y", "n", BLANK}:
        words = list(words[0])
    return [_SPELLINGS.get(word, word) for word in words]
