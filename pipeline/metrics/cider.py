"""CIDEr-D (Vedantam et al. 2015), as pycocoevalcap computes it."""

from collections.abc import Sequence

import numpy as np

from mimicap.pipeline.metrics.metric import Metric, Sample
from mimicap.pipeline.metrics.ngrams import MAX_ORDER, Corpus, Counts, Order

SIGMA = 6.0
# CIDEr-D's own factor of 10, and the 100 by which papers multiply it.
SCALE = 1000.0


def corpus_cider(candidates: Sequence[str], clip_of: Sequence[int], references: Sequence[Sequence[str]]) -> float:
    """The mean CIDEr-D of tokenised text. `candidates[i]` describes the clip of `references[clip_of[i]]`."""
    return float(cider(Corpus(candidates, np.asarray(clip_of, np.int64), references)).mean())


def cider(corpus: Corpus) -> np.ndarray:
    """Each item's score."""
    items, references = len(corpus.candidates), len(corpus.reference_clip)
    items_of_clip = np.bincount(corpus.clip_of, minlength=len(corpus.references))
    total = np.zeros(items)
    for order in corpus.orders:
        idf = inverse_frequency(corpus, order, items_of_clip)
        ours, theirs = corpus.matches(order)
        item, reference = order.candidates.sentence[ours], order.references.sentence[theirs]
        said, wanted = order.candidates.times[ours], order.references.times[theirs]
        overlap = np.minimum(said, wanted) * wanted * idf[order.candidates.gram[ours]] ** 2
        overlap /= norms(order.candidates, idf, items)[item]
        overlap /= norms(order.references, idf, references)[reference]
        longer = corpus.candidate_length[item] - corpus.reference_length[reference]
        total += np.bincount(item, overlap * np.exp(-(longer**2) / (2 * SIGMA**2)), items)
    return SCALE * total / MAX_ORDER / np.bincount(corpus.reference_clip)[corpus.clip_of]


def inverse_frequency(corpus: Corpus, order: Order, copies: np.ndarray) -> np.ndarray:
    """Each n-gram's weight, where a clip's references count as `copies[clip]` documents."""
    cells = corpus.reference_clip[order.references.sentence] * order.grams + order.references.gram
    cells.sort()
    clip, gram = np.divmod(cells[np.diff(cells, prepend=-1) > 0], order.grams)
    documents = np.bincount(gram, copies[clip], order.grams)
    return np.log(copies.sum() / np.maximum(documents, 1))


def norms(counts: Counts, idf: np.ndarray, sentences: int) -> np.ndarray:
    """The length of each sentence's tf-idf vector, or 1 where it is zero, so that it can divide."""
    squares = np.bincount(counts.sentence, (counts.times * idf[counts.gram]) ** 2, sentences)
    return np.sqrt(np.where(squares > 0, squares, 1))


def _measure(sample: Sample) -> np.ndarray:
    if len(sample.tokenised.references) == 1:
        sample.notes.append("CIDEr is 0: it weighs words by how few clips have them, so it needs more than one clip.")
    return cider(sample.tokenised)


CIDER = Metric("cider", "CIDEr", "Words and phrases shared with the references, the rare ones counting most.", _measure)
