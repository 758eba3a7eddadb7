"""From a per-item table to scores, 95% intervals and paired tests.

The bootstrap draws clips, not items: a clip's predictions share a video and references, so they rise and
fall together, and drawing them one by one would give intervals that are far too narrow.
"""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from mimicap.pipeline.metrics.catalogue import METRICS

RESAMPLES = 2000
# Fixed, so that the same items give the same intervals, and two methods meet the same draws.
SEED = 0


class Estimate(NamedTuple):
    value: float
    # None where a single clip leaves nothing to resample.
    low: float | None
    high: float | None
    # The standard deviation over runs, and None for one run.
    spread: float | None


class Difference(NamedTuple):
    difference: float
    low: float
    high: float
    p: float
    clips: int


class Runs:
    """One method's per-item tables, one a seed. Its score is the mean of theirs."""

    def __init__(self, tables: Sequence[pa.Table]) -> None:
        self.tables = tables
        self._scores: dict[frozenset[str], dict[str, np.ndarray]] = {}
        self.clips = frozenset.intersection(*(frozenset(table["clip_id"].to_pylist()) for table in tables))

    def estimates(self) -> dict[str, Estimate]:
        """Each metric that all the runs have."""
        estimates = {}
        for name, scores in self.scores(self.clips).items():
            mean = scores.mean(axis=0)
            low, high = _interval(mean[1:]) if len(self.clips) > 1 else (None, None)
            spread = float(scores[:, 0].std(ddof=1)) if len(scores) > 1 else None
            estimates[name] = Estimate(float(mean[0]), low, high, spread)
        return estimates

    def minus(self, other: "Runs") -> dict[str, Difference]:
        """A two-sided paired bootstrap test of each metric, on the clips that both methods have."""
        clips = self.clips & other.clips
        if len(clips) < 2:
            return {}
        ours, theirs = self.scores(clips), other.scores(clips)
        differences = {}
        for name in (name for name in ours if name in theirs):
            gaps = ours[name].mean(axis=0) - theirs[name].mean(axis=0)
            gap, draws = float(gaps[0]), gaps[1:][~np.isnan(gaps[1:])]
            # Centred on zero, the draws stand for two methods that do not differ.
            p = (1 + int((abs(draws - gap) >= abs(gap) - 1e-12).sum())) / (1 + len(draws))
            differences[name] = Difference(gap, *_interval(draws), p, len(clips))
        return differences

    def scores(self, clips: frozenset[str]) -> dict[str, np.ndarray]:
        """For each metric, a row a run: its score on `clips`, then on each resample of them."""
        if clips not in self._scores:
            runs = [_resample(_clip_sums(table, sorted(clips)), len(clips)) for table in self.tables]
            shared = [name for name in METRICS if all(name in run for run in runs)]
            self._scores[clips] = {name: np.stack([run[name] for run in runs]) for name in shared}
        return self._scores[clips]


def flatten(
    estimates: dict[str, Estimate], names: Collection[str], parts: Sequence[str]
) -> tuple[dict[str, float | None], dict[str, float | None]]:
    """Columns for the metrics in `names`: their scores, and their `parts` as `cider_low` and so on."""
    scores = {name: estimates[name].value if name in estimates else None for name in names}
    margins = {f"{name}_{part}": getattr(estimates.get(name), part, None) for name in names for part in parts}
    return scores, margins


def _interval(draws: np.ndarray) -> tuple[float, float]:
    low, high = np.nanpercentile(draws, [2.5, 97.5])
    return float(low), float(high)


def _clip_sums(table: pa.Table, clips: list[str]) -> dict[str, np.ndarray]:
    """For each metric that has values on `clips`, a row of summed statistics a clip."""
    number = {clip: row for row, clip in enumerate(clips)}
    clip_of = np.array([number.get(clip, -1) for clip in table["clip_id"].to_pylist()])
    sums = {}
    for name, metric in METRICS.items():
        if name not in table.column_names:  # the table is older than the metric
            continue
        kept = (clip_of >= 0) & table[name].is_valid().to_numpy()
        if not kept.any():
            continue
        column = table[metric.statistics or name].filter(kept).combine_chunks()
        if metric.statistics:
            statistics = column.flatten().to_numpy().reshape(len(column), -1).T
        else:
            statistics = [column.to_numpy(), np.ones(len(column))]
        sums[name] = np.column_stack([np.bincount(clip_of[kept], part, len(clips)) for part in statistics])
    return sums


def _resample(sums: dict[str, np.ndarray], clips: int) -> dict[str, np.ndarray]:
    random = np.random.default_rng(SEED)
    totals = {name: [part.sum(axis=0, keepdims=True)] for name, part in sums.items()}
    for _ in range(RESAMPLES // 100):  # in blocks, to bound memory on a large test set
        draws = random.integers(clips, size=(100, clips))
        weights = np.array([np.bincount(draw, minlength=clips) for draw in draws], float)
        for name, part in sums.items():
            totals[name].append(weights @ part)
    return {name: METRICS[name].pool(np.concatenate(blocks)) for name, blocks in totals.items()}
