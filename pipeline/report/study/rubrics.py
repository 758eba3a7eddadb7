"""What raters are asked. The page and the sheet both take their words from here."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

RubricName = Literal["paper", "marks"]


class Aspect(NamedTuple):
    name: str
    question: str
    # The aspects that a caption cannot fail if it passes this one.
    needs: tuple[str, ...] = ()


@dataclass(frozen=True)
class Rubric:
    name: RubricName
    task: str
    aspects: tuple[Aspect, ...]
    # Each answer as raters see it, and its value.
    scale: dict[str, float]
    # One caption's answers, as a sheet has them.
    example: str

    @property
    def names(self) -> list[str]:
        return [aspect.name for aspect in self.aspects]


# Section 4.6 of the SMCG paper.
PAPER = Rubric(
    name="paper",
    task="Grade each caption three times, as 0 (poor), 0.5 (not bad) or 1 (good).",
    aspects=(
        Aspect("meaning", "Does it say what is in the clip?"),
        Aspect("syntax", "Is it built like the example, whatever the two are about?"),
        Aspect("fluency", "Is it good English?"),
    ),
    scale={"0": 0, "0.5": 0.5, "1": 1},
    example="1 0 0.5",
)
MARKS = Rubric(
    name="marks",
    task="Answer four questions about each caption with yes or no.",
    aspects=(
        Aspect(
            "true",
            "Can everything that it says be seen in the clip, or safely inferred from it? "
            "A single made-up person, thing, colour or action means no.",
        ),
        Aspect(
            "grammatical",
            "Is it correct English that makes sense? It may be a fragment if the example is one. "
            'A mistake in agreement, or in "a" and "an", means no.',
        ),
        Aspect(
            "in_form",
            "Is it the same kind of clause or fragment as the example, with its phrases in the same order? "
            "It may leave out a modifier or the last phrase.",
        ),
        Aspect(
            "publishable",
            "Is it true and grammatical, and does it name the clip's main subject, "
            "so that an editor would touch nothing but its capitals and punctuation?",
            needs=("true", "grammatical"),
        ),
    ),
    scale={"yes": 1, "no": 0},
    example="yes yes no yes",
)
RUBRICS = {rubric.name: rubric for rubric in (PAPER, MARKS)}
TYPOGRAPHY = (
    "Captions are shown without capitals or punctuation, and with a space before 's and n't. That is not a fault."
)


def title_of(aspect: str) -> str:
    return aspect.replace("_", " ").capitalize()
