"""ActivityNet Captions: JSON files of long videos, each with timed segments that have one sentence."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pydantic import FiniteFloat
from pydantic.dataclasses import dataclass

from mimicap.pipeline.core.errors import MimicapError
from mimicap.pipeline.core.readers.json_file import read_json
from mimicap.pipeline.datasets.rows import Repairs, Row, checked

# The real test captions were never published, so papers test on `val_1`.
FILES = ("train.json", "val_1.json")
ORIGIN = "the files in https://cs.stanford.edu/people/ranjaykrishna/densevid/captions.zip"


@dataclass
class _Video:
    duration: FiniteFloat
    timestamps: list[tuple[FiniteFloat, FiniteFloat]]
    sentences: list[str]


def rows(files: list[Path], repairs: Repairs) -> Iterator[Row]:
    for path in files:
        for row, span, duration in _published(path):
            if repaired := _repaired(span, duration, row.clip_id, repairs):
                yield row._replace(split=row.split or "test", start=repaired[0], end=repaired[1])


def references(path: Path) -> Iterator[Row]:
    return (row for row, _, _ in _published(path))


def _published(path: Path) -> Iterator[tuple[Row, tuple[float, float], float]]:
    """Each segment as it is written, with its times and its video's duration."""
    split = dict(zip(FILES, ("train", "test"), strict=True)).get(path.name)
    for video_id, video in _checked(read_json(path), path).items():
        where = f"{path}, {video_id}"
        if len(video.timestamps) != len(video.sentences):
            raise MimicapError(
                f"{where}: {len(video.timestamps)} timestamps for {len(video.sentences)} "
                "sentences. Correct that entry, or fetch the file again."
            )
        for number, (span, sentence) in enumerate(zip(video.timestamps, video.sentences, strict=True)):
            row = Row(where, _clip_id(video_id, number), video_id, split, sentence, *span, video.duration)
            yield row, span, video.duration


def _clip_id(video_id: str, number: int) -> str:
    """A clip is named for its video and its place in the published list, from 0."""
    return f"{video_id}_{number}"


def _repaired(span: tuple[float, float], duration: float, clip_id: str, repairs: Repairs) -> tuple[float, float] | None:
    start, end = span
    if start > end:
        repairs.note("reversed segments turned round", clip_id)
        start, end = end, start
    if start < 0 or end > duration:
        repairs.note("segments cut to their video's duration", clip_id)
        start, end = max(start, 0.0), min(end, duration)
    if start >= end:
        repairs.note("empty segments left out", clip_id)
        return None
    return start, end


def _checked(content: Any, path: Path) -> dict[str, _Video]:
    return checked(content, dict[str, _Video], path, "ActivityNet Captions annotations")
