"""Charts. A series differs from the others in its marker and dashes as well as its colour."""

import io
import itertools
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from mimicap.pipeline.evaluation.estimates import Estimate

# Okabe and Ito's palette, less its yellow.
COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000"]
MARKERS, DASHES = "osD^vP*X", ["-", "--", ":", "-."]
Style = dict[str, Any]


def styles() -> Iterator[Style]:
    for colour, marker, dashes in zip(*map(itertools.cycle, (COLOURS, MARKERS, DASHES)), strict=True):
        yield {"color": colour, "marker": marker, "linestyle": dashes}


def curves(series: Mapping[str, Sequence[Mapping[int, float]]], style: Mapping[str, Style], name: str) -> Figure:
    """A line of a value by epoch, for each seed of each method."""
    figure, axes = _chart("Epoch", name, len(series))
    for method, seeds in series.items():
        for at, values in enumerate(seeds):
            label = None if at else method
            axes.plot(
                list(values), list(values.values()), label=label, markevery=max(len(values) // 8, 1), **style[method]
            )
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    return _with_legend(figure)


def trade_off(points: Mapping[str, tuple[Estimate, Estimate]], style: Mapping[str, Style]) -> Figure:
    """Each method's TED and CIDEr, with their intervals."""
    figure, axes = _chart("TED (lower follows the exemplar)", "CIDEr (higher fits the video)", len(points))
    for method, (ted, cider) in points.items():
        look: Style = style[method] | {"linestyle": "", "markersize": 7}
        axes.errorbar(ted.value, cider.value, _arms(cider), _arms(ted), label=method, **look)
    return _with_legend(figure)


def saved(figure: Figure, kind: str) -> bytes:
    """The same figure gives the same bytes."""
    stream = io.BytesIO()
    with matplotlib.rc_context({"svg.hashsalt": "mimicap"}):
        figure.savefig(stream, format=kind, metadata={"Date" if kind == "svg" else "CreationDate": None})
    return stream.getvalue()


def _chart(across: str, up: str, series: int) -> tuple[Figure, Axes]:
    figure = Figure((4, 3 + 0.1 * series), layout="constrained")
    axes = figure.add_subplot(xlabel=across, ylabel=up)
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.25)
    return figure, axes


def _with_legend(figure: Figure) -> Figure:
    figure.legend(loc="outside lower center", ncols=2, frameon=False, fontsize=9, handlelength=3)
    return figure


def _arms(estimate: Estimate) -> list[list[float]] | None:
    if estimate.low is None or estimate.high is None:
        return None
    return [[max(estimate.value - estimate.low, 0)], [max(estimate.high - estimate.value, 0)]]
