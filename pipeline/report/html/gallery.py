"""The data behind a report's gallery. It is kept small, since the page holds all of it."""

from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow.compute as pc

from mimicap.pipeline.core import tables
from mimicap.pipeline.evaluation.scoring import SCORES
from mimicap.pipeline.report.html.render import data_url
from mimicap.pipeline.report.previews import shown_clips
from mimicap.pipeline.text.normalise import normalise

EXEMPLARS_A_CLIP = 3
RunFiles = tuple[Path, Path, Path]  # a run's scores, its predictions, and their parses


def gallery(
    runs: Mapping[str, RunFiles], clips: Path, captions: Path, exemplar_parses: Path | None, previews: Path | None
) -> dict[str, Any]:
    """Each clip has its `image`, `references`, `scores`, and `groups` of what the methods `said` for one exemplar.

    A caption is [method, text, CIDEr, TED, tree, the main component of each word], with a method as its place in
    `methods`. The group with no exemplar holds the methods that are scored without. A clip's score is
    [method, CIDEr, TED], over all of its exemplars and not only those shown.
    """
    wanted = [clip["clip_id"] for clip in shown_clips(clips)]
    forms = tables.read_trees(exemplar_parses) if exemplar_parses else {}
    groups: dict[str, dict[str | None, list[list[Any]]]] = defaultdict(lambda: defaultdict(list))
    means = defaultdict(list)
    for method, (scores, predictions, parses) in enumerate(runs.values()):
        by_clip = SCORES.read(scores, ["clip_id", "cider", "ted"]).group_by("clip_id", use_threads=False)
        for row in by_clip.aggregate([("cider", "mean"), ("ted", "mean")]).to_pylist():
            means[row["clip_id"]].append([method, _rounded(row["cider_mean"]), _rounded(row["ted_mean"])])
        trees = tables.read_trees(parses)
        mixtures = {row["clip_id"]: row["mixture"] for row in _rows(tables.PREDICTIONS, predictions, wanted, "mixture")}
        for row in _rows(SCORES, scores, wanted, "exemplar", "caption", "cider", "ted"):
            tree = trees.get(normalise(row["caption"])) if row["exemplar"] else None
            components = np.argmax(mixture, 1).tolist() if (mixture := mixtures.get(row["clip_id"])) else None
            said = [method, row["caption"], _rounded(row["cider"]), row["ted"], tree, components]
            groups[row["clip_id"]][row["exemplar"]].append(said)

    references = defaultdict(list)
    for row in tables.CAPTIONS.read(captions).filter(pc.field("clip_id").isin(list(groups))).to_pylist():
        references[row["clip_id"]].append(row["caption"])
    images = {row["clip_id"]: row["image"] for row in tables.PREVIEWS.read(previews).to_pylist()} if previews else {}
    shown = [
        {
            "id": clip,
            "image": data_url(images[clip], "image/webp") if clip in images else None,
            "references": references[clip],
            "scores": means[clip],
            "groups": [
                {"exemplar": text, "tree": forms.get(text or ""), "said": said} for text, said in groups[clip].items()
            ],
        }
        for clip in sorted(groups)
    ]
    return {"methods": list(runs), "clips": shown}


def _rounded(score: float | None) -> float | None:
    return None if score is None else round(score, 1)


def _rows(table: tables.Table, path: Path, clips: list[str], *columns: str) -> list[Mapping[str, Any]]:
    shown = pc.field("clip_id").isin(clips) & (pc.field("number") < EXEMPLARS_A_CLIP)
    return table.read(path, ["clip_id", "number", *columns]).filter(shown).to_pylist()
