"""The study's figure: a panel for each aspect, in one row for people's grades and another for models'."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from mimicap.pipeline.report.study.returned import Source
from mimicap.pipeline.report.study.rubrics import MARKS, Rubric, title_of

Rows = Sequence[Mapping[str, Any]]
# From light to dark, so that they read in grey too.
FILLS = {0: "#f3e3d3", 0.5: "#7db8dd", 1: "#004c78"}


def draw_figure(
    rubric: Rubric, aspects: Sequence[str], raters: Mapping[Source, int], shares: Rows, agreement: Rows
) -> Figure:
    """From the rows of shares.csv and agreement.csv. `raters` counts those of each source that gave grades."""
    methods = list(dict.fromkeys(row["method"] for row in shares))
    alphas = {(row["source"], row["aspect"]): row["alpha"] for row in agreement}
    figure = Figure((11, 0.3 + len(raters) * (1.5 + 0.35 * len(methods))), layout="constrained")
    parts = figure.subfigures(len(raters), squeeze=False)[:, 0]
    for part, (source, count) in zip(parts, raters.items(), strict=True):
        part.suptitle(_heading(source, count), fontweight="bold")
        panels = part.subplots(1, len(aspects), sharey=True)
        for axes, aspect in zip(panels, aspects, strict=True):
            rows = [row for row in shares if row["source"] == source and row["aspect"] == aspect]
            places = [methods.index(row["method"]) for row in rows]
            if rubric is MARKS:
                _draw_marks(axes, places, rows)
            else:
                _draw_grades(axes, places, rows)
            alpha = alphas[source, aspect]
            agreed = "" if alpha is None else f"\nagreement {alpha:z.2f}"
            axes.set_title(title_of(aspect) + agreed, fontsize=10)
        panels[0].set_yticks(range(len(methods)), methods)
        panels[0].set_ylim(len(methods) - 0.5, -0.5)
    if rubric is MARKS:
        figure.supxlabel("Whiskers are 95% bootstrap intervals over clips.", fontsize=9)
    else:
        handles = [Patch(facecolor=fill, edgecolor="black", label=f"grade {grade}") for grade, fill in FILLS.items()]
        figure.legend(handles=handles, loc="outside lower center", ncols=3, frameon=False)
    return figure


def _heading(source: Source, count: int) -> str:
    if source == "model":
        return f"Grades by {count} {'model' if count == 1 else 'models'} (model-labelled)"
    return f"Grades by {count} {'person' if count == 1 else 'people'}"


def _draw_grades(axes: Axes, places: Sequence[int], rows: Rows) -> None:
    """The SMCG paper's Figure 4: each method's share of each grade."""
    left = np.zeros(len(rows))
    for grade, fill in FILLS.items():
        widths = np.array([100 * row[f"share_{grade}"] for row in rows])
        bars = axes.barh(places, widths, left=left, color=fill, edgecolor="black", lw=0.5)
        labels = [f"{width:.0f}" if width >= 7 else "" for width in widths]
        axes.bar_label(bars, labels, label_type="center", color="white" if grade == 1 else "black")
        left += widths
    axes.set(xlim=(0, 100), xlabel="% of grades")


def _draw_marks(axes: Axes, places: Sequence[int], rows: Rows) -> None:
    for place, row in zip(places, rows, strict=True):
        share = end = 100 * row["mean"]
        axes.barh(place, share, height=0.7, color=FILLS[0.5])
        if row["mean_low"] is not None:
            end = 100 * row["mean_high"]
            axes.plot([100 * row["mean_low"], end], [place, place], "|-k", lw=1, clip_on=False)
        axes.text(end + 3, place, f"{share:.0f}", va="center")
    # Past 100 is room for the label of a full bar.
    axes.set(xlim=(0, 125), xticks=[0, 50, 100], xlabel="% yes")
    axes.spines["bottom"].set_bounds(0, 100)
    axes.spines[["top", "right"]].set_visible(False)
