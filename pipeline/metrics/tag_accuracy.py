"""Tagging accuracy: how often the tag that a model gave its own word is the one that a tagger gives it."""

from collections.abc import Sequence

import numpy as np


def tag_statistics(predicted: Sequence[Sequence[str] | None], tagged: Sequence[Sequence[str] | None]) -> np.ndarray:
    """A row an item: words tagged alike, and words. Zeros unless both sides have a tag for every word."""
    rows = np.zeros((len(predicted), 2))
    for row, ours, theirs in zip(rows, predicted, tagged, strict=True):
        if ours and theirs and len(ours) == len(theirs):
            row[:] = sum(one == other for one, other in zip(ours, theirs, strict=True)), len(ours)
    return rows
