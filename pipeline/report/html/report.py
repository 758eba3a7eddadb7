"""The stage that writes a dataset's report."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from mimicap.pipeline.core import tables
from mimicap.pipeline.datasets.splits import SPLITS
from mimicap.pipeline.evaluation.scoring import SCORES
from mimicap.pipeline.features.packs import INDEX
from mimicap.pipeline.report.html import charts
from mimicap.pipeline.report.html.gallery import EXEMPLARS_A_CLIP, RunFiles, gallery
from mimicap.pipeline.report.html.render import data_url, write_page
from mimicap.pipeline.report.html.score_table import score_table
from mimicap.pipeline.report.results import Result, gather
from mimicap.pipeline.report.sheets import dataset_sheet

CURVES = {"caption_loss": "Training loss, nats a caption", "val_cider": "CIDEr on validation"}
FATES = ("ok", "partial", "failed", "missing")
MOST_FAILURES = 200


def write_report(
    scores: list[Path],
    predictions: list[Path],
    parses: list[Path],
    clips: Path,
    captions: Path,
    dataset: str,
    label: str,
    page: Path,
    histories: Sequence[Path] = (),
    packs: Sequence[Path] = (),
    exemplar_parses: Path | None = None,
    previews: Path | None = None,
    meanings: dict[str, str] | None = None,
    unranked: Sequence[str] = (),
) -> None:
    """The first three lists have a file for each run, and `histories` one for each run that was trained.

    `meanings` has a line on each method, and `unranked` names those that are never marked as the best.
    """
    results = gather(scores, [dataset] * len(scores))
    several = len({ours.features for ours in results}) > 1
    names = {(ours.method, ours.features): ours.method + f" ({ours.features})" * several for ours in results}
    first_seeds: dict[str, RunFiles] = {}
    trained = []
    for files in zip(scores, predictions, parses, strict=True):
        about = SCORES.about(files[0])
        name = names[about["method"], about["features"]]
        first_seeds.setdefault(name, files)
        trained += [(name, history) for history in histories if history.parent in files[0].parents]
    named = dict(zip(names.values(), results, strict=True))
    write_page(
        "report.html",
        page,
        label=label,
        table=score_table(named, unranked),
        notes=dataset_sheet(label, results).notes,
        meanings=meanings or {},
        charts=_charts(named, trained),
        fates=FATES,
        packs=list(map(_coverage, packs)),
        exemplars_a_clip=EXEMPLARS_A_CLIP,
        gallery=gallery(first_seeds, clips, captions, exemplar_parses, previews),
    )


def _charts(results: dict[str, Result], trained: Sequence[tuple[str, Path]]) -> dict[str, str]:
    """Each chart's address, by its title."""
    style, figures = dict(zip(results, charts.styles(), strict=False)), {}
    scored = {name: ours.estimates for name, ours in results.items() if "cider" in ours.estimates}
    points = {name: (estimates.get("ted"), estimates["cider"]) for name, estimates in scored.items()}
    if any(ted for ted, _ in points.values()):
        figures["TED against CIDEr, with 95% intervals"] = charts.trade_off(points, style)
    for value, title in CURVES.items() if trained else []:
        series = defaultdict(list)
        for name, history in trained:
            rows = tables.HISTORY.read(history).to_pylist()
            series[name].append({row["epoch"]: row["value"] for row in rows if row["name"] == value})
        figures[title] = charts.curves(series, style, title)
    return {title: data_url(charts.saved(figure, "svg"), "image/svg+xml") for title, figure in figures.items()}


def _coverage(pack: Path) -> dict[str, Any]:
    rows = tables.PACKED.read(pack / INDEX).to_pylist()
    counts = Counter((row["split"], row["status"]) for row in rows)
    failures = [row for row in rows if row["status"] in ("partial", "failed")]
    return {
        "name": pack.name,
        "counts": {split: [counts[split, fate] for fate in FATES] for split in SPLITS},
        "failures": failures[:MOST_FAILURES],
        "more": max(len(failures) - MOST_FAILURES, 0),
    }
