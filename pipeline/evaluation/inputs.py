"""What `mimicap.score` accepts: predictions and references, from files or from memory."""

import os
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from mimicap.pipeline.core.errors import MimicapError
from mimicap.pipeline.core.readers.text import MAX_SENTENCE_CHARACTERS
from mimicap.pipeline.datasets.ids import ClipIndex, Segment
from mimicap.pipeline.datasets.predictions import (
    Prediction,
    from_mapping,
    from_objects,
    prediction_fields,
    read_predictions,
)
from mimicap.pipeline.datasets.references import by_clip, reference_rows
from mimicap.pipeline.datasets.rows import Row
from mimicap.pipeline.datasets.splits import split_named
from mimicap.pipeline.datasets.table import clip_name, reference_fields
from mimicap.pipeline.datasets.untrained import read_ids

File = str | os.PathLike[str]
Captions = Mapping[Any, str | Sequence[str]]
Predictions = File | Captions | Sequence[Mapping[str, Any]]
References = File | Sequence[File] | Captions
Columns = Mapping[str, str]


class Wanted(NamedTuple):
    """Each clip's references, the times of those that are parts of videos, and notes for the reader."""

    captions: dict[str, list[str]]
    segments: dict[str, Segment]
    notes: list[str]


def load_predictions(
    given: Predictions, source: str, columns: Columns | None = None, option: str = "--column"
) -> list[Prediction]:
    fields = prediction_fields(columns, f"`{option} FIELD=NAME`")
    if isinstance(given, str | os.PathLike):
        predictions = read_predictions(Path(given), fields)
    elif isinstance(given, Mapping):
        predictions = from_mapping(given, source, fields)
    else:
        predictions = from_objects(given, source, fields)
    if not predictions:
        raise MimicapError(f"{source}: there are no predictions to score. Check that the split is not empty.")
    for prediction in predictions:
        _check_length(prediction.where, prediction.caption, prediction.exemplar or "")
    return predictions


def load_references(given: References, columns: Columns | None = None, split: str | None = None) -> Wanted:
    """Pooled over the files. `split` is train, val or test, as they divide their clips, or a file that lists ids."""
    if isinstance(given, Mapping):
        rows = from_mapping(given, "references")
        files = [[Row(row.where, row.id, row.id, None, row.caption) for row in rows if row.caption]]
    else:
        fields = reference_fields(columns, "`--reference-column FIELD=NAME`")
        files = [reference_rows(path, fields) for path in {path.resolve(): path for path in _paths(given)}.values()]
    pooled: list[Row] = []
    notes = {}
    for file in files:
        aligned = _aligned(file, pooled)
        if {row.clip_id for row in aligned} & {row.clip_id for row in pooled}:
            notes["pooled"] = "Some clips are in several reference files. Their references are pooled."
        if aligned != file:
            notes["aligned"] = (
                "The reference files number a video's segments differently. Ids follow the first file, and only "
                "segments with the same times are pooled."
            )
        pooled += aligned
    if not pooled:
        raise MimicapError("There are no references. Give an annotation file, or captions for each id.")
    for row in pooled:
        _check_length(row.where, row.caption)
    captions, segments = by_clip((row.clip_id, row.caption) for row in pooled), _segments(pooled)
    if split:
        kept = _clips_of_split(pooled, segments, split)
        captions = {clip: texts for clip, texts in captions.items() if clip in kept}
    return Wanted(captions, segments, list(notes.values()))


def without_references(predictions: list[Prediction]) -> Wanted:
    """Each id is a video. One that is predicted at several times has a clip for each."""
    times = defaultdict(set)
    for row in predictions:
        times[row.id].add(row.times)
    parts = {row: row.times for row in predictions if row.times and len(times[row.id]) > 1}
    segments = {clip_name(row.id, *span): Segment(row.id, *span) for row, span in parts.items()}
    return Wanted(
        {clip: [] for clip in [*(row.id for row in predictions if row not in parts), *segments]}, segments, []
    )


def _segments(rows: list[Row]) -> dict[str, Segment]:
    return {
        row.clip_id: Segment(row.video_id, row.start, row.end, row.other_id)
        for row in rows
        if row.start is not None and row.end is not None
    }


def _aligned(rows: list[Row], earlier: list[Row]) -> list[Row]:
    """A segment of a video that an earlier file has takes the id that its times have there, or one made of them."""
    known = _segments(earlier)
    by_times = {part[:3]: clip for clip, part in reversed(known.items())}
    videos = {part.video for part in known.values()}
    renamed = {
        clip: by_times.get(part[:3]) or clip_name(*part[:3])
        for clip, part in _segments(rows).items()
        if part.video in videos and part[:3] != known.get(clip, ())[:3]
    }
    return [row._replace(clip_id=renamed.get(row.clip_id, row.clip_id)) for row in rows] if renamed else rows


def _clips_of_split(rows: list[Row], segments: dict[str, Segment], split: str) -> set[str]:
    if Path(split).is_file():
        index = ClipIndex({row.clip_id for row in rows}, segments)
        clips = {clip for name in read_ids(Path(split)) for clip in index.find(name)}
        if not clips:
            raise MimicapError(f"{split}: none of its ids is among the references'. Check the file.")
        return clips
    name = split_named(split, "`split`")
    if not (clips := {row.clip_id for row in rows if row.split == name}):
        raise MimicapError(
            f"The references name no `{name}` clips. Give the workflow's results/DATASET/captions.parquet as the "
            "references, or a file of ids as `split`."
        )
    return clips


def _paths(given: File | Sequence[File]) -> list[Path]:
    return [Path(path) for path in ([given] if isinstance(given, str | os.PathLike) else given)]


def _check_length(where: str, *sentences: str) -> None:
    """Words are not limited: a model that loops for hundreds of them should be scored for it."""
    if (longest := max(map(len, sentences))) > MAX_SENTENCE_CHARACTERS:
        raise MimicapError(
            f"{where}: a sentence has {longest:,} characters, and the limit is {MAX_SENTENCE_CHARACTERS:,}. Shorten it."
        )
