"""The workflow's last stages: a dataset's result table, and each table of the papers."""

from collections.abc import Sequence
from itertools import combinations
from pathlib import Path

from mimicap.pipeline.core.atomic import write_text
from mimicap.pipeline.core.errors import MimicapError
from mimicap.pipeline.evaluation.estimates import Difference
from mimicap.pipeline.report.formats import Sheet, as_csv, as_latex, as_markdown
from mimicap.pipeline.report.papers import DATASETS, PAPER_TABLES
from mimicap.pipeline.report.ranking import ranking_csv
from mimicap.pipeline.report.results import Result, gather
from mimicap.pipeline.report.sheets import dataset_sheet, lay_out

COMPARISON_COLUMNS = ("method", "features", "other_method", "other_features", "metric", *Difference._fields)


def write_tables(
    scores: list[Path],
    dataset: str,
    label: str,
    csv: Path,
    markdown: Path,
    latex: Path,
    comparisons: Path,
    ranking: Path,
    imported: Sequence[str] = (),
) -> None:
    """A row for each method and feature set. `label` is what to call the data, such as `MSR-VTT`.

    `imported` names the methods whose captions were made elsewhere.
    """
    results = gather(scores, [dataset] * len(scores))
    write_text(comparisons, _comparisons(results))
    write_text(ranking, ranking_csv(results))
    _write([ours.columns() for ours in results], dataset_sheet(label, results, imported), csv, markdown, latex)


def write_paper_table(
    name: str, scores: list[Path], datasets: list[str], csv: Path, markdown: Path, latex: Path
) -> None:
    """Our run of each row of `PAPER_TABLES[name]`. `scores[i]` is a run on `datasets[i]`."""
    results, pairs = gather(scores, datasets), []
    for theirs in PAPER_TABLES[name]:
        runs = [ours for ours in results if (ours.dataset, ours.method) == (theirs.dataset, theirs.method)]
        # A preset may stand other features in for the paper's. The table then warns of it.
        runs = [ours for ours in runs if ours.features == theirs.features] or runs
        if not runs:
            raise MimicapError(f"{csv}: no scores were given for `{theirs.method}` on {theirs.dataset}. Add them.")
        pairs.append((runs[0], theirs))
    rows = [
        ours.columns() | {f"paper_{metric}": figure for metric, figure in theirs.figures.items()}
        for ours, theirs in pairs
    ]
    first = pairs[0][1]
    labels = " and ".join(dict.fromkeys(DATASETS[theirs.dataset].label for _, theirs in pairs))
    title = f"Table {name.partition('-')[2]} of {first.citation}: {labels}"
    _write(rows, lay_out(title, pairs, list(first.figures)), csv, markdown, latex)


def _comparisons(results: Sequence[Result]) -> str:
    """Each row minus each later one."""
    rows = [
        dict(zip(COMPARISON_COLUMNS, (a.method, a.features, b.method, b.features, metric, *test), strict=True))
        for a, b in combinations(results, 2)
        for metric, test in a.runs.minus(b.runs).items()
    ]
    return as_csv(COMPARISON_COLUMNS, rows)


def _write(rows: list[dict], sheet: Sheet, csv: Path, markdown: Path, latex: Path) -> None:
    write_text(markdown, as_markdown(sheet))
    write_text(latex, as_latex(sheet))
    write_text(csv, as_csv(list(rows[0]), rows))
