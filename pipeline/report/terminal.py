"""A result table as plain text. The Snakefile imports this, so it imports next to nothing."""

import textwrap
from csv import DictReader
from pathlib import Path

from tabulate import tabulate

from mimicap.pipeline.metrics.catalogue import METRICS, SHOWN
from mimicap.pipeline.report.formats import one_line

WIDTH = 110
NAME_WIDTH = 24
Columns = dict[str, list[str]]


def render(csv: Path) -> str:
    """The scores of a table that `report.table` wrote. Columns that do not fit go in a second block."""
    with csv.open(encoding="utf-8", newline="") as stream:
        rows = list(DictReader(stream))
    varying = [key for key in ("dataset", "features") if len({row[key] for row in rows}) > 1]
    names = {key: [_shorten(one_line(row[key])) for row in rows] for key in ["method", *varying]}
    figures = {
        METRICS[name].heading: [_figure(row[name], METRICS[name].decimals) for row in rows]
        for name in SHOWN
        if any(row[name] for row in rows)
    }
    figures["clips"] = [row["clips"] for row in rows]
    blocks: list[Columns] = [{}]
    for heading, cells in figures.items():
        if len(_table(names, blocks[-1] | {heading: cells}).partition("\n")[0]) > WIDTH:
            blocks.append({})
        blocks[-1][heading] = cells
    return "\n\n".join([*(_table(names, block) for block in blocks), "\n".join(_footer(rows))])


def _table(names: Columns, figures: Columns) -> str:
    alignment = ["left"] * len(names) + ["right"] * len(figures)
    return tabulate(names | figures, "keys", "plain", colalign=alignment, disable_numparse=True)


def _footer(rows: list[dict[str, str]]) -> list[str]:
    features = ", ".join(dict.fromkeys(row["features"] for row in rows))
    shares = [float(row["coverage"]) for row in rows]
    coverage = " to ".join(f"{share:.1%}" for share in sorted({min(shares), max(shares)}))
    lines = [f"Features: {features}. Coverage: {coverage} of the split's clips."]
    noted: dict[str, list[str]] = {}
    for row in rows:
        noted.setdefault(row["notes"], []).append(row["method"])
    lines += [f"{', '.join(methods)}: {notes}" for notes, methods in noted.items() if notes]
    return [textwrap.fill(one_line(line), WIDTH, subsequent_indent="  ") for line in lines]


def _figure(cell: str, decimals: int) -> str:
    return f"{float(cell):.{decimals}f}" if cell else "-"


def _shorten(name: str) -> str:
    return name if len(name) <= NAME_WIDTH else f"{name[: NAME_WIDTH - 3]}..."
