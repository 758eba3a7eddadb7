"""The stage that turns returned grades into the paper's Figure 4, its figures, and the raters' agreement."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from mimicap.pipeline.core import tables
from mimicap.pipeline.core.atomic import atomic, write_text
from mimicap.pipeline.report.formats import as_csv
from mimicap.pipeline.report.html.charts import saved
from mimicap.pipeline.report.study.agreement import krippendorff_alpha
from mimicap.pipeline.report.study.grades import ASPECTS, SCALE, Grade, read_grades

# From light to dark, so that they read in grey too.
FILLS = {0: "#f3e3d3", 0.5: "#7db8dd", 1: "#004c78"}


def write_outcome(grades: list[Path], key: Path, shares: Path, agreement: Path, svg: Path, pdf: Path) -> None:
    methods_of = defaultdict(list)
    for row in (rows := tables.STUDY_KEY.read(key).to_pylist()):
        methods_of[row["sample"], row["letter"]].append(row["method"])
    given = read_grades(grades, tables.STUDY_KEY.about(key)["study"], methods_of)
    values: dict[tuple[str, str], list[float]] = {(aspect, row["method"]): [] for aspect in ASPECTS for row in rows}
    for grade in given:
        for method in methods_of[grade.sample, grade.letter]:
            values[grade.aspect, method].append(grade.value)
    counted = [
        {"aspect": aspect, "method": method, "grades": len(own), "mean": float(np.mean(own))}
        | {f"share_{grade}": own.count(grade) / len(own) for grade in SCALE}
        for (aspect, method), own in values.items()
        if own
    ]
    agreed = [_agreement(aspect, given) for aspect in ASPECTS]
    write_text(shares, as_csv(list(counted[0]), counted))
    write_text(agreement, as_csv(list(agreed[0]), agreed))
    figure = _figure(counted, agreed)
    for path, kind in (svg, "svg"), (pdf, "pdf"):
        with atomic(path) as draft:
            draft.write_bytes(saved(figure, kind))


def _agreement(aspect: str, given: Sequence[Grade]) -> dict[str, Any]:
    units = defaultdict(list)
    for grade in (own := [grade for grade in given if grade.aspect == aspect]):
        units[grade.sample, grade.letter].append(grade.value)
    return {
        "aspect": aspect,
        "raters": len({grade.rater for grade in own}),
        "captions_graded_twice": sum(len(values) > 1 for values in units.values()),
        "alpha": krippendorff_alpha(units.values()),
    }


def _figure(counted: Sequence[Mapping[str, Any]], agreed: Sequence[Mapping[str, Any]]) -> Figure:
    figure = Figure((10, 1.6 + 0.15 * len(counted)), layout="constrained")
    panels = figure.subplots(1, len(ASPECTS), sharey=True)
    for axes, agreement in zip(panels, agreed, strict=True):
        rows = [row for row in counted if row["aspect"] == agreement["aspect"]]
        left = np.zeros(len(rows))
        for grade, fill in FILLS.items():
            widths = np.array([100 * row[f"share_{grade}"] for row in rows])
            bars = axes.barh([row["method"] for row in rows], widths, left=left, color=fill, edgecolor="black", lw=0.5)
            labels = [f"{width:.0f}" if width >= 7 else "" for width in widths]
            axes.bar_label(bars, labels, label_type="center", color="white" if grade == 1 else "black")
            left += widths
        alpha = "unknown" if agreement["alpha"] is None else f"{agreement['alpha']:.2f}"
        axes.set(title=f"{agreement['aspect'].title()} (agreement {alpha})", xlim=(0, 100), xlabel="% of grades")
    panels[0].invert_yaxis()
    handles = [Patch(facecolor=fill, edgecolor="black", label=f"grade {grade}") for grade, fill in FILLS.items()]
    figure.legend(handles=handles, loc="outside lower center", ncols=3, frameon=False)
    return figure
