"""Tagging accuracy: how often the tag that a model gave its own word is the one that a tagger gives it."""

import numpy as np

from mimicap.pipeline.metrics.metric import Metric, Sample, percentage


def _tag_statistics(sample: Sample) -> np.ndarray:
    """A row an item: words tagged alike, and words. Zeros unless both sides have a tag for every word."""
    rows = np.zeros((len(sample.items), 2))
    for row, item, text in zip(rows, sample.items, sample.normalised.candidates, strict=True):
        ours, theirs = item.tags, sample.lookups["tagger"].entries.get(text)
        if ours and theirs and len(ours) == len(theirs):
            row[:] = sum(one == other for one, other in zip(ours, theirs, strict=True)), len(ours)
    sample.note_count(int((rows[:, 1] == 0).sum()), "Captions with no tags", "`tag_accuracy` leaves them out.")
    return rows


TAG_ACCURACY = Metric(
    "tag_accuracy",
    "Tags",
    "The share of words that the model tags as a tagger does.",
    _tag_statistics,
    lookup="tagger",
    needs="the tags of a VCT model, which only the workflow has",
    statistics="tag_statistics",
    pool=percentage,
    decimals=1,
)
