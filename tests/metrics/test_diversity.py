import math
import random
from collections import Counter

import numpy as np
import pytest

from mimicap import MimicapError
from mimicap.pipeline.metrics.diversity import MAX_ITEMS, lsa, self_cider
from mimicap.pipeline.metrics.ngrams import Corpus

REFERENCES = [["a dog runs fast", "a cat"], ["a bird runs"], ["the dog sits"]]


def grams(text, n):
    words = text.split()
    return Counter(tuple(words[i : i + n]) for i in range(len(words) - n + 1))


def plain_cider(one, other):
    def weights(text, n):
        documents = Counter(gram for clip in REFERENCES for gram in {g for r in clip for g in grams(r, n)})
        return {gram: times * math.log(3 / max(documents[gram], 1)) for gram, times in grams(text, n).items()}

    def cosine(a, b):
        lengths = math.hypot(*a.values()) * math.hypot(*b.values())
        return sum(a[gram] * b.get(gram, 0) for gram in a) / lengths if lengths else 0

    return np.mean([cosine(weights(one, n), weights(other, n)) for n in range(1, 5)])


def diversity(s):
    return -math.log(max(s) / sum(s)) / math.log(len(s))


@pytest.mark.parametrize("seed", range(5))
def test_both_follow_their_definitions_with_clips_interleaved(seed):
    chance, words = random.Random(seed), ["a", "dog", "runs", "cat", "new"]
    texts = [" ".join(chance.choices(words, k=chance.randint(1, 8))) for _ in range(18)]
    corpus = Corpus(texts, np.arange(18) % 3, REFERENCES)
    for clip in range(3):
        counts = [[text.split().count(word) for word in [*words, "unused"]] for text in texts[clip::3]]
        kernel = [[plain_cider(one, other) for one in texts[clip::3]] for other in texts[clip::3]]
        assert lsa(corpus)[clip] == pytest.approx(diversity(np.linalg.svd(counts)[1]))
        assert self_cider(corpus)[clip] == pytest.approx(diversity(np.linalg.svd(kernel)[1] ** 0.5), abs=1e-6)
    assert np.isnan(lsa(corpus)[3:]).all()


@pytest.mark.parametrize("measure", [lsa, self_cider])
def test_the_ends_of_the_scale(measure):
    texts = ["a dog runs"] * 3 + ["one two", "three four", "five six"] + ["", ""]
    corpus = Corpus(texts, np.array([0, 0, 0, 1, 1, 1, 2, 2]), REFERENCES)
    assert measure(corpus)[[0, 3, 6]].tolist() == [0, pytest.approx(1), 0]
    assert np.isnan(measure(Corpus(["alone"], np.array([1]), REFERENCES))).all()


def test_too_many_predictions_for_one_clip_are_refused():
    with pytest.raises(MimicapError, match="2,001 predictions"):
        lsa(Corpus(["a dog"] * (MAX_ITEMS + 1), np.zeros(MAX_ITEMS + 1, int), REFERENCES))
