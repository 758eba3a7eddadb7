"""What is put to a model, and what comes back, wherever the model runs."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, Protocol

import numpy as np

TEMPERATURE = 0.8


class Question(NamedTuple):
    """The answer is made to begin with `opening`, and ends before any character of `stop`.

    The first of the `samples` answers is the model's likeliest, and the others are drawn at `TEMPERATURE`.
    """

    prompt: str
    opening: str = ""
    stop: str = ""
    max_tokens: int = 24
    samples: int = 1


class Answer(NamedTuple):
    """`text` includes the opening. `probabilities` has one for each of its words, where the model gives them."""

    text: str
    probabilities: list[float] | None = None


class Model(Protocol):
    def answer(self, frames: Sequence[np.ndarray], questions: Sequence[Question]) -> Iterator[list[Answer]]:
        """Yield each question's answers in turn. With no frames, the questions are text alone."""
