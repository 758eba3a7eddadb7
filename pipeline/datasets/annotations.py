"""From annotation files of any form to the `clips` and `captions` tables."""

import logging
import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from mimicap.pipeline.core import tables
from mimicap.pipeline.core.errors import MimicapError
from mimicap.pipeline.core.limits import MAX_WORDS
from mimicap.pipeline.core.readers.text import MAX_SENTENCE_CHARACTERS, whole_characters
from mimicap.pipeline.datasets import activitynet, msrvtt, msvd, table
from mimicap.pipeline.datasets.forms import json_form
from mimicap.pipeline.datasets.rows import Repairs, Row
from mimicap.pipeline.datasets.settings import Form, Source
from mimicap.pipeline.datasets.splits import SPLITS, hold_out, split_of_file
from mimicap.pipeline.text.normalise import words

log = logging.getLogger(__name__)

_FORMS = {"msrvtt": msrvtt, "msvd": msvd, "activitynet": activitynet}
# The forms that may lack a split, and give a video several time ranges. The others come cut and divided.
_OPEN_FORMS = ("activitynet", "table")


def annotation_files(form: Form, folder: Path) -> list[Path]:
    """The files in a dataset's folder that its `form` reads. None of them is opened."""
    if form == "table":
        return _tables_in(folder)
    reader = _FORMS[form]
    files = msvd.files_in(folder) if form == "msvd" else [folder / name for name in reader.FILES]
    if absent := [path.name for path in files if not path.is_file()]:
        raise MimicapError(
            f"{folder}: it lacks {', '.join(absent)}. Get {reader.ORIGIN}, and put them in that folder; "
            "or set `data` to the folder that holds your datasets."
        )
    return files


def segments(files: list[Path], source: Source) -> dict[str, list[tuple[float, float]]]:
    """The time ranges of each video that has any, in order. No change to a caption's text alters them."""
    spans = defaultdict(set)
    if source.form in _OPEN_FORMS:
        for row in _rows(files, source, Repairs()):
            if row.start is not None and row.end is not None:
                spans[row.video_id].add((row.start, row.end))
    return {video: sorted(ranges) for video, ranges in spans.items()}


def build(files: list[Path], source: Source, clips: Path, captions: Path) -> None:
    """Stage: write both tables. Their metadata holds the counts and the repairs."""
    repairs, named = Repairs(), ", ".join(map(str, files))
    first_rows: dict[str, Row] = {}
    texts: dict[str, list[dict[str, object]]] = defaultdict(list)
    for row in _rows(files, source, repairs):
        _check_same_clip(first_rows.setdefault(row.clip_id, row), row)
        if text := _normalised(row):
            number, caption = len(texts[row.clip_id]), whole_characters(row.caption)
            texts[row.clip_id].append({"clip_id": row.clip_id, "number": number, "caption": caption, "text": text})
        else:
            repairs.note("captions left out, since they have no words", row.where)
    for clip_id in [clip_id for clip_id in first_rows if clip_id not in texts]:
        repairs.note("clips left out, since they have no caption with words", clip_id)
    kept = [first_rows[clip_id] for clip_id in texts]
    if not kept:
        raise MimicapError(f"{named}: no clip has a caption with words. Check that these are the right files.")
    if (present := {clip.split for clip in kept}) == {"val"}:
        log.warning("every clip is in val, so nothing can be trained or tested on this dataset")
    elif source.form in _OPEN_FORMS and present != {"test"}:
        kept = _with_every_split(kept, source, named)
    _note_shared_videos(kept, repairs)

    counts = Counter(clip.split for clip in kept)
    about = {
        "form": source.form,
        "clips": {split: counts[split] for split in SPLITS},
        "captions": sum(map(len, texts.values())),
        "repairs": repairs.summary(),
    }
    tables.CLIPS.write(clips, [clip._asdict() for clip in kept], about)
    tables.CAPTIONS.write(captions, [record for records in texts.values() for record in records], about)
    sizes = ", ".join(f"{counts[split]:,} {split}" for split in SPLITS)
    log.info(f"{len(kept):,} clips ({sizes}) with {about['captions']:,} captions")
    for kind, found in repairs.summary(examples=3).items():
        log.warning(f"{kind}: {found['count']:,}, such as {'; '.join(found['examples'])}")


def _tables_in(folder: Path) -> list[Path]:
    """A table for each split, side by side or each in its split's folder."""
    found = sorted(
        path for path in [*folder.glob("[!.~]*"), *folder.glob("*/metadata.*")] if path.suffix in table.SUFFIXES
    )
    if not found:
        raise MimicapError(f"{folder}: it holds no table of captions. Set the dataset's `annotations` to a CSV file.")
    return found


def _rows(files: list[Path], source: Source, repairs: Repairs) -> Iterator[Row]:
    if source.form != "table":
        yield from _FORMS[source.form].rows(files, repairs)
        return
    columns = source.columns.model_dump(exclude_none=True)
    for path in files:
        form = "table" if columns else json_form(path) or "table"
        split = split_of_file(path) if len(files) > 1 else None
        if len(files) > 1:
            log.info(f"{path}: rows that give no split are {f'in {split}' if split else 'divided at random'}")
        for row in table.rows([path], repairs, columns) if form == "table" else _FORMS[form].rows([path], repairs):
            yield row._replace(split=split) if form == "activitynet" or not row.split else row


def _check_same_clip(first: Row, row: Row) -> None:
    if not math.isclose(row.start or 0, first.start or 0) or not math.isclose(row.end or 0, first.end or 0):
        raise MimicapError(
            f"{row.where}: {row.clip_id} has other times here than at {first.where}. Keep only one of the files."
        )
    if row.split != first.split:
        raise MimicapError(
            f"{row.where}: {row.clip_id} is in {row.split} here, and in {first.split} at {first.where}. "
            "Keep each clip in one split."
        )


def _normalised(row: Row) -> str:
    if len(row.caption) > MAX_SENTENCE_CHARACTERS or len(tokens := words(row.caption)) > MAX_WORDS:
        raise MimicapError(
            f"{row.where}: the caption is past the limit of {MAX_WORDS} words or "
            f"{MAX_SENTENCE_CHARACTERS:,} characters. Shorten it, or split it into several rows."
        )
    return " ".join(tokens)


def _with_every_split(clips: list[Row], source: Source, named: str) -> list[Row]:
    """Hold out whole videos, so that no part of a held-out video is trained on."""
    present = {clip.split for clip in clips}
    shares = {"val": source.val_share, "test": source.test_share}
    lacking = {split: share for split, share in shares.items() if split not in present}
    pool = {clip.video_id for clip in clips if clip.split in ("train", None)}
    if len(pool) <= len(lacking):
        raise MimicapError(
            f"{named}: too few videos to train on ({len(pool)}). Train, val and test each need at least one. "
            "Add videos, or mark some as train."
        )
    for split, share in lacking.items():
        log.info(f"there is no {split} split, so about {share:.0%} of the training videos are held out for it")
    chosen = hold_out(pool, lacking, source.seed)
    return [clip._replace(split=chosen[clip.video_id]) if clip.split in ("train", None) else clip for clip in clips]


def _note_shared_videos(clips: list[Row], repairs: Repairs) -> None:
    trained = {clip.video_id for clip in clips if clip.split == "train"}
    for clip in clips:
        if clip.split != "train" and clip.video_id in trained:
            kind = f"videos with clips in both train and {clip.split}, which can flatter the scores"
            repairs.note(kind, clip.video_id)
