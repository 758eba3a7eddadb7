"""MSR-VTT: JSON files that list `videos` with their splits, and `sentences`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pydantic.dataclasses import dataclass

from mimicap.pipeline.core.readers.json_file import read_json
from mimicap.pipeline.datasets.rows import Repairs, Row, checked
from mimicap.pipeline.datasets.splits import split_named, split_spelt

FILES = ("train_val_videodatainfo.json", "test_videodatainfo.json")
ORIGIN = "MSR-VTT's 2016 annotations from a mirror (docs/datasets.md names some)"


@dataclass
class _Video:
    """Its `start time` and `end time` are left out: they lie in the YouTube video, and the clips come cut."""

    video_id: str
    split: str


@dataclass
class _Sentence:
    video_id: str
    caption: str


@dataclass
class _File:
    videos: list[_Video]
    sentences: list[_Sentence]


def rows(files: list[Path], repairs: Repairs) -> Iterator[Row]:
    for path in files:
        file = _checked(read_json(path), path)
        splits = {video.video_id: split_named(video.split, f"{path}, {video.video_id}") for video in file.videos}
        for sentence in file.sentences:
            if (video := sentence.video_id) in splits:
                yield Row(f"{path}, {video}", video, video, splits[video], sentence.caption)
            else:
                repairs.note("videos left out, since they have captions but no split", video)
        for video in sorted(splits.keys() - {sentence.video_id for sentence in file.sentences}):
            repairs.note("videos left out, since they have no captions", video)


def references(path: Path) -> Iterator[Row]:
    file = _checked(read_json(path), path)
    splits = {video.video_id: split_spelt(video.split) for video in file.videos}
    for sentence in file.sentences:
        video = sentence.video_id
        yield Row(f"{path}, {video}", video, video, splits.get(video), sentence.caption)


def _checked(content: Any, path: Path) -> _File:
    return checked(content, _File, path, "MSR-VTT annotations")
