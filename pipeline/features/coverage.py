"""The stage that counts the clips that have no video, or no imported features."""

import logging
from collections import Counter
from pathlib import Path

from mimicap.pipeline.core import tables
from mimicap.pipeline.core.errors import MimicapError
from mimicap.pipeline.datasets.matching import match_videos
from mimicap.pipeline.features.imports import imported_ids
from mimicap.pipeline.video.scan import scan

log = logging.getLogger(__name__)


def check_coverage(clips: Path, source: Path, imported: bool, max_missing: float, coverage: Path) -> None:
    """Stop at the start, not after days of extraction, if more than `max_missing` of the clips have no video."""
    rows = tables.CLIPS.read(clips).to_pylist()
    present = imported_ids(source) if imported else [video.video_id for video in scan(source)]
    matches = match_videos({clip["video_id"] for clip in rows}, present)
    absent = [clip for clip in rows if clip["video_id"] not in matches]
    total, missing = (Counter(clip["split"] for clip in group) for group in (rows, absent))
    summary = ", ".join(f"{split} {total[split] - missing[split]:,} of {total[split]:,}" for split in total)
    if unused := sorted(set(present) - set(matches.values())):
        log.warning(f"{source}: {len(unused):,} videos have no captions, such as `{unused[0]}`")
    if len(absent) > max_missing * len(rows):
        raise MimicapError(
            f"{source}: {len(absent):,} of {len(rows):,} clips have no video here, such as "
            f"`{absent[0]['video_id']}` (present: {summary}). Add them, or run on those that you have with "
            "`--config allow_missing=true`."
        )
    log.info(f"clips with a video: {summary}")
    tables.COVERAGE.write(coverage, [{"split": s, "clips": total[s], "missing": missing[s]} for s in total])
