"""The part of a video that is to be read."""

import math
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from mimicap.pipeline.video.sampling import ROUNDING, Frame
from mimicap.pipeline.video.scan import VideoFile

FRAME_RATE = 25.0


class Excerpt(NamedTuple):
    """Seconds of a video. That may be an image, or a folder of frames that were taken at `fps`."""

    video: VideoFile
    start: float = 0.0
    end: float = math.inf
    fps: float = FRAME_RATE

    @property
    def whole(self) -> bool:
        return not self.start and math.isinf(self.end)

    def within(self, frames: Iterable[Frame]) -> Iterator[Frame]:
        """Its frames. If it holds none, as in a slide show, the one that is on screen meanwhile."""
        if self.whole:
            yield from frames
            return
        earlier, ended = None, False
        for frame in frames:
            if ended := frame.time + ROUNDING >= self.end:
                break
            if frame.time + ROUNDING < self.start:
                earlier = frame
            else:
                earlier = None
                yield frame
        if earlier and (ended or earlier.time + earlier.duration > self.start + ROUNDING):
            yield earlier._replace(time=self.start)
