"""Faults that readers mind and CIDEr forgives: words said twice, made up, or taken from the exemplar."""

from collections.abc import Iterable, Iterator
from functools import partial

import numpy as np

from mimicap.pipeline.metrics.cos import STOP_WORDS
from mimicap.pipeline.metrics.metric import Metric, Sample, percentage
from mimicap.pipeline.text.lemmas import lemmas
from mimicap.pipeline.text.normalise import words


def _content_words(text: str) -> list[str]:
    return [word for word in text.split() if word not in STOP_WORDS]


def _lemmas_of(sentences: Iterable[str]) -> frozenset[str]:
    return frozenset().union(*map(lemmas, {word for sentence in sentences for word in sentence.split()}))


def _repeats(sample: Sample) -> np.ndarray:
    said = map(_content_words, sample.normalised.candidates)
    return np.array([100.0 * (len(set(content)) < len(content)) for content in said])


def _unsupported_words(sample: Sample) -> Iterator[tuple[list[str], int]]:
    """For each item, its content words that no reference has in any form, and how many it has in all."""
    corpus = sample.normalised
    supported = list(map(_lemmas_of, corpus.references))
    for caption, clip in zip(corpus.candidates, corpus.clip_of, strict=True):
        content = _content_words(caption)
        yield [word for word in content if lemmas(word).isdisjoint(supported[clip])], len(content)


def _unsupported(sample: Sample) -> np.ndarray:
    return np.array([(len(unsupported), total) for unsupported, total in _unsupported_words(sample)], float)


def _copied(sample: Sample) -> np.ndarray:
    rows = np.zeros((len(sample.items), 2))
    for row, item, (unsupported, total) in zip(rows, sample.items, _unsupported_words(sample), strict=True):
        if item.exemplar:
            offered = _lemmas_of(words(item.exemplar))
            row[:] = sum(not lemmas(word).isdisjoint(offered) for word in unsupported), total
    return rows


_fault = partial(Metric, decimals=1, lower_is_better=True)
REPEATS = _fault(
    "repeats", "Repeats", "The share of captions that say a content word twice.", _repeats, reads_references=False
)
UNSUPPORTED = _fault(
    "unsupported",
    "Unsupported",
    "The share of content words that no reference has in any form.",
    _unsupported,
    statistics="unsupported_statistics",
    pool=percentage,
)
COPIED = _fault(
    "copied",
    "Copied",
    "The share of content words that are the exemplar's, and in no reference.",
    _copied,
    needs="an `exemplar` field in the predictions",
    statistics="copied_statistics",
    pool=percentage,
)
