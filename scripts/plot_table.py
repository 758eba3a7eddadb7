"""Draw TED against CIDEr from a result table: `python scripts/plot_table.py results/tables/msrvtt.csv plot.svg`."""

import argparse
import csv
import sys
from pathlib import Path

from mimicap import MimicapError
from mimicap.pipeline.core.atomic import write_text
from mimicap.pipeline.core.printable import printable
from mimicap.pipeline.evaluation.estimates import Estimate
from mimicap.pipeline.report.html import charts


def estimate(row: dict[str, str], metric: str) -> Estimate | None:
    value, low, high = (
        float(row[name]) if row.get(name) else None for name in (metric, f"{metric}_low", f"{metric}_high")
    )
    return None if value is None else Estimate(value, low, high, None)


def plot(table: Path, svg: Path) -> None:
    with table.open(encoding="utf-8-sig", newline="") as stream:
        rows = [row for row in csv.DictReader(stream) if row.get("method")]
    methods = [row["method"] for row in rows]
    points = {}
    for method, row in zip(methods, rows, strict=True):
        if cider := estimate(row, "cider"):
            name = method if methods.count(method) == 1 else f"{method} ({row.get('features')})"
            points[printable(name)] = estimate(row, "ted"), cider
    if not any(ted for ted, _ in points.values()):
        raise MimicapError("no row has a `method`, a `ted` and a `cider`. Give a CSV from results/tables/.")
    figure = charts.trade_off(points, dict(zip(points, charts.styles(), strict=False)), size=(7, 4.4))
    write_text(svg, charts.saved(figure, "svg").decode())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", type=Path)
    parser.add_argument("svg", type=Path)
    given = parser.parse_args()
    if given.svg.suffix != ".svg":
        parser.error("the plot's name must end in .svg")
    try:
        plot(given.table, given.svg)
    except (MimicapError, OSError, ValueError) as error:
        sys.exit(f"error: cannot plot {given.table}: {error}")
