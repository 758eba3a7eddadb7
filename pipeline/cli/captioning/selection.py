"""Which files, and which parts of them, get a caption."""

import math
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from mimicap.pipeline.cli.captioning.results import Captioned
from mimicap.pipeline.core.errors import MimicapError
from mimicap.pipeline.video.decoders import Decoders
from mimicap.pipeline.video.excerpt import FRAME_RATE, Excerpt
from mimicap.pipeline.video.images import is_image
from mimicap.pipeline.video.library import find_media
from mimicap.pipeline.video.scan import VideoFile
from mimicap.pipeline.video.scenes import find_scenes


class Part(NamedTuple):
    excerpt: Excerpt
    scene: int = 1
    scenes: int = 1


@dataclass(frozen=True)
class Selection:
    start: float | None = None
    end: float | None = None
    scenes: bool = False
    images: str = "auto"
    fps: float | None = None

    def __post_init__(self) -> None:
        if self.start is not None and not 0 <= self.start < math.inf:
            raise MimicapError(f"`start` is {self.start:g}. It must be a number of seconds, 0 or more.")
        if self.end is not None and not self.end > (self.start or 0):
            raise MimicapError(f"`end` is {self.end:g} s. It must be after the start, at {self.start or 0:g} s.")
        if self.fps is not None and not 0 < self.fps <= 1000:
            raise MimicapError(f"`fps` is {self.fps:g}. It must be above 0, and 1,000 at most.")
        if self.images not in ("auto", "stills", "frames"):
            raise MimicapError(f"`images` is {self.images!r}. It must be auto, stills or frames.")

    @property
    def whole(self) -> bool:
        return self.start is None and self.end is None and not self.scenes

    def find(self, paths: Iterable[Path]) -> tuple[list[VideoFile], list[Captioned]]:
        """What there is to caption, in the order given, and an error for each path that gives nothing."""
        videos, errors = [], []
        for path in paths:
            for found in find_media(path, self.images):
                if isinstance(found, VideoFile):
                    videos.append(found)
                else:
                    errors.append(Captioned(str(found[0]), error=found[1]))
        return videos, errors

    def parts(
        self, videos: Iterable[VideoFile], decoders: Decoders, done: Container[tuple[VideoFile, int]]
    ) -> Iterator[Part | Captioned]:
        """Each video's parts but the scenes that are `done`, or an error where its scenes cannot be found."""
        for video in videos:
            excerpt = Excerpt(video, float(self.start or 0), float(self.end or math.inf), self.fps or FRAME_RATE)
            if is_image(video.path):
                yield Part(Excerpt(video))
            elif not self.scenes:
                yield Part(excerpt)
            else:
                scenes, problem = find_scenes(excerpt, decoders)
                if not scenes:
                    yield Captioned(str(video.path), error=problem)
                for number, scene in enumerate(scenes, 1):
                    if (video, number) not in done:
                        yield Part(scene, number, len(scenes))
