"""Read the files that raters return."""

from collections.abc import Collection, Sequence
from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel, Field

from mimicap.pipeline.core.errors import MimicapError
from mimicap.pipeline.core.readers.json_file import read_json
from mimicap.pipeline.core.tables import check_version
from mimicap.pipeline.datasets.rows import checked

VERSION = 1
ASPECTS, SCALE = ("meaning", "syntax", "fluency"), (0, 0.5, 1)


class Grade(NamedTuple):
    rater: str
    sample: int
    letter: str
    aspect: str
    value: float


class _Versioned(BaseModel):
    version: int


class _Returned(BaseModel):
    study: str
    rater: str = Field(min_length=1)
    grades: dict[str, float]


def read_grades(files: Sequence[Path], study: str, captions: Collection[tuple[int, str]]) -> list[Grade]:
    """`captions` are the samples and letters on the page of the study called `study`."""
    known = {
        f"{sample} {letter} {aspect}": (sample, letter, aspect) for sample, letter in captions for aspect in ASPECTS
    }
    raters: dict[str, Path] = {}
    grades = []
    for file in files:
        content, what = read_json(file), "a file of grades from the study's page"
        check_version(file, checked(content, _Versioned, file, what).version, VERSION)
        returned = checked(content, _Returned, file, what)
        if returned.study != study:
            raise MimicapError(
                f"{file}: these grades are for the page `{returned.study}`, and the key is for `{study}`. "
                "Remove the file, or go back to the study's settings and predictions that made that page."
            )
        if raters.setdefault(returned.rater.casefold(), file) != file:
            other = raters[returned.rater.casefold()]
            raise MimicapError(f"{file} and {other} are both by `{returned.rater}`. Keep the later one.")
        for name, value in returned.grades.items():
            if name not in known or value not in SCALE:
                raise MimicapError(f"{file}: `{name}`: {value:g} is not a grade that the page gives. Save it again.")
            grades.append(Grade(returned.rater, *known[name], value))
    if not grades:
        raise MimicapError(f"{files[0].parent}: its files hold no grades. Ask the raters to grade and save again.")
    return grades
