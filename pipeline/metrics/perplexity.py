"""Perplexity, from what a language model made of each caption."""

import numpy as np

from mimicap.pipeline.metrics.metric import Metric, Sample, ratio


def _surprisals(sample: Sample) -> np.ndarray:
    """A row an item: nats and tokens, or zeros if the model did not read it."""
    read = sample.lookups["lm"].entries
    return np.array([read.get((item.clip_id, item.number), (0, 0)) for item in sample.items], float)


FLUENCY = Metric(
    "fluency",
    "Perplexity",
    "How surprised a language model is by the captions.",
    _surprisals,
    lookup="lm",
    needs="a language model, which only the workflow runs",
    statistics="fluency_statistics",
    pool=lambda statistics: np.exp(ratio(statistics)),
    decimals=0,
    lower_is_better=True,
)
