"""The authors' own rows of the two papers' tables. `papers.csv` has a line a run, with figures as printed."""

import csv
from pathlib import Path
from typing import NamedTuple

from mimicap.pipeline.metrics.catalogue import METRICS


class PaperDataset(NamedTuple):
    label: str
    test_clips: int


PRESET = "paper"
DATASETS = {
    "msrvtt": PaperDataset("MSR-VTT", 2990),
    "msvd": PaperDataset("MSVD", 670),
    "activitynet": PaperDataset("ActivityNet Captions", 17505),
}
CITATIONS = {"smcg": "Yuan et al. 2020", "vct": "Hou et al. 2019"}
_DIVERSITY_TABLE = "smcg-3"


class PaperRow(NamedTuple):
    dataset: str
    method: str
    features: str
    # What the paper calls the method.
    label: str
    tables: list[str]
    # By metric. Text, so that each keeps the digits that were printed.
    figures: dict[str, str]

    @property
    def citation(self) -> str:
        return CITATIONS[self.tables[0].partition("-")[0]]


def _paper_row(row: dict[str, str]) -> PaperRow:
    figures = {name: row[name] for name in METRICS if row.get(name)}
    return PaperRow(row["dataset"], row["method"], row["features"], row["label"], row["tables"].split(), figures)


def _as_printed_in(table: str, row: PaperRow) -> PaperRow:
    names = [name for name in row.figures if METRICS[name].of_whole_clip == (table == _DIVERSITY_TABLE)]
    return row._replace(figures={name: row.figures[name] for name in names})


_LINES = Path(__file__).with_name("papers.csv").read_text(encoding="utf-8").splitlines()
PAPER_ROWS = [_paper_row(row) for row in csv.DictReader(_LINES)]
PAPER_TABLES: dict[str, list[PaperRow]] = {
    table: [_as_printed_in(table, row) for row in PAPER_ROWS if table in row.tables]
    for table in sorted({table for row in PAPER_ROWS for table in row.tables})
}


def nearest_row(dataset: str, method: str, features: str) -> PaperRow | None:
    """The papers' run of a method with these features, or else the one with its headline features."""
    rows = [row for row in PAPER_ROWS if (row.dataset, row.method) == (dataset, method)]
    return next((row for row in rows if row.features == features), rows[-1] if rows else None)
