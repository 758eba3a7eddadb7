"""What a metric is, and what it is given."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Any, NamedTuple

import numpy as np

from mimicap.pipeline.metrics.ngrams import Corpus, numbering
from mimicap.pipeline.metrics.tokeniser import tokenise
from mimicap.pipeline.text.normalise import normalise


class Item(NamedTuple):
    clip_id: str
    number: int
    exemplar: str | None
    caption: str
    tags: Sequence[str] | None = None
    suitability: float | None = None


class Lookup(NamedTuple):
    """What a named tool says of each word, normalised sentence or item: its vector, tree, tags or surprisal."""

    name: str
    entries: Mapping[Any, Any]


def ratio(statistics: np.ndarray) -> np.ndarray:
    with np.errstate(invalid="ignore"):
        return statistics[..., 0] / statistics[..., 1]


def percentage(statistics: np.ndarray) -> np.ndarray:
    return 100 * ratio(statistics)


@dataclass(frozen=True)
class Metric:
    name: str
    heading: str
    meaning: str
    # A value an item, NaN where it has none; or with `statistics`, a row of them an item. None if it failed.
    measure: Callable[["Sample"], np.ndarray | None]
    # The lookup that it cannot do without, and what to tell a user whose column is empty.
    lookup: str | None = None
    needs: str | None = None
    # The per-item column that is summed and given to `pool`. Without one, the score is the mean over items.
    statistics: str | None = None
    pool: Callable[[np.ndarray], np.ndarray] = ratio
    decimals: int = 2
    lower_is_better: bool = False
    of_whole_clip: bool = False
    reads_references: bool = True
    shown: bool = True  # in a table for reading. The CSV has every metric.


@dataclass
class Sample:
    """The items to score. A metric may add to `notes`, for the reader, and to `signature`."""

    items: Sequence[Item]
    references: Mapping[str, Sequence[str]]
    lookups: Mapping[str, Lookup]
    notes: list[str] = field(default_factory=list)
    signature: dict[str, str] = field(default_factory=dict)
    _measured: dict[str, np.ndarray | None] = field(default_factory=dict)

    def measure(self, metric: Metric) -> np.ndarray | None:
        """Metrics that share their statistics measure them once."""
        if (column := metric.statistics or metric.name) not in self._measured:
            self._measured[column] = metric.measure(self)
        return self._measured[column]

    def note_count(self, count: int, what: str, result: str) -> None:
        if count:
            self.notes.append(f"{what}: {count:,} of {len(self.items):,}. {result}")

    @cached_property
    def tokenised(self) -> Corpus:
        return self._corpus(tokenise)

    @cached_property
    def normalised(self) -> Corpus:
        return self._corpus(normalise)

    def _corpus(self, prepare: Callable[[str], str]) -> Corpus:
        prepare, number = cache(prepare), numbering()
        clip_of = np.array([number[item.clip_id] for item in self.items])
        references = [list(map(prepare, self.references[clip])) for clip in number]
        return Corpus([prepare(item.caption) for item in self.items], clip_of, references)
