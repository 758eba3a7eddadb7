"""COS (Yuan et al. 2020): the cosine between mean word vectors, averaged over a clip's references."""

from collections.abc import Mapping, Sequence

import numpy as np

from mimicap.pipeline.metrics.metric import Metric
from mimicap.pipeline.metrics.ngrams import Corpus

_FUNCTION_WORDS = """
    a an the this that these those each every either neither some any no all both few many much more most
    other another such same own
    i me my mine myself we us our ours ourselves you your yours yourself yourselves he him his himself
    she her hers herself it its itself they them their theirs themselves
    who whom whose which what when where why how there here
    be am is are was were been being have has had having do does did doing
    can could may might must shall should will would ca wo sha 's 're 've 'll 'd 'm not n't
    about above across after against along among around as at before behind below beneath beside between
    beyond by down during for from in inside into near of off on onto out outside over through throughout to
    toward towards under until up upon with within without
    and or but nor so yet if because although though while whether than unless since
    then now again once also just only too very
"""
STOP_WORDS = frozenset(_FUNCTION_WORDS.split())


def cos(corpus: Corpus, vectors: Mapping[str, np.ndarray]) -> np.ndarray:
    """Each item's score, on normalised text. A sentence with no known content word has cosine 0."""
    content = {word: vector for word, vector in vectors.items() if word not in STOP_WORDS}
    width = len(next(iter(vectors.values()), ()))

    def directions(sentences: Sequence[str]) -> np.ndarray:
        sums = np.zeros((len(sentences), width))
        for total, sentence in zip(sums, sentences, strict=True):
            for word in sentence.split():
                if word in content:
                    total += content[word]
        lengths = np.linalg.norm(sums, axis=1, keepdims=True)
        return sums / np.where(lengths > 0, lengths, 1)

    values = np.zeros(len(corpus.candidates))
    for items, clip in corpus.clips():
        ours = directions([corpus.candidates[item] for item in items])
        values[items] = 100 * ours @ directions(corpus.references[clip]).mean(axis=0)
    return values


COS = Metric(
    "cos",
    "COS",
    "How near in meaning the caption's words are to the references'.",
    lambda sample: cos(sample.normalised, sample.lookups["vectors"].entries),
    lookup="vectors",
    needs="word vectors, such as a GloVe file, given as `vectors`",
)
