import itertools
import runpy
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

from mimicap import MimicapError
from mimicap.pipeline.evaluation.estimates import Estimate
from mimicap.pipeline.report.html import charts
from mimicap.pipeline.report.table import write_tables

plot = runpy.run_path(Path(__file__).parents[2] / "scripts/plot_table.py")["plot"]


def crowded(seed):
    """Eleven methods. Three nearly coincide, and two have no TED."""
    random = np.random.default_rng(seed)
    places = {name: random.normal((4, 9), (0.15, 0.4)) for name in ("concat", "smcg", "smcg-all-rec")}
    places |= {"exemplar": (0, 0.3), "caption": (16, 38), "scaffold": (2.5, 12), "vlm": (15.5, 42), "recast": (12, 28)}
    places |= {"vlm-prompted": (14.5, 37), "vct": (None, random.uniform(36, 46)), "lstm": (None, 44.6)}
    return {
        name: (None if x is None else Estimate(x, x - 0.1, x + 0.1, None), Estimate(y, 0.93 * y, 1.07 * y, None))
        for name, (x, y) in places.items()
    }


@pytest.mark.parametrize(("seed", "size"), [(0, (7, 4.4)), (1, (7, 4.4)), (2, (4, 3.5))])
def test_no_label_covers_another_or_a_point(seed, size):
    points = crowded(seed)
    figure = charts.trade_off(points, dict(zip(points, charts.styles(), strict=False)), size)
    figure.draw_without_rendering()
    [axes] = figure.axes
    boxes = {text.get_text().removesuffix(" (no TED)"): text.get_window_extent() for text in axes.texts}
    assert boxes.keys() == points.keys()
    assert not any(one.overlaps(other) for one, other in itertools.combinations(boxes.values(), 2))
    centres = axes.transData.transform([(ted.value, cider.value) for ted, cider in points.values() if ted])
    for box in boxes.values():
        assert not box.padded(2).count_contains(centres) and axes.bbox.count_contains(box.corners()) == 4
    levels = [line.get_ydata()[0] for line in axes.lines if line.get_linestyle() == "--"]
    assert levels == [points["vct"][1].value, 44.6]


def test_a_table_becomes_a_small_svg(scores, outputs, tmp_path):
    def table(*runs):
        write_tables(list(runs), "d", "D", **outputs, comparisons=tmp_path / "c.csv", ranking=tmp_path / "r.csv")
        return outputs["csv"]

    runs = scores("a", "x", ted=2, cider=9), scores("a", "y", ted=3, cider=12), scores("$b\x1b$", cider=30)
    plot(table(*runs), svg := tmp_path / "plot.svg")
    assert ElementTree.parse(svg).getroot().tag.endswith("svg") and svg.stat().st_size < 60_000
    for label in "a (x)", "a (y)", r"$b\x1b$ (no TED)":
        assert f"<!-- {label} -->" in svg.read_text()
    with pytest.raises(MimicapError, match="no row has"):
        plot(table(runs[2]), svg)
