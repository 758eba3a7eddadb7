"""Charts. A series differs from the others in its marker and dashes as well as its colour."""

import io
import itertools
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import Bbox

from mimicap.pipeline.evaluation.estimates import Estimate
from mimicap.pipeline.report.html.labels import Label, place_labels

# Okabe and Ito's palette, less its yellow.
COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000"]
MARKERS, DASHES = "osD^vP*X", ["-", "--", ":", "-."]
Style = dict[str, Any]


def styles() -> Iterator[Style]:
    for colour, marker, dashes in zip(*map(itertools.cycle, (COLOURS, MARKERS, DASHES)), strict=True):
        yield {"color": colour, "marker": marker, "linestyle": dashes}


def curves(series: Mapping[str, Sequence[Mapping[int, float]]], style: Mapping[str, Style], name: str) -> Figure:
    """A line of a value by epoch, for each seed of each method."""
    figure, axes = _chart("Epoch", name, (4, 3 + 0.1 * len(series)))
    for method, seeds in series.items():
        for at, values in enumerate(seeds):
            label = None if at else method
            axes.plot(
                list(values), list(values.values()), label=label, markevery=max(len(values) // 8, 1), **style[method]
            )
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    figure.legend(loc="outside lower center", ncols=2, frameon=False, fontsize=9, handlelength=3)
    return figure


def trade_off(
    points: Mapping[str, tuple[Estimate | None, Estimate]],
    style: Mapping[str, Style],
    size: tuple[float, float] = (4, 3.5),
) -> Figure:
    """Each method's TED and CIDEr, with their intervals. One that has no TED is a level line in a band."""
    figure, axes = _chart("TED (lower follows the exemplar)", "CIDEr (higher fits the video)", size)
    for method, (ted, cider) in points.items():
        colour = style[method]["color"]
        if ted:
            look: Style = style[method] | {"linestyle": "", "markersize": 6, "fillstyle": "none", "elinewidth": 1}
            axes.errorbar(ted.value, cider.value, _arms(cider), _arms(ted), **look)
        else:
            axes.axhline(cider.value, color=colour, linestyle="--", linewidth=1)
            axes.axhspan(*_span(cider), color=colour, alpha=0.1, linewidth=0)
    axes.margins(0.1)
    figure.draw_without_rendering()
    figure.set_layout_engine("none")

    labels, strokes, (left, right) = [], [], axes.get_xlim()
    for method, (ted, cider) in points.items():
        colour, level = style[method]["color"], cider.value
        if ted:
            labels.append(Label(method, colour, [(ted.value, level)]))
            strokes += [Bbox([(x, level) for x in _span(ted)]), Bbox([(ted.value, y) for y in _span(cider)])]
        else:
            along = [(left + (right - left) * tenth / 10, level) for tenth in range(1, 10)]
            labels.append(Label(f"{method} (no TED)", colour, along))
            strokes.append(Bbox([(left, level), (right, level)]))
    place_labels(axes, labels, strokes)
    return figure


def saved(figure: Figure, kind: str) -> bytes:
    """The same figure gives the same bytes."""
    stream = io.BytesIO()
    with matplotlib.rc_context({"svg.hashsalt": "mimicap"}):
        figure.savefig(stream, format=kind, metadata={"Date" if kind == "svg" else "CreationDate": None})
    return stream.getvalue()


def _chart(across: str, up: str, size: tuple[float, float]) -> tuple[Figure, Axes]:
    # On its own white, so that it reads on a dark page too.
    figure = Figure(size, layout="constrained", facecolor="white")
    axes = figure.add_subplot(xlabel=across, ylabel=up)
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.25)
    return figure, axes


def _span(estimate: Estimate) -> tuple[float, float]:
    if estimate.low is None or estimate.high is None:
        return estimate.value, estimate.value
    return estimate.low, estimate.high


def _arms(estimate: Estimate) -> list[list[float]]:
    low, high = _span(estimate)
    return [[max(estimate.value - low, 0)], [max(high - estimate.value, 0)]]
