"""The prediction stage: it gathers what a method needs, and writes what the method answers."""

import logging
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from mimicap.pipeline.core import tables
from mimicap.pipeline.core.errors import MimicapError
from mimicap.pipeline.datasets.matching import match_videos
from mimicap.pipeline.methods.families import family_named
from mimicap.pipeline.methods.family import Row, Run
from mimicap.pipeline.video.scan import scan

log = logging.getLogger(__name__)


def predict(
    settings: dict[str, Any],
    about: dict[str, Any],
    clips: Path,
    predictions: Path,
    frames: Path | None = None,
    motion: Path | None = None,
    local: Path | None = None,
    videos: Path | None = None,
    model: Path | None = None,
    exemplars: Path | None = None,
    parses: Path | None = None,
    hub_models: dict[str, Path] | None = None,
    files: dict[str, Path] | None = None,
    methods: dict[str, Path] | None = None,
    drafts: Sequence[Path] = (),
    device: str = "auto",
    dataset: str = "",
    trained_on: str = "",
) -> None:
    """A clip is left out if it lacks the features or the video that the method needs."""
    method = family_named(settings["family"]).model_validate(settings)
    wanted = {clip["clip_id"]: clip for clip in tables.CLIPS.read(clips).to_pylist() if clip["split"] == about["split"]}
    if not wanted:
        raise MimicapError(f"{clips}: the dataset has no `{about['split']}` clips. Ask for its other table.")
    packs = {}
    if frames:
        from mimicap.pipeline.features.packs import open_packs, usable_clips

        packs = open_packs(frames, motion, local)
        wanted = {name: wanted[name] for name in usable_clips(packs, about["split"])}
    items = items_of(with_videos(wanted, videos) if videos else wanted, exemplars, parses)
    others = {name: tables.PREDICTIONS.read(path).to_pylist() for name, path in (methods or {}).items()}
    drafted = [row for shard in drafts for row in tables.DRAFTS.read(shard).to_pylist()]
    run = Run(
        items=items,
        packs=packs,
        hub_models=hub_models or {},
        files=files or {},
        methods=others,
        drafts=drafted,
        model=model.parent if model and model.is_file() else model,  # a checkpoint is watched by its weights
        device=device,
        dataset=dataset,
        trained_on=trained_on,
        features=about["features"],
        seed=about["seed"],
    )
    rows = list(method.predict(run))
    unanswered = len(items) - len(rows) if any(row.get("exemplar") for row in rows) else 0
    about = about | {"settings": settings, "model": run.model and str(run.model), "unanswered": unanswered}
    tables.PREDICTIONS.write(predictions, rows, about)
    log.info(f"{len(rows):,} captions for {len({row['clip_id'] for row in rows}):,} clips")


def with_videos(clips: Mapping[str, Row], folder: Path) -> dict[str, Row]:
    """Those that have a video, each with its path."""
    paths = {video.video_id: video.path for video in scan(folder)}
    found = match_videos({clip["video_id"] for clip in clips.values()}, paths)
    present = {name: clip for name, clip in clips.items() if clip["video_id"] in found}
    return {name: clip | {"video": paths[found[clip["video_id"]]]} for name, clip in present.items()}


def items_of(clips: Mapping[str, Row], exemplars: Path | None, parses: Path | None) -> list[Row]:
    """Without `exemplars` a clip is one item."""
    if not (exemplars and parses):
        return [clip | {"number": 0, "exemplar": None, "tree": None} for clip in clips.values()]
    trees = tables.read_trees(parses)
    drawn = [row for row in tables.EXEMPLARS.read(exemplars).to_pylist() if row["clip_id"] in clips]
    items = [
        clips[row["clip_id"]] | {"number": row["number"], "exemplar": row["text"], "tree": trees[row["text"]]}
        for row in drawn
        if row["text"] in trees
    ]
    if len(items) < len(drawn):
        log.warning(f"{len(drawn) - len(items):,} items are left out, since their exemplars have no tree")
    return items
