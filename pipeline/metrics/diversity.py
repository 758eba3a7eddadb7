"""LSA and Self-CIDEr (Wang and Chan 2019): how unlike each other one clip's captions are, from 0 to 1."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from mimicap.pipeline.core.errors import MimicapError
from mimicap.pipeline.metrics.cider import inverse_frequency, norms
from mimicap.pipeline.metrics.metric import Metric
from mimicap.pipeline.metrics.ngrams import Corpus, Counts, groups

# The work for a clip grows as the cube of its items.
MAX_ITEMS = 2000


def lsa(corpus: Corpus) -> np.ndarray:
    """From the singular values of word counts. A clip's value is on its first item; all else is NaN."""
    words = corpus.orders[0].candidates
    return _diversities(corpus, [(words, words.times)])


def self_cider(corpus: Corpus) -> np.ndarray:
    """From the kernel of plain CIDEr, with each clip's references as one document. Laid out as `lsa`."""
    scored = np.bincount(corpus.clip_of, minlength=len(corpus.references)) > 0
    parts = []
    for order in corpus.orders:
        idf, grams = inverse_frequency(corpus, order, scored), order.candidates
        length = norms(grams, idf, len(corpus.candidates))
        parts.append((grams, grams.times * idf[grams.gram] / length[grams.sentence]))
    return _diversities(corpus, parts)


def _diversities(corpus: Corpus, parts: list[tuple[Counts, np.ndarray]]) -> np.ndarray:
    """Each part gives every item a sparse vector. The kernel is the sum of the parts' dot products."""
    if (most := np.bincount(corpus.clip_of).max()) > MAX_ITEMS:
        raise MimicapError(
            f"One clip has {most:,} predictions, and LSA and Self-CIDEr take up to {MAX_ITEMS:,}. "
            "Check the ids, or leave out those two metrics."
        )
    values = np.full(len(corpus.candidates), np.nan)
    for (items, _), *kernels in zip(corpus.clips(), *(_kernels(corpus, *part) for part in parts), strict=True):
        if len(items) > 1:
            eigenvalues = np.linalg.eigvalsh(sum(kernels))
            # A square root would magnify rounding errors, and equal captions would not score exactly 0.
            s = np.sqrt(eigenvalues[eigenvalues > 1e-12 * eigenvalues.max()])
            values[items[0]] = np.log(s.sum() / s.max()) / np.log(len(items)) if len(s) else 0
    return values


def _kernels(corpus: Corpus, grams: Counts, weights: np.ndarray) -> Iterator[np.ndarray]:
    entries_of_clip = groups(corpus.clip_of[grams.sentence], len(corpus.references))
    for items, clip in corpus.clips():
        entries = entries_of_clip[clip]
        distinct, column = np.unique(grams.gram[entries], return_inverse=True)
        vectors = np.zeros((len(items), len(distinct)))
        vectors[np.searchsorted(items, grams.sentence[entries]), column] = weights[entries]
        yield vectors @ vectors.T


_diversity = partial(Metric, needs="two or more predictions for a clip", decimals=3, of_whole_clip=True)
LSA = _diversity("lsa", "LSA", "How much one clip's captions differ in their words.", lambda s: lsa(s.tokenised))
SELF_CIDER = _diversity(
    "self_cider", "Self-CIDEr", "How much one clip's captions differ in phrasing.", lambda s: self_cider(s.tokenised)
)
