"""Datasets that nothing is trained on: some of another's test clips, and a folder of videos with no captions."""

import logging
from pathlib import Path

import pyarrow.compute as pc

from mimicap.pipeline.core import tables
from mimicap.pipeline.core.errors import MimicapError
from mimicap.pipeline.core.readers.parquet_file import is_parquet
from mimicap.pipeline.core.readers.records import has_columns, read_records
from mimicap.pipeline.core.readers.text import read_lines
from mimicap.pipeline.video.scan import gather

log = logging.getLogger(__name__)
_ID_COLUMN = {"id": ["clip_id", "video_id", "video", "image_id"]}


def read_ids(path: Path) -> list[str]:
    """A table's column of ids, or an id a line."""
    if is_parquet(path) or has_columns(path, _ID_COLUMN):
        return [record.fields["id"] for record in read_records(path, _ID_COLUMN)]
    return [line.strip() for line in read_lines(path) if line.strip()]


def select(ids: Path, all_clips: Path, all_captions: Path, clips: Path, captions: Path) -> None:
    """Stage: the listed clips of another dataset, with their captions."""
    wanted = set(read_ids(ids))
    listed = pc.field("clip_id").isin(list(wanted))
    chosen = tables.CLIPS.read(all_clips).filter(listed & (pc.field("split") == "test"))
    if others := sorted(wanted - set(chosen["clip_id"].to_pylist())):
        raise MimicapError(
            f"{ids}: {len(others):,} of its ids, such as {others[0][:80]!r}, are not test clips in {all_clips}. "
            "List only clips that its models were neither trained nor chosen on."
        )
    _write(chosen.to_pylist(), tables.CAPTIONS.read(all_captions).filter(listed).to_pylist(), clips, captions)


def list_videos(folder: Path, clips: Path, captions: Path) -> None:
    """Stage: each video is a test clip."""
    names = [video.video_id for video in gather([folder])]
    _write([{"clip_id": name, "video_id": name, "split": "test"} for name in names], [], clips, captions)


def _write(clip_rows: list[dict], caption_rows: list[dict], clips: Path, captions: Path) -> None:
    about = {"clips": {"test": len(clip_rows)}, "captions": len(caption_rows)}
    tables.CLIPS.write(clips, clip_rows, about)
    tables.CAPTIONS.write(captions, caption_rows, about)
    log.info(f"{len(clip_rows):,} test clips with {len(caption_rows):,} captions")
