"""Every score that we report. The per-item table and the result tables take their columns from here.

To add a score that is a mean over items, list it here and put its per-item values in `scoring.score_items`.
"""

from typing import NamedTuple


class Metric(NamedTuple):
    heading: str
    decimals: int = 2
    lower_is_better: bool = False
    # The per-item column that is summed to give the score. None for a plain mean of the metric's own column.
    statistics: str | None = None


METRICS = {
    "ted": Metric("TED", lower_is_better=True),
    "ted_no_s": Metric("TED no S", lower_is_better=True),
    "tree_match": Metric("Same tree", decimals=1),
    "cos": Metric("COS"),
    "bleu1": Metric("B@1", statistics="bleu_statistics"),
    "bleu2": Metric("B@2", statistics="bleu_statistics"),
    "bleu3": Metric("B@3", statistics="bleu_statistics"),
    "bleu4": Metric("B@4", statistics="bleu_statistics"),
    "meteor": Metric("METEOR", statistics="meteor_statistics"),
    "rouge_l": Metric("ROUGE-L"),
    "cider": Metric("CIDEr"),
    "fluency": Metric("Perplexity", decimals=0, lower_is_better=True, statistics="fluency_statistics"),
    "lsa": Metric("LSA", decimals=3),
    "self_cider": Metric("Self-CIDEr", decimals=3),
    "tag_accuracy": Metric("Tags", decimals=1, statistics="tag_statistics"),
}
# What a table for reading has room for. The CSV has every metric.
SHOWN = [name for name in METRICS if name not in ("bleu1", "bleu2", "bleu3")]
