"""BLEU, ROUGE-L and CIDEr-D against pycocoevalcap, item by item."""

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from pycocoevalcap.bleu.bleu import Bleu
from pycocoevalcap.cider.cider import Cider
from pycocoevalcap.rouge.rouge import Rouge

from mimicap.pipeline.metrics.bleu import bleu, bleu_statistics
from mimicap.pipeline.metrics.cider import cider, corpus_cider
from mimicap.pipeline.metrics.ngrams import Corpus
from mimicap.pipeline.metrics.rouge import rouge_l

# Few words, so that long n-grams match and repeat. The tokeniser keeps a no-break space in `1 1/2`.
WORDS = st.sampled_from(["a", "a", "dog", "runs", "é", "1\xa01/2"])
SENTENCES = st.lists(WORDS, max_size=14).map(" ".join)


@st.composite
def corpora(draw):
    """Clips in any order, with several items or none, and empty sentences on both sides."""
    clip = st.lists(SENTENCES, min_size=1, max_size=4).filter(any)
    references = draw(st.lists(clip, min_size=1, max_size=5))
    clip_of = draw(st.lists(st.integers(0, len(references) - 1), min_size=1, max_size=10))
    return Corpus([draw(SENTENCES) for _ in clip_of], np.array(clip_of), references)


def coco(corpus):
    references = {item: corpus.references[clip] for item, clip in enumerate(corpus.clip_of)}
    return references, {item: [text] for item, text in enumerate(corpus.candidates)}


def close(theirs):
    return pytest.approx(100 * np.asarray(theirs), abs=1e-6, rel=0)


thorough = settings(max_examples=200, deadline=None, derandomize=True)


@thorough
@given(corpora())
@example(Corpus(["a a a"], np.array([0]), [["a a a a", "a a"]]))  # a tie in length
def test_bleu(corpus):
    totals, items = Bleu(4).compute_score(*coco(corpus), verbose=0)
    statistics = bleu_statistics(corpus)
    for n in range(1, 5):
        assert bleu(statistics.sum(axis=0), n) == close(totals[n - 1])
        assert bleu(statistics, n) == close(items[n - 1])


@thorough
@given(corpora())
def test_rouge_l(corpus):
    assert rouge_l(corpus) == close(Rouge().compute_score(*coco(corpus))[1])


@thorough
@given(corpora())
def test_cider(corpus):
    mean, items = Cider().compute_score(*coco(corpus))
    assert cider(corpus) == close(items)
    assert corpus_cider(corpus.candidates, corpus.clip_of.tolist(), corpus.references) == close(mean)


def test_text_with_no_words_at_all_scores_zero():
    assert corpus_cider(["", ""], [0, 1], [[""], [""]]) == 0
