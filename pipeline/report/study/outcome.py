"""The stage that turns returned grades into each method's shares, the raters' agreement and a figure.

People's grades and models' are counted apart throughout.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from mimicap.pipeline.core import tables
from mimicap.pipeline.core.atomic import atomic, write_text
from mimicap.pipeline.evaluation.estimates import RESAMPLES, SEED
from mimicap.pipeline.report.formats import as_csv
from mimicap.pipeline.report.html.charts import saved
from mimicap.pipeline.report.study.agreement import krippendorff_alpha
from mimicap.pipeline.report.study.figure import draw_figure
from mimicap.pipeline.report.study.grades import Grade, read_grades
from mimicap.pipeline.report.study.returned import SOURCES
from mimicap.pipeline.report.study.rubrics import MARKS, RUBRICS, Rubric

Row = dict[str, Any]
# The mark that no rater gives: it follows from two that they do.
BOTH = "in_form_and_publishable"
SHARES = [
    *("aspect", "method", "grades", "mean", "share_0", "share_0.5", "share_1"),
    *("mean_low", "mean_high", "clips", "source", "rubric"),
]
AGREEMENT = ["aspect", "raters", "captions_graded_twice", "alpha", "source", "rubric"]


def write_outcome(grades: list[Path], key: Path, shares: Path, agreement: Path, svg: Path, pdf: Path) -> None:
    about, key_rows = tables.STUDY_KEY.about(key), tables.STUDY_KEY.read(key).to_pylist()
    rubric = RUBRICS[about.get("rubric", "paper")]
    given = read_grades(grades, about["study"], {(row["sample"], row["letter"]) for row in key_rows}, rubric)
    aspects = rubric.names
    if rubric is MARKS:
        given, aspects = [*given, *_both(given)], [*aspects, BOTH]

    counted, agreed, raters = [], [], {}
    for source in SOURCES:
        if own := [grade for grade in given if grade.source == source]:
            raters[source] = len({grade.rater for grade in own})
            for aspect in aspects:
                of_aspect = [grade for grade in own if grade.aspect == aspect]
                labels = {"aspect": aspect, "source": source, "rubric": rubric.name}
                counted += [row | labels for row in _shares(of_aspect, key_rows, rubric)]
                agreed.append(_agreement(of_aspect) | labels)
    if len(raters) > 1:
        for aspect in aspects:
            between = _agreement_between_sources([grade for grade in given if grade.aspect == aspect])
            agreed.append(between | {"aspect": aspect, "source": "person against model", "rubric": rubric.name})

    write_text(shares, as_csv(SHARES, counted))
    write_text(agreement, as_csv(AGREEMENT, agreed))
    figure = draw_figure(rubric, aspects, raters, counted, agreed)
    for path, kind in (svg, "svg"), (pdf, "pdf"):
        with atomic(path) as draft:
            draft.write_bytes(saved(figure, kind))


def _both(given: Sequence[Grade]) -> list[Grade]:
    in_form = {(grade.rater, grade.sample, grade.letter): grade.value for grade in given if grade.aspect == "in_form"}
    both = []
    for grade in given:
        caption = (grade.rater, grade.sample, grade.letter)
        if grade.aspect == "publishable" and caption in in_form:
            both.append(grade._replace(aspect=BOTH, value=min(grade.value, in_form[caption])))
    return both


def _shares(given: Sequence[Grade], key_rows: Sequence[Mapping[str, Any]], rubric: Rubric) -> list[Row]:
    """A row for each method that has grades. Methods that wrote the same caption share its grades."""
    values_of = _by_caption(given)
    by_method: dict[str, dict[str, list[float]]] = {row["method"]: defaultdict(list) for row in key_rows}
    for row in key_rows:
        for value in values_of.get((row["sample"], row["letter"]), []):
            by_method[row["method"]][row["clip_id"]].append(value)
    rows = []
    for method, by_clip in by_method.items():
        if values := [value for of_clip in by_clip.values() for value in of_clip]:
            low, high = _interval(by_clip.values())
            rows.append(
                {"method": method, "grades": len(values), "clips": len(by_clip)}
                | {"mean": float(np.mean(values)), "mean_low": low, "mean_high": high}
                | {f"share_{value}": values.count(value) / len(values) for value in rubric.scale.values()}
            )
    return rows


def _interval(clips: Collection[Sequence[float]]) -> tuple[float, float] | tuple[None, None]:
    """The mean's 95% bootstrap interval. It draws whole clips, since one clip's grades rise and fall together."""
    if len(clips) < 2:
        return None, None
    sums, counts = np.array([sum(values) for values in clips]), np.array([len(values) for values in clips])
    draws = np.random.default_rng(SEED).integers(len(clips), size=(RESAMPLES, len(clips)))
    low, high = np.percentile(sums[draws].sum(axis=1) / counts[draws].sum(axis=1), [2.5, 97.5])
    return float(low), float(high)


def _agreement(given: Sequence[Grade]) -> Row:
    return _agreement_row(given, list(_by_caption(given).values()))


def _agreement_between_sources(given: Sequence[Grade]) -> Row:
    """The people's mean grade of a caption and the models' stand for two raters."""
    people = _by_caption([grade for grade in given if grade.source == "person"])
    models = _by_caption([grade for grade in given if grade.source == "model"])
    pairs = [[float(np.mean(people[each])), float(np.mean(models[each]))] for each in people if each in models]
    return _agreement_row(given, pairs)


def _agreement_row(given: Sequence[Grade], units: Sequence[Sequence[float]]) -> Row:
    return {
        "raters": len({grade.rater for grade in given}),
        "captions_graded_twice": sum(len(values) > 1 for values in units),
        "alpha": krippendorff_alpha(units),
    }


def _by_caption(given: Sequence[Grade]) -> dict[tuple[int, str], list[float]]:
    values = defaultdict(list)
    for grade in given:
        values[grade.sample, grade.letter].append(grade.value)
    return values
