"""The decisions that make one sentence out of the many that the grammar allows."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any, TypeVar

T = TypeVar("T")


class DeadEnd(Exception):
    """These choices make no sentence."""


class Choices:
    """Answers the grammar's questions from `made`, and otherwise with the first option. It records what was asked.

    The grammar adds up what its wording costs, in tree edits: `awkwardness` always counts, and `padding` as content.
    """

    def __init__(self, made: Mapping[Hashable, Any]) -> None:
        self.made = made
        self.others: dict[Hashable, list[Any]] = {}
        self.awkwardness = 0.0
        self.padding = 0.0

    def pick(self, question: Hashable, options: Sequence[T]) -> T:
        if not options:
            raise DeadEnd
        answer = self.made.get(question, options[0])
        if answer not in options:
            answer = options[0]
        if len(options) > 1:
            self.others[question] = [option for option in options if option != answer]
        return answer

    def whether(self, question: Hashable, usually: bool = False) -> bool:
        answer = self.made.get(question, usually)
        self.others[question] = [not answer]
        return answer
