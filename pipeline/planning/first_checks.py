"""Find what is wrong with the inputs while planning, before a job has spent or deleted anything."""

import importlib
import logging
import tempfile
from collections import defaultdict
from contextlib import suppress
from pathlib import Path
from typing import Any

from mimicap.pipeline import job as jobs
from mimicap.pipeline.core import paths, tables
from mimicap.pipeline.core.errors import MimicapError
from mimicap.pipeline.features.coverage import check_coverage
from mimicap.pipeline.features.imports import imported_ids
from mimicap.pipeline.planning.calls import Call
from mimicap.pipeline.planning.video import VideoPlan

CHEAP = "annotations", "select_clips", "list_videos", "filter_corpus", "draw_exemplars"
FEATURES = "extract", "extract_local", "import_features"
COSTLY = *FEATURES, "draft", "parse_captions", "train"
Job = Any


def check_first(running: list[Job], video: VideoPlan, dry_run: bool) -> None:
    """`running` is in order of dependence. A dry run reads the annotations only if videos have gone."""
    gone = _gone_videos(running, video)
    if not gone and (dry_run or not any(job.rule.name in COSTLY for job in running)):
        return
    logging.disable(logging.WARNING)  # the jobs themselves will say it
    try:
        with tempfile.TemporaryDirectory() as scratch:
            made: dict[str, str] = {}
            for job in (job for job in running if job.rule.name in CHEAP):
                _rehearse(job, running, made, Path(scratch))
            for job, names in gone.items():
                _check_what_is_left(job, names, running, video, made, Path(scratch))
            for job in (job for job in running if job.rule.name == "check_coverage"):
                _rehearse(job, running, made, Path(scratch))
    finally:
        logging.disable(logging.NOTSET)


def _gone_videos(running: list[Job], video: VideoPlan) -> dict[Job, set[str]]:
    """For one job of each source, the videos that have features and are no longer there. An empty source is refused."""
    readers = defaultdict(list)
    for job in running:
        if job.rule.name in (*FEATURES, "draft", "previews", "list_videos"):
            readers[video.source(job.wildcards)].append(job)
    readers.pop(Path(paths.DEMO_VIDEOS), None)
    gone = {}
    for source, reading in readers.items():
        imported = video.imported(reading[0].wildcards)
        present = set(imported_ids(source) if imported else (each.video_id for each in video.videos_in(source)))
        if not present:
            raise MimicapError(
                f"{source}: it holds no {'features' if imported else 'videos'}. If they are on another drive, mount "
                "it. Else put them there, or correct the path. Nothing was changed."
            )
        extracting = [job for job in reading if job.rule.name in FEATURES]
        stored = set()
        for job in extracting:
            with suppress(MimicapError):  # absent or damaged, and about to be made
                stored |= set(tables.VIDEOS.read(Path(job.output.status), ["video_id"])["video_id"].to_pylist())
        if stored - present:
            gone[extracting[0]] = stored - present
    return gone


def _rehearse(job: Job, running: list[Job], made: dict[str, str], scratch: Path) -> None:
    """Run a job into `scratch`, unless it waits for one that was not."""
    if any(file in other.output and file not in made for other in running for file in job.input):
        return
    made |= {str(file): str(scratch / file) for file in job.output}
    stage, arguments = Call.planned_for(job)
    moved = {name: made.get(value, value) if isinstance(value, str) else value for name, value in arguments.items()}
    module, _, function = stage.rpartition(".")
    try:
        jobs.call(getattr(importlib.import_module(f"mimicap.pipeline.{module}"), function), moved, threads=1)
    except MimicapError as error:
        raise MimicapError(str(error).replace(f"{scratch}/", "")) from None


def _check_what_is_left(
    job: Job, gone: set[str], running: list[Job], video: VideoPlan, made: dict[str, str], scratch: Path
) -> None:
    """A video may go if no clip needs it, or if the config lets that many be missing."""
    packs = [other for other in running if other.rule.name == "pack" and job.output[0] in other.input]
    for user in packs or [job]:
        clips = paths.CLIPS.format(dataset=user.wildcards.dataset)
        if not Path(clips := made.get(clips, clips)).exists():
            continue
        settings = video.coverage_settings(user.wildcards) | {"imported": bool(video.imported(job.wildcards))}
        try:
            check_coverage(Path(clips), video.source(job.wildcards), coverage=scratch / "coverage", **settings)
        except MimicapError as error:
            raise MimicapError(
                f"{error} {len(gone):,} that have features are gone: if they are on another drive, mount it. "
                "Nothing was changed."
            ) from None
