"""The stage that drafts one shard of a split's clips. Kept replies are what it resumes from."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pyarrow as pa
import pyarrow.compute as pc

from mimicap.pipeline.core import tables
from mimicap.pipeline.core.progress import progress
from mimicap.pipeline.datasets.matching import match_videos
from mimicap.pipeline.datasets.splits import sample_of
from mimicap.pipeline.drafting.drafter import Drafter
from mimicap.pipeline.drafting.frames import Clip, ClipFrames, read_frames
from mimicap.pipeline.drafting.settings import DraftSettings
from mimicap.pipeline.video.scan import scan, shard_of

if TYPE_CHECKING:
    import torch

log = logging.getLogger(__name__)
Row = dict[str, Any]


def draft(
    clips: Path,
    folder: Path,
    split: str,
    shard: int,
    shards: int,
    settings: DraftSettings,
    replies: Path,
    drafts: Path,
    models: Sequence[Path] = (),
    exemplars: Path | None = None,
    sample: int | None = None,
    device: str = "auto",
    threads: int = 1,
) -> None:
    """A row for each clip that has a video in `folder`, or with `exemplars`, for each of such a clip's exemplars.

    `models` are the folders of `settings.hub_models`, in that order. With none, they are loaded by name.
    """
    wanted = _shard_clips(clips, folder, split, shard, shards, sample)
    forms = _exemplars_by_clip(exemplars, list(wanted)) if exemplars else None
    ids: dict[Clip, list[str]] = {}  # two clips may be the same stretch of one video
    for clip_id, clip in wanted.items():
        if forms is None or clip_id in forms:
            ids.setdefault(clip, []).append(clip_id)
    rows: list[Row] = []
    with ExitStack() as stack:
        folders = dict(zip(settings.hub_models, models, strict=False))
        drafter = Drafter(settings, lambda: _acquire(stack, device, threads), folders, replies)
        decoded = stack.enter_context(closing(read_frames(ids, settings.frames, settings.size)))
        for seen in progress(decoded, "clips drafted", len(ids)):
            for clip_id in ids[seen.clip]:
                rows += _rows(drafter, clip_id, seen, forms)
    rows.sort(key=lambda row: (row["clip_id"], row["number"]))
    tables.DRAFTS.write(drafts, rows, {"model": settings.model})
    log.info(f"wrote {len(rows):,} drafts")
    if failed := [row for row in rows if row["status"] == "failed"]:
        log.warning(f"{len(failed):,} have no caption, such as `{failed[0]['clip_id']}`: {failed[0]['reason']}")


def _shard_clips(clips: Path, folder: Path, split: str, shard: int, shards: int, sample: int | None) -> dict[str, Clip]:
    rows = tables.CLIPS.read(clips).to_pylist()
    videos = {video.video_id: video for video in scan(folder)}
    names = match_videos({row["video_id"] for row in rows}, videos)
    present = {
        row["clip_id"]: Clip(videos[names[row["video_id"]]], row["start"], row["end"])
        for row in rows
        if row["split"] == split and row["video_id"] in names
    }
    sampled = {clip_id: present[clip_id] for clip_id in sample_of(present, sample)}
    return {clip_id: clip for clip_id, clip in sampled.items() if shard_of(clip.video.video_id, shards) == shard}


def _exemplars_by_clip(exemplars: Path, clip_ids: list[str]) -> dict[str, dict[int, str]]:
    table = tables.EXEMPLARS.read(exemplars)
    by_clip: dict[str, dict[int, str]] = {}
    for row in table.filter(pc.field("clip_id").isin(pa.array(clip_ids, tables.TEXT))).to_pylist():
        by_clip.setdefault(row["clip_id"], {})[row["number"]] = row["text"]
    return by_clip


def _acquire(stack: ExitStack, device: str, threads: int) -> "torch.device":
    """Called when a model has to be loaded, so that a shard of kept replies neither imports torch nor takes a card."""
    import torch

    from mimicap.pipeline.core.devices import acquire_device

    torch.set_num_threads(threads)
    return stack.enter_context(acquire_device(device))


def _rows(
    drafter: Drafter, clip_id: str, seen: ClipFrames, forms: Mapping[str, dict[int, str]] | None
) -> Iterator[Row]:
    exemplars: Mapping[int, str | None] = {0: None} if forms is None else forms[clip_id]
    facts: tuple[str, ...] = ()
    if not seen.frames:
        captions = [""] * len(exemplars)
    elif forms is None:
        caption, facts = drafter.draft(seen.frames)
        captions = [caption]
    else:
        captions = drafter.prompted(seen.frames, list(forms[clip_id].values()))
    for (number, exemplar), caption in zip(exemplars.items(), captions, strict=True):
        if caption:
            status, reason = "partial" if seen.problem else "ok", seen.problem
        else:
            status, reason = "failed", "the model wrote no sentence" if seen.frames else seen.problem
        yield {
            "clip_id": clip_id,
            "number": number,
            "exemplar": exemplar,
            "caption": caption or None,
            "facts": list(facts),
            "status": status,
            "reason": reason,
        }
