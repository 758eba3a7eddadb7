"""Read the files that raters return, and check them against the key and the rubric."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel, Field

from mimicap.pipeline.core.errors import MimicapError
from mimicap.pipeline.core.readers.json_file import read_json
from mimicap.pipeline.core.tables import check_version
from mimicap.pipeline.datasets.rows import checked
from mimicap.pipeline.report.study.filled_sheet import read_sheet
from mimicap.pipeline.report.study.returned import VERSION, Answer, Returned, Source, check_study
from mimicap.pipeline.report.study.rubrics import PAPER, Rubric

# Each caption that raters were shown: its sample and its letter.
Captions = Collection[tuple[int, str]]
MOST_FAULTS_LISTED = 10


class Grade(NamedTuple):
    rater: str
    sample: int
    letter: str
    aspect: str
    value: float
    source: Source = "person"


class _Versioned(BaseModel):
    version: int


class _Saved(BaseModel):
    """The defaults are those of format version 1."""

    study: str
    rubric: str = "paper"
    source: Source = "person"
    rater: str = Field(min_length=1)
    grades: dict[str, float]


def read_grades(files: Sequence[Path], study: str, captions: Captions, rubric: Rubric = PAPER) -> list[Grade]:
    """From the page's .json files and from filled .txt sheets, for the study called `study`."""
    file_of: dict[str, Path] = {}
    grades = []
    for file in files:
        if file.suffix.lower() == ".txt":
            returned = read_sheet(file, study, rubric)
        else:
            returned = _read_saved(file, study, captions, rubric)
        if returned is None:
            continue
        if (other := file_of.setdefault(returned.rater.casefold(), file)) != file:
            raise MimicapError(f"{file} and {other} are both by `{returned.rater}`. Keep the later one.")
        _check_captions(returned.answers, captions)
        _check_consistency(returned.answers, rubric)
        for answer in returned.answers:
            for aspect, value in answer.values.items():
                grades.append(Grade(returned.rater, answer.sample, answer.letter, aspect, value, returned.source))
    if not grades:
        raise MimicapError(f"{files[0].parent}: its files hold no grades. Ask the raters to grade and save again.")
    return grades


def _read_saved(file: Path, study: str, captions: Captions, rubric: Rubric) -> Returned:
    content, what = read_json(file), "a file of grades from the study's page"
    check_version(file, checked(content, _Versioned, file, what).version, VERSION)
    saved = checked(content, _Saved, file, what)
    check_study(file, saved.study, saved.rubric, study, rubric)
    caption_called = {f"{sample} {letter}": (sample, letter) for sample, letter in captions}
    values_of: dict[str, dict[str, float]] = defaultdict(dict)
    for name, value in saved.grades.items():
        caption, _, aspect = name.rpartition(" ")
        if caption not in caption_called or aspect not in rubric.names or value not in rubric.scale.values():
            raise MimicapError(f"{file}: `{name}`: {value:g} is not a grade that the page gives. Save it again.")
        values_of[caption][aspect] = value
    answers = [Answer(f"{file}, at `{name}`", *caption_called[name], values) for name, values in values_of.items()]
    return Returned(saved.rater, saved.source, answers)


def _check_captions(answers: Sequence[Answer], captions: Captions) -> None:
    first_at: dict[tuple[int, str], str] = {}
    for answer in answers:
        caption, label = (answer.sample, answer.letter), f"{answer.sample + 1}{answer.letter}"
        if caption not in captions:
            raise MimicapError(f"{answer.where}: the sheet has no caption {label}. Correct its number or letter.")
        if caption in first_at:
            raise MimicapError(f"{answer.where}: {label} is also graded at {first_at[caption]}. Keep one of the two.")
        first_at[caption] = answer.where


def _check_consistency(answers: Sequence[Answer], rubric: Rubric) -> None:
    faults = []
    for answer in answers:
        for aspect in rubric.aspects:
            failed = [need for need in aspect.needs if answer.values.get(need) == 0]
            if answer.values.get(aspect.name) and failed:
                faults.append(f"{answer.where}: a caption that is not {' or '.join(failed)} cannot be {aspect.name}.")
    if faults:
        listed = faults[:MOST_FAULTS_LISTED]
        if unlisted := len(faults) - len(listed):
            listed.append(f"There are {unlisted:,} more like these.")
        raise MimicapError("\n".join([*listed, "Ask the rater which answer was meant."]))
