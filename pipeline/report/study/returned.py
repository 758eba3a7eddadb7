"""What one rater returns, from the page or the sheet, before it is checked against the key."""

from pathlib import Path
from typing import Literal, NamedTuple, get_args

from mimicap.pipeline.core.errors import MimicapError
from mimicap.pipeline.report.study.rubrics import Rubric

# Version 1 had no sheets, and named neither a source nor a rubric.
VERSION = 2
Source = Literal["person", "model"]
SOURCES: tuple[Source, ...] = get_args(Source)


class Answer(NamedTuple):
    """One caption's grades, by aspect. `where` names the file and the place in it."""

    where: str
    sample: int
    letter: str
    values: dict[str, float]


class Returned(NamedTuple):
    rater: str
    source: Source
    answers: list[Answer]


def check_study(file: Path, its_study: str, its_rubric: str, study: str, rubric: Rubric) -> None:
    if its_rubric != rubric.name:
        raise MimicapError(
            f"{file}: these grades follow the rubric `{its_rubric:.40}`, and the key is for `{rubric.name}`. "
            "Remove the file, or go back to the `study.rubric` that made its page or sheet."
        )
    if its_study != study:
        raise MimicapError(
            f"{file}: these grades are for the page `{its_study:.40}`, and the key is for `{study}`. "
            "Remove the file, or go back to the study's settings and predictions that made that page or sheet."
        )
