"""Which frames of a video are used, and how each is cut to the network's input."""

import math
import random
from abc import ABC, abstractmethod
from bisect import insort
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

# Containers round timestamps, some to a millisecond, so a frame meant for 1/3 s may say 0.333.
ROUNDING = 0.002
# Frames closer together than this many seconds show the same thing.
SHORTEST_GAP = 0.25
Segments = Mapping[str, Sequence[tuple[float, float]]]
Pictures = Iterator[tuple[float, np.ndarray]]


class Frame(NamedTuple):
    """A decoded frame. Scaling costs more than decoding, so it is left until `pixels` is called."""

    time: float
    duration: float
    pixels: Callable[[], np.ndarray]


@dataclass(frozen=True)
class Crop:
    """Scale the short side to `scaled` (both sides, if `squash`), and keep the central `size` squared."""

    scaled: int
    size: int
    squash: bool = False

    def scaled_shape(self, width: float, height: float) -> tuple[int, int]:
        if self.squash:
            return self.scaled, self.scaled
        longer = int(self.scaled * max(width, height) / min(width, height))
        return (longer, self.scaled) if width > height else (self.scaled, longer)

    def centre(self, pixels: np.ndarray) -> np.ndarray:
        top, left = (round((side - self.size) / 2) for side in pixels.shape[:2])
        return pixels[top : top + self.size, left : left + self.size]


class Letterbox(Crop):
    """The whole picture: its long side is scaled to `scaled`, and black fills the rest of the square."""

    def scaled_shape(self, width: float, height: float) -> tuple[int, int]:
        scale = self.scaled / max(width, height)
        return max(1, round(width * scale)), max(1, round(height * scale))

    def centre(self, pixels: np.ndarray) -> np.ndarray:
        height, width, _ = pixels.shape
        return np.pad(pixels, [(0, self.size - height), (0, self.size - width), (0, 0)])


class Sampling(ABC):
    """Every frame, each an input of its own. Subclasses keep fewer, or group them."""

    length = 1

    def for_video(self, video_id: str) -> "Sampling":
        """What a decoder needs to know of this sampling for one video."""
        return self

    def pick(self, frames: Iterable[Frame]) -> Pictures:
        return ((frame.time, frame.pixels()) for frame in frames)

    def inputs(self, times: Sequence[float]) -> list[tuple[int, float]]:
        """For each input of the network: its first frame among those picked, and its time."""
        return list(enumerate(times))

    @abstractmethod
    def describe(self) -> dict[str, Any]:
        """This sampling's entry in a recipe."""


@dataclass(frozen=True)
class AtRate(Sampling):
    """The first frame of each `1 / fps` seconds. No frame is used twice."""

    fps: float

    def pick(self, frames: Iterable[Frame]) -> Pictures:
        last = -1
        for frame in frames:
            if (tick := math.floor((frame.time + ROUNDING) * self.fps)) > last:
                last = tick
                yield frame.time, frame.pixels()

    def describe(self) -> dict[str, Any]:
        return {"fps": float(self.fps)}


@dataclass(frozen=True)
class Windows(Sampling):
    """Runs of consecutive native frames, each timed at its centre. A short video gives one, to be padded."""

    length: int = 16
    stride: int = 8

    def inputs(self, times: Sequence[float]) -> list[tuple[int, float]]:
        span = min(self.length, len(times))
        firsts = range(0, len(times) - span + 1, self.stride) if times else []
        return [(first, (times[first] + times[first + span - 1]) / 2) for first in firsts]

    def describe(self) -> dict[str, Any]:
        return {"window": self.length, "stride": self.stride}


@dataclass(frozen=True)
class Seeded(Sampling):
    """`count` random frames of each of a video's segments, or of the whole video if it has none listed.

    A segment that holds too few frames takes the nearest beside it.
    """

    seed: int
    segments: Segments = field(default_factory=dict)
    count: int = 4
    video_id: str = ""

    def for_video(self, video_id: str) -> "Seeded":
        own = sorted({(start, end) for start, end in self.segments.get(video_id) or [(0, math.inf)]})
        return Seeded(self.seed, {video_id: own}, self.count, video_id)

    def pick(self, frames: Iterable[Frame]) -> Pictures:
        # A reservoir needs no frame count, which headers get wrong. Each segment draws from its own
        # generator, so editing one segment leaves the others' frames alone.
        segments = self.segments[self.video_id]
        draws = [random.Random(f"{self.seed} {self.video_id} {a:.3f} {b:.3f}") for a, b in segments]
        kept: list[list[tuple[tuple[float, float], float, np.ndarray]]] = [[] for _ in segments]
        for frame in frames:
            pixels = None
            for (start, end), draw, best in zip(segments, draws, kept, strict=True):
                # A frame at a segment's very end belongs to the next one.
                rank = (max(start - frame.time, frame.time + ROUNDING - end, 0), draw.random())
                if len(best) < self.count or rank < best[-1][0]:
                    pixels = frame.pixels() if pixels is None else pixels
                    insort(best, (rank, frame.time, pixels), key=lambda entry: entry[0])
                    del best[self.count :]
        by_time = {time: pixels for best in kept for _, time, pixels in best}
        return ((time, by_time[time]) for time in sorted(by_time))

    def describe(self) -> dict[str, Any]:
        return {"frames": self.count, "seed": self.seed}


@dataclass
class Pace:
    """Says which frames of one segment to take, as they go by, so that `count` or more cover it evenly.

    A segment with no end runs to the video's, which headers get wrong. There the gap grows with the time gone by,
    so an hour gives about eight times `count`. A segment too short to hold a frame takes the next one.
    """

    start: float
    end: float
    count: int
    last: float | None = None

    def takes(self, time: float) -> bool:
        if self.last is None:
            taken = time + ROUNDING >= self.start
        else:
            length = (self.last if math.isinf(self.end) else self.end) - self.start
            due = self.last + max(SHORTEST_GAP, length / self.count)
            taken = due <= time + ROUNDING < self.end
        if taken:
            self.last = time
        return taken


@dataclass(frozen=True)
class Spread(Sampling):
    """Frames from all along each of a video's segments, at a `Pace`. None is held in memory."""

    segments: Segments
    count: int

    def for_video(self, video_id: str) -> "Spread":
        return Spread({video_id: self.segments[video_id]}, self.count)

    def pick(self, frames: Iterable[Frame]) -> Pictures:
        paces = [Pace(start, end, self.count) for own in self.segments.values() for start, end in own]
        for frame in frames:
            takers = [pace for pace in paces if pace.takes(frame.time)]
            if takers:
                yield frame.time, frame.pixels()

    def describe(self) -> dict[str, Any]:
        return {"spread": self.count}


def choose_rows(times: np.ndarray, start: float | None, end: float | None, most: int | None) -> np.ndarray:
    """The rows in a time range, or the nearest if it holds none, thinned evenly to `most`."""
    start, end = -np.inf if start is None else start, np.inf if end is None else end
    inside = np.flatnonzero((times >= start) & (times < end))
    if not len(inside):
        return np.maximum(start - times, times - end).argmin(keepdims=True)
    if most and len(inside) > most:
        return inside[np.linspace(0, len(inside) - 1, most).round().astype(int)]
    return inside
