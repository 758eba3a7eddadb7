"""Finds the cheapest sentences that the grammar can write, by changing one choice at a time."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from xted import x_ted_compute

from mimicap.pipeline.recasting.choices import Choices, DeadEnd
from mimicap.pipeline.recasting.comparison import Traits, mismatch, traits
from mimicap.pipeline.recasting.content import Content
from mimicap.pipeline.recasting.form import Form, read_form
from mimicap.pipeline.recasting.scene import Scene
from mimicap.pipeline.recasting.sentence_writer import SentenceWriter
from mimicap.pipeline.recasting.tokens import Token
from mimicap.pipeline.text.trees import Tree

# The choices that decide a sentence's whole build. Each answer to them starts a descent of its own.
_STARTS = ("presented", "main action", "object first")
# The parser's tree is seldom further than this from the grammar's own, so a candidate that trails by more cannot win.
MARGIN = 3.0
_MAX_TRIES = 200


class Flat(NamedTuple):
    """A tree as the edit distance takes it, and its words."""

    parents: list[int]
    labels: list[str]
    tokens: list[Token]


def flatten(tree: Tree) -> Flat:
    flat = Flat([], [], [])
    parents, labels, tokens = flat
    todo = [(tree, -1)]
    while todo:
        (label, children, word), parent = todo.pop()
        if label == ",":
            tokens[-1] = tokens[-1]._replace(pause=True)
            continue
        here = len(labels)
        parents.append(parent)
        labels.append(label)
        if word:
            tokens.append(Token(word, label))
        for child in reversed(children):
            todo.append((child, here))
    return flat


def distance(one: Flat, other: Flat) -> int:
    return x_ted_compute(one.parents, one.labels, other.parents, other.labels)


@dataclass
class Target:
    """An exemplar, as the search aims at it."""

    form: Form
    traits: Traits
    flat: Flat


class Candidate(NamedTuple):
    """`cost` is all that counts against it but `ted`, which a parse of its words will replace."""

    tokens: Sequence[Token]
    tree: Tree
    traits: Traits
    cost: float
    ted: int

    @property
    def total(self) -> float:
        return self.cost + self.ted


class Search:
    def __init__(self, scene: Scene, content: Content, target: Target, content_weight: float) -> None:
        self.scene, self.content, self.target, self.content_weight = scene, content, target, content_weight
        self.found: dict[str, Candidate] = {}
        self.tried: dict[frozenset, tuple[float, Mapping[Hashable, list[Any]]]] = {}

    def run(self) -> list[Candidate]:
        """The candidates, cheapest first."""
        starts: list[dict[Hashable, Any]] = [{}]
        for question in _STARTS:
            starts += [
                start | {question: answer} for start in starts for answer in self._try(start)[1].get(question, ())
            ]
        for start in sorted(starts, key=lambda start: self._try(start)[0]):
            self._descend(start)
        return sorted(self.found.values(), key=lambda candidate: candidate.total)

    def _descend(self, made: dict[Hashable, Any]) -> None:
        best, others = self._try(made)
        improved = True
        while improved and len(self.tried) < _MAX_TRIES:
            improved = False
            for question in [question for question in others if question not in _STARTS]:
                for answer in others.get(question, ()):
                    cost, offered = self._try(made | {question: answer}, best + MARGIN)
                    if cost < best:
                        made, best, others, improved = made | {question: answer}, cost, offered, True

    def _try(self, made: dict[Hashable, Any], bound: float = float("inf")) -> tuple[float, Mapping[Hashable, list]]:
        """The cost of the sentence that these choices make, and the other answers to its questions."""
        key = frozenset(made.items())
        if key not in self.tried:
            choices = Choices(made)
            try:
                tree = Tree("ROOT", (SentenceWriter(self.scene, self.target.form, choices).sentence(),))
                self.tried[key] = (
                    self._cost(tree, choices.awkwardness + self.content_weight * choices.padding, bound),
                    choices.others,
                )
            except DeadEnd:
                self.tried[key] = float("inf"), choices.others
        return self.tried[key]

    def _cost(self, tree: Tree, awkwardness: float, bound: float) -> float:
        flat = flatten(tree)
        words = [token.word for token in flat.tokens]
        cost = awkwardness + self.content_weight * self.content.cost(words)
        ted = distance(flat, self.target.flat)
        if cost + ted > bound:
            return cost + ted
        found = traits(read_form(flat.tokens, self.target.form.kind == "question"))
        candidate = Candidate(flat.tokens, tree, found, cost + mismatch(self.target.traits, found), ted)
        text = " ".join(words)
        if text not in self.found or candidate.total < self.found[text].total:
            self.found[text] = candidate
        return candidate.total
