"""The prediction stage: it gathers what a method needs, and writes what the method answers."""

import logging
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

from mimicap.pipeline.core import tables
from mimicap.pipeline.datasets.matching import match_videos
from mimicap.pipeline.features.packs import open_packs, usable_clips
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
) -> None:
    """A clip is left out if it lacks the features or the video that the method needs."""
    method = family_named(settings["family"]).model_validate(settings)
    wanted = {clip["clip_id"]: clip for clip in tables.CLIPS.read(clips).to_pylist() if clip["split"] == about["split"]}
    packs = open_packs(frames, motion, local) if frames else {}
    if packs:
        wanted = {name: wanted[name] for name in usable_clips(packs, about["split"])}
    if videos:
        paths = {video.video_id: video.path for video in scan(videos)}
        found = match_videos({clip["video_id"] for clip in wanted.values()}, paths)
        wanted = {n: c | {"video": paths[found[c["video_id"]]]} for n, c in wanted.items() if c["video_id"] in found}
    items = [wanted[item["clip_id"]] | item for item in _items(wanted, exemplars, parses)]
    others = {name: tables.PREDICTIONS.read(path).to_pylist() for name, path in (methods or {}).items()}
    drafted = [row for shard in drafts for row in tables.DRAFTS.read(shard).to_pylist()]
    rows = list(method.predict(Run(items, packs, hub_models or {}, files or {}, others, drafted, model, device)))
    tables.PREDICTIONS.write(predictions, rows, about | {"settings": settings, "model": model and str(model)})
    log.info(f"{len(rows):,} captions for {len({row['clip_id'] for row in rows}):,} clips")


def _items(clips: Collection[str], exemplars: Path | None, parses: Path | None) -> list[Row]:
    """Without `exemplars` a clip is one item."""
    if not (exemplars and parses):
        return [{"clip_id": clip, "number": 0, "exemplar": None, "tree": None} for clip in clips]
    trees = tables.read_trees(parses)
    drawn = [row for row in tables.EXEMPLARS.read(exemplars).to_pylist() if row["clip_id"] in clips]
    items = [row | {"exemplar": row["text"], "tree": trees[row["text"]]} for row in drawn if row["text"] in trees]
    if len(items) < len(drawn):
        log.warning(f"{len(drawn) - len(items):,} items are left out, since their exemplars have no tree")
    return items
