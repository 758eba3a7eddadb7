"""ROUGE-L (Lin 2004), as pycocoevalcap computes it."""

import numpy as np
from rapidfuzz.distance import LCSseq
from rapidfuzz.process import cdist

from mimicap.pipeline.metrics.metric import Metric
from mimicap.pipeline.metrics.ngrams import Corpus, numbering

BETA = 1.2


def rouge_l(corpus: Corpus) -> np.ndarray:
    """Each item's F-measure, from the best precision and the best recall over its references."""
    number = numbering()

    def numbers(text: str) -> list[int]:
        # As in pycocoevalcap, an empty sentence is one empty word.
        return list(map(number.__getitem__, text.split(" ")))

    precision, recall = np.zeros((2, len(corpus.candidates)))
    for items, clip in corpus.clips():
        ours = [numbers(corpus.candidates[item]) for item in items]
        theirs = list(map(numbers, corpus.references[clip]))
        common = cdist(ours, theirs, scorer=LCSseq.similarity)
        precision[items] = common.max(axis=1) / list(map(len, ours))
        recall[items] = (common / list(map(len, theirs))).max(axis=1)
    return 100 * (1 + BETA**2) * precision * recall / np.where(recall > 0, recall + BETA**2 * precision, 1)


ROUGE_L = Metric(
    "rouge_l", "ROUGE-L", "The most words that a reference has in the same order.", lambda s: rouge_l(s.tokenised)
)
