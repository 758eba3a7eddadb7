"""Rank a model's sampled captions by how far they agree, as in minimum-Bayes-risk decoding.

A small model invents most where it knows least, and there its samples differ. So a word earns the share of
samples that have it, less `agreement`, and a sample may shed its last phrases to be rid of words that lose.
"""

from collections import Counter
from collections.abc import Sequence

from mimicap.pipeline.drafting.words import content_words, is_progressive, shortenings


def rank_by_consensus(samples: Sequence[str], agreement: float) -> dict[str, float]:
    """Each sample at its best length, with what it earns, best first. If any say "X is doing Y", only those."""
    votes = Counter(word for sample in samples for word in content_words(sample))

    def gain(caption: str) -> float:
        words = content_words(caption)
        return sum(votes[word] for word in words) / len(samples) - agreement * len(words)

    captions = [max(lengths, key=gain) for lengths in map(shortenings, samples) if lengths]
    plain = [caption for caption in captions if is_progressive(caption)] or captions
    return {caption: gain(caption) for caption in sorted(plain, key=gain, reverse=True)}
