"""BLEU-1 to BLEU-4 (Papineni et al. 2002), as pycocoevalcap computes them."""

from functools import partial

import numpy as np

from mimicap.pipeline.metrics.metric import Metric
from mimicap.pipeline.metrics.ngrams import MAX_ORDER, Corpus

# pycocoevalcap adds these to every numerator and denominator.
TINY, SMALL = 1e-15, 1e-9


def bleu_statistics(corpus: Corpus) -> np.ndarray:
    """A row an item: 4 counts of matched n-grams, 4 of all n-grams, and the closest reference's length."""
    items = len(corpus.candidates)
    matched, said = [], []
    for order in corpus.orders:
        ours, theirs = corpus.matches(order)
        allowed = np.zeros_like(order.candidates.times)
        np.maximum.at(allowed, ours, order.references.times[theirs])
        matched.append(np.bincount(order.candidates.sentence, np.minimum(order.candidates.times, allowed), items))
        said.append(np.bincount(order.candidates.sentence, order.candidates.times, items))
    return np.column_stack([*matched, *said, _closest_lengths(corpus)]).astype(float)


def bleu(statistics: np.ndarray, n: int) -> np.ndarray:
    """BLEU-n from statistics along the last axis: one item's, or their sum over a corpus."""
    matched, said = statistics[..., :n], statistics[..., MAX_ORDER : MAX_ORDER + n]
    precision = np.prod((matched + TINY) / (said + SMALL), axis=-1) ** (1 / n)
    shortfall = (statistics[..., -1] + SMALL) / (said[..., 0] + TINY)
    return 100 * precision * np.exp(np.minimum(1 - shortfall, 0))


def _closest_lengths(corpus: Corpus) -> np.ndarray:
    closest = np.zeros_like(corpus.candidate_length)
    lengths_of_clip = np.split(corpus.reference_length, np.cumsum(list(map(len, corpus.references))))
    for items, clip in corpus.clips():
        lengths = np.sort(lengths_of_clip[clip])  # so that a tie goes to the shorter
        closest[items] = lengths[abs(corpus.candidate_length[items, None] - lengths).argmin(axis=1)]
    return closest


BLEU = [
    Metric(
        f"bleu{n}",
        f"B@{n}",
        f"How many of a caption's runs of up to {n} words are in a reference.",
        lambda sample: bleu_statistics(sample.tokenised),
        statistics="bleu_statistics",
        pool=partial(bleu, n=n),
        shown=n == MAX_ORDER,
    )
    for n in range(1, MAX_ORDER + 1)
]
