"""A result table as plain text. The Snakefile imports this, so it imports next to nothing."""

import textwrap
from csv import DictReader
from pathlib import Path

from mimicap.pipeline.metrics.catalogue import METRICS, SHOWN

WIDTH = 110
GAP = "  "
NAME_WIDTH = 24


def render(csv: Path) -> str:
    """The scores of a table that `report.table` wrote. Columns that do not fit go in a second block."""
    with csv.open(encoding="utf-8", newline="") as stream:
        rows = list(DictReader(stream))
    varying = [key for key in ("dataset", "features") if len({row[key] for row in rows}) > 1]
    names = [_pad([key, *(_shorten(row[key]) for row in rows)], "<") for key in ["method", *varying]]
    figures = [
        [METRICS[name].heading, *(_figure(row[name], METRICS[name].decimals) for row in rows)]
        for name in SHOWN
        if any(row[name] for row in rows)
    ]
    figures.append(["clips", *(row["clips"] for row in rows)])
    blocks = [list(names)]
    for column in (_pad(column, ">") for column in figures):
        if len(GAP.join(cells[0] for cells in [*blocks[-1], column])) > WIDTH:
            blocks.append(list(names))
        blocks[-1].append(column)
    parts = ["\n".join(map(GAP.join, zip(*block, strict=True))) for block in blocks]
    return "\n\n".join([*parts, "\n".join(_footer(rows))])


def _footer(rows: list[dict[str, str]]) -> list[str]:
    features = ", ".join(dict.fromkeys(row["features"] for row in rows))
    coverage = min(float(row["coverage"]) for row in rows)
    lines = [f"Features: {features}. Coverage: {coverage:.1%} of the split's clips."]
    noted: dict[str, list[str]] = {}
    for row in rows:
        noted.setdefault(row["notes"], []).append(row["method"])
    lines += [f"{', '.join(methods)}: {notes}" for notes, methods in noted.items() if notes]
    return [textwrap.fill(line, WIDTH, subsequent_indent=GAP) for line in lines]


def _figure(cell: str, decimals: int) -> str:
    return f"{float(cell):.{decimals}f}" if cell else "-"


def _shorten(name: str) -> str:
    return name if len(name) <= NAME_WIDTH else f"{name[: NAME_WIDTH - 3]}..."


def _pad(cells: list[str], side: str) -> list[str]:
    return [f"{cell:{side}{max(map(len, cells))}}" for cell in cells]
