"""Candidates beside their references, with the n-grams that BLEU and CIDEr both need, counted once."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import NamedTuple

import numpy as np

MAX_ORDER = 4


class Counts(NamedTuple):
    """A sparse table: `sentence[i]` holds n-gram number `gram[i]`, `times[i]` times. Sorted by sentence."""

    sentence: np.ndarray
    gram: np.ndarray
    times: np.ndarray


class Order(NamedTuple):
    """The n-grams of one length. Candidates and references share their numbers, which are below `grams`."""

    grams: int
    candidates: Counts
    references: Counts


@dataclass(frozen=True)
class Corpus:
    """Tokenised, space-joined text. Item `i` is `candidates[i]`, judged by `references[clip_of[i]]`."""

    candidates: Sequence[str]
    clip_of: np.ndarray
    references: Sequence[Sequence[str]]

    def clips(self) -> Iterator[tuple[np.ndarray, int]]:
        """The item numbers of each clip that has any, and the clip's own number."""
        for clip, items in enumerate(groups(self.clip_of, len(self.references))):
            if len(items):
                yield items, clip

    @cached_property
    def reference_clip(self) -> np.ndarray:
        """The clip of each reference, with references numbered through all clips in turn."""
        return np.repeat(np.arange(len(self.references)), list(map(len, self.references)))

    @property
    def candidate_length(self) -> np.ndarray:
        return self._words[1][: len(self.candidates)]

    @property
    def reference_length(self) -> np.ndarray:
        return self._words[1][len(self.candidates) :]

    @cached_property
    def orders(self) -> list[Order]:
        """Counts of 1-grams to 4-grams."""
        words, lengths = self._words
        sentence = np.repeat(np.arange(len(lengths)), lengths)
        end = np.cumsum(lengths)[sentence]
        start, gram = np.arange(len(words)), np.zeros_like(words)
        orders = []
        for n in range(MAX_ORDER):
            # An n-gram is the shorter one at the same place, and one more word.
            fits = start + n < end[start]
            start = start[fits]
            distinct, gram = np.unique(gram[fits] * len(words) + words[start + n], return_inverse=True)
            grams = max(len(distinct), 1)
            cells, count = np.unique(sentence[start] * grams + gram, return_counts=True)
            row, column = np.divmod(cells, grams)
            cut = np.searchsorted(row, len(self.candidates))
            candidates = Counts(row[:cut], column[:cut], count[:cut])
            references = Counts(row[cut:] - len(self.candidates), column[cut:], count[cut:])
            orders.append(Order(grams, candidates, references))
        return orders

    def matches(self, order: Order) -> tuple[np.ndarray, np.ndarray]:
        """Every pair of a candidate's entry and a reference's entry with the same clip and n-gram."""
        candidates, references = order.candidates, order.references
        return _join(
            self.clip_of[candidates.sentence] * order.grams + candidates.gram,
            self.reference_clip[references.sentence] * order.grams + references.gram,
        )

    @cached_property
    def _words(self) -> tuple[np.ndarray, np.ndarray]:
        """Every word as a number, candidates first, and the length of each sentence."""
        number = numbering()
        words: list[int] = []
        lengths = []
        for text in chain(self.candidates, *self.references):
            tokens = text.split()
            words.extend(map(number.__getitem__, tokens))
            lengths.append(len(tokens))
        return np.array(words, np.int64), np.array(lengths, np.int64)


def numbering() -> defaultdict[str, int]:
    """A mapping that gives each new key the next number."""
    numbers: defaultdict[str, int] = defaultdict(lambda: len(numbers))
    return numbers


def groups(keys: np.ndarray, count: int) -> list[np.ndarray]:
    """For each key below `count`, the places that hold it, in order."""
    return np.split(np.argsort(keys, kind="stable"), np.cumsum(np.bincount(keys, minlength=count))[:-1])


def _join(left: np.ndarray, right: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """All index pairs with `left[i] == right[j]`, in order of `i`."""
    order = np.argsort(right, kind="stable")
    first, last = (np.searchsorted(right[order], left, side) for side in ("left", "right"))
    sizes = last - first
    i = np.repeat(np.arange(len(left)), sizes)
    return i, order[np.arange(len(i)) + (last - np.cumsum(sizes))[i]]
