"""How large a dataset is, and a sample of its text with trees."""

import random
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from mimicap.pipeline.cli.checks.inputs import Inputs, Wildcards
from mimicap.pipeline.cli.estimate.timing import timed
from mimicap.pipeline.core import paths, tables
from mimicap.pipeline.datasets import annotations, demo, exemplars
from mimicap.pipeline.datasets.matching import match_videos
from mimicap.pipeline.features.imports import imported_ids
from mimicap.pipeline.planning.project import DEMO, Project
from mimicap.pipeline.text.parser.load import load_parser
from mimicap.pipeline.text.tagset import coarse_tag
from mimicap.pipeline.text.trees import tags_of
from mimicap.pipeline.training.examples import Caption
from mimicap.pipeline.video.scan import VideoFile, gather

SAMPLED_CAPTIONS, SAMPLED_EXEMPLARS = 400, 100
Row = dict[str, Any]


class Dataset:
    """Its cheap stages are run as they are needed, into `scratch`."""

    def __init__(self, project: Project, name: str, scratch: Path) -> None:
        self.project, self.name, self.scratch = project, name, scratch
        self.inputs, self.config = Inputs(project, name), project.config_of(name)
        clips, captions = scratch / "clips", scratch / "captions"
        if name == DEMO:
            demo.write_annotations(self.config.demo, scratch / "captions.csv")
            annotations.build([scratch / "captions.csv"], project.dataset(name).source, clips, captions)
        else:
            self.inputs.write_annotations(clips, captions)
        self.clips = tables.CLIPS.read(clips).to_pylist()
        self.texts: dict[str, list[str]] = {clip["clip_id"]: [] for clip in self.clips}
        for row in tables.CAPTIONS.read(captions, ["clip_id", "text"]).to_pylist():
            self.texts[row["clip_id"]] += [row["text"]] if row["text"] else []

    @cached_property
    def videos(self) -> list[VideoFile]:
        folder = self.inputs.video.folder(self.name)
        if folder == Path(paths.DEMO_VIDEOS) and not folder.exists():
            demo.draw_videos(self.config.demo, folder := self.scratch / "videos")
        return gather([folder])

    def present(self, backbone: str | None) -> list[Row]:
        """The clips that have a video, or this backbone's imported features."""
        asked = Wildcards(dataset=self.name, backbone=backbone)
        if self.inputs.video.imported(asked):
            names = imported_ids(self.inputs.video.source(asked))
        else:
            names = [video.video_id for video in self.videos]
        found = match_videos({clip["video_id"] for clip in self.clips}, names)
        return [clip for clip in self.clips if clip["video_id"] in found]

    def texts_of(self, clips: Sequence[Row], *splits: str) -> list[str]:
        return [text for clip in clips if clip["split"] in splits for text in self.texts[clip["clip_id"]]]

    @cached_property
    def captions(self) -> list[Caption]:
        """All those of a few clips. With no captions, exemplars stand in."""
        pairs: list[tuple[str, str]] = []
        for clip in random.Random(0).sample(list(self.texts), len(self.texts)):
            if len(pairs) < SAMPLED_CAPTIONS:
                pairs += [(clip, text) for text in self.texts[clip]]
        return _parsed(pairs) or self.exemplars

    @cached_property
    def corpus(self) -> tuple[Path, float]:
        """The filtered corpus, and the seconds that filtering took."""
        if self.name == DEMO:
            demo.write_corpus(self.config.demo, self.scratch / "corpus.txt")
            sources = [self.scratch / "corpus.txt"]
        else:
            sources = list(map(Path, self.inputs.text.corpus(self.inputs.wildcards)))
        corpus, wanted = self.scratch / "corpus", self.config.exemplars
        outputs = corpus, self.scratch / "filters"
        return corpus, timed(lambda: exemplars.filter_corpus(sources, *outputs, wanted.min_words, wanted.max_words))[1]

    @cached_property
    def drawn(self) -> list[str]:
        """The distinct exemplars."""
        wanted, drawn = self.config.exemplars, self.scratch / "exemplars"
        exemplars.draw(self.corpus[0], self.scratch / "clips", drawn, wanted.per_clip, wanted.seed)
        return list(dict.fromkeys(tables.EXEMPLARS.read(drawn)["text"].to_pylist()))

    @cached_property
    def exemplars(self) -> list[Caption]:
        return _parsed([("", text) for text in self.drawn[:SAMPLED_EXEMPLARS]])


def _parsed(pairs: Sequence[tuple[str, str]]) -> list[Caption]:
    """By a parser that is always here. Another's trees are of much the same size."""
    parses = load_parser("general").parse([text for _, text in pairs])
    return [
        Caption(clip, text, parse.tree, list(map(coarse_tag, text.split(), tags_of(parse.tree))))
        for (clip, text), parse in zip(pairs, parses, strict=True)
        if parse.tree
    ]
