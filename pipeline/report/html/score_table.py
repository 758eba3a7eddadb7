"""A report's table of scores, with the best of each column marked, and the paired tests behind the marks."""

from collections.abc import Collection, Mapping, Sequence
from itertools import combinations
from typing import Any

from mimicap.pipeline.core.paths import NO_FEATURES
from mimicap.pipeline.evaluation.estimates import Difference, Estimate
from mimicap.pipeline.metrics.catalogue import METRICS, SHOWN
from mimicap.pipeline.report.papers import nearest_row
from mimicap.pipeline.report.results import Result

SIGNIFICANT = 0.05
# One score of form and one of meaning, so that a narrow screen opens on both.
FIRST = ["ted", "cider"]
# By the places of two rows, the earlier first: the earlier's score minus the later's, for each metric.
Tests = Mapping[tuple[int, int], Mapping[str, Difference]]


def score_table(named: Mapping[str, Result], unranked: Collection[str]) -> dict[str, Any]:
    """The methods in `unranked` are shown and tested, but are never the best."""
    results = list(named.values())
    metrics = [name for name in dict.fromkeys([*FIRST, *SHOWN]) if any(name in ours.estimates for ours in results)]
    tests = {(a, b): results[a].runs.minus(results[b].runs) for a, b in combinations(range(len(results)), 2)}
    ranked = {at: ours for at, ours in enumerate(results) if ours.method not in unranked}
    marks = {name: _marks(name, ranked, tests) for name in metrics}
    facts = [_facts(ours) for ours in results]
    shared = [fact for fact in facts[0] if all(fact in others for others in facts)]
    papers = [nearest_row(ours.dataset, ours.method, ours.features) for ours in results]

    rows = []
    for at, (ours, theirs) in enumerate(zip(results, papers, strict=True)):
        own = [fact for fact in facts[at] if fact not in shared] + ["not ranked"] * (at not in ranked)
        cells = [_cell(name, ours.estimates.get(name)) | {"mark": marks[name].get(at)} for name in metrics]
        rows.append({"name": ours.method, "facts": own, "cells": cells, "kind": "ours" if at in ranked else "unranked"})
        if theirs and theirs not in papers[at + 1 :]:
            cells = [{"value": theirs.figures.get(name, ""), "margins": [], "mark": None} for name in metrics]
            printed = [theirs.citation, f"{theirs.features} features"]
            rows.append({"name": theirs.label, "facts": printed, "cells": cells, "kind": "theirs"})
    return {
        "metrics": [METRICS[name] for name in metrics],
        "rows": rows,
        "facts": shared,
        "level": SIGNIFICANT,
        "tests": {"methods": list(named), "ranked": list(ranked), "metrics": _tests_for_page(metrics, marks, tests)},
    }


def _marks(metric: str, ranked: Mapping[int, Result], tests: Tests) -> dict[int, str]:
    """By a row's place: `best`, or `close` unless its paired test finds it worse. A lone value has no mark."""
    sign = -1 if METRICS[metric].lower_is_better else 1
    merits = {at: sign * ours.estimates[metric].value for at, ours in ranked.items() if metric in ours.estimates}
    if len(merits) < 2:
        return {}
    best, marks = max(merits, key=merits.__getitem__), {}
    for at, merit in merits.items():
        test = tests.get((min(at, best), max(at, best)), {}).get(metric)
        if merit == merits[best]:
            marks[at] = "best"
        # On the clips that they share, a row may even beat the one with the best score.
        elif not test or test.p >= SIGNIFICANT or sign * test.difference * (1 if at < best else -1) > 0:
            marks[at] = "close"
    return marks


def _facts(ours: Result) -> list[str]:
    features = [f"{ours.features} features"] if ours.features != NO_FEATURES else []
    seeds = [f"{ours.seeds} seeds"] if ours.seeds > 1 else []
    clips = f"all {ours.clips:,}" if ours.clips == ours.split_clips else f"{ours.clips:,} of {ours.split_clips:,}"
    return [f"{clips} clips", *features, *seeds]


def _cell(metric: str, estimate: Estimate | None) -> dict[str, Any]:
    if estimate is None:
        return {"value": "", "margins": []}
    value, low, high, spread = (None if part is None else f"{part:z.{METRICS[metric].decimals}f}" for part in estimate)
    return {"value": value, "margins": [f"[{low}, {high}]"] * bool(low) + [f"± {spread}"] * bool(spread)}


def _tests_for_page(metrics: Sequence[str], marks: Mapping[str, Mapping[int, str]], tests: Tests) -> list[Any]:
    """A test is [row, later row, difference, low, high, p, clips, whether it is significant]."""
    found = []
    for metric in (METRICS[name] for name in metrics):
        pairs = [
            [*rows, *(round(part, 4) for part in test), test.p < SIGNIFICANT]
            for rows, by_metric in tests.items()
            if (test := by_metric.get(metric.name))
        ]
        if pairs:
            best = next((at for at, mark in marks[metric.name].items() if mark == "best"), pairs[0][1])
            about = {"heading": metric.heading, "decimals": metric.decimals, "lowerIsBetter": metric.lower_is_better}
            found.append(about | {"best": best, "pairs": pairs})
    return found
