"""Does a method know which exemplars suit a clip? Its top-ranked ones, against all that the clip had."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from mimicap.pipeline.evaluation.estimates import Difference, Runs
from mimicap.pipeline.metrics.catalogue import METRICS
from mimicap.pipeline.report.formats import as_csv
from mimicap.pipeline.report.results import Result

TOPS = (1, 5)
COLUMNS = ("method", "features", "top", "metric", "of_top", "of_all", *Difference._fields)


def ranking_csv(results: Sequence[Result]) -> str:
    ranked = [ours for ours in results if all(_is_ranked(items) for items in ours.runs.tables)]
    return as_csv(COLUMNS, [row for ours in ranked for top in TOPS for row in _rows(ours, top)])


def best_suited(items: pa.Table, top: int) -> pa.Table:
    """Each clip's `top` items of highest `suitability`."""
    items = items.sort_by([("clip_id", "ascending"), ("suitability", "descending")])
    _, firsts, clip = np.unique(items["clip_id"].to_pylist(), return_index=True, return_inverse=True)
    return items.filter(np.arange(len(items)) - firsts[clip] < top)


def _is_ranked(items: pa.Table) -> bool:
    return "suitability" in items.column_names and not items["suitability"].null_count


def _rows(ours: Result, top: int) -> list[dict[str, Any]]:
    best = Runs([best_suited(items, top) for items in ours.runs.tables])
    estimates = best.estimates()
    return [
        {"method": ours.method, "features": ours.features, "top": top, "metric": metric, **test._asdict()}
        | {"of_top": estimates[metric].value, "of_all": ours.estimates[metric].value}
        for metric, test in best.minus(ours.runs).items()
        if not METRICS[metric].of_whole_clip
    ]
