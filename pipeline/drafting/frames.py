"""Choose the few frames of each clip that a vision-language model is shown."""

import math
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing
from typing import NamedTuple

import numpy as np

from mimicap.pipeline.video.decoders import Decoded, Decoders, Spooled
from mimicap.pipeline.video.excerpt import Excerpt
from mimicap.pipeline.video.sampling import Letterbox, Pace, Spread
from mimicap.pipeline.video.scan import VideoFile

CANDIDATES_A_FRAME = 4
# Compression leaves the bars beside a picture a little above zero.
BLACK = 24
# A frame is blank, or a title, if this share of it is one shade of grey.
FLAT = 0.8
# A frame is blurred, or fading, if it has less than this share of the detail of the clip's median frame.
BLURRED = 0.6


class Clip(NamedTuple):
    """`start` and `end` are seconds, and None for the video's own."""

    video: VideoFile
    start: float | None = None
    end: float | None = None

    @property
    def segment(self) -> tuple[float, float]:
        return self.start or 0.0, math.inf if self.end is None else self.end


class ClipFrames(NamedTuple):
    """RGB frames (height, width, 3) in order of time. `problem` says why there are none, or what damage was met."""

    clip: Clip
    frames: list[np.ndarray]
    problem: str | None


def read_frames(clips: Iterable[Clip], count: int, size: int, decoders: int = 1) -> Generator[ClipFrames, None, None]:
    """Up to `count` frames of each clip, at most `size` pixels a side.

    Each video is decoded once, so its clips come together, in the order given.
    """
    by_video: dict[VideoFile, list[Clip]] = {}
    segments: dict[str, list[tuple[float, float]]] = {}
    for clip in clips:
        by_video.setdefault(clip.video, []).append(clip)
        segments.setdefault(clip.video.video_id, []).append(clip.segment)
    with closing(Decoders(decoders)) as pool:
        for spooled in pool.decode(by_video, Letterbox(size, size), Spread(segments, CANDIDATES_A_FRAME * count)):
            for clip in by_video[spooled.video]:
                yield _clip_frames(clip, spooled, count, size)


def excerpt_frames(
    excerpts: Iterable[Excerpt], count: int, size: int, decoders: Decoders
) -> Iterator[tuple[list[np.ndarray], Decoded]]:
    """Like `read_frames`, but each excerpt is reached by seeking, and of a long one only a few frames are decoded."""
    candidates = CANDIDATES_A_FRAME * count

    def spread(excerpt: Excerpt) -> Spread:
        return Spread({excerpt.video.video_id: [(excerpt.start, excerpt.end)]}, candidates)

    for spooled in decoders.decode_excerpts(excerpts, Letterbox(size, size), spread, candidates):
        rows = range(len(spooled.decoded.times))
        yield _best_of(spooled, rows, count, size) if rows else [], spooled.decoded


def choose_frames(times: Sequence[float], frames: Sequence[np.ndarray], count: int) -> list[np.ndarray]:
    """The clear frames nearest to the middles of `count` equal parts of the clip."""
    greys = [frame[::2, ::2].mean(axis=2) for frame in frames]
    varied = [index for index, grey in enumerate(greys) if _flatness(grey) < FLAT] or range(len(frames))
    details = {index: _detail(greys[index]) for index in varied}
    enough = BLURRED * np.median(list(details.values()))
    clear = [index for index in varied if details[index] >= enough]
    chosen = []
    for part in range(min(count, len(clear))):
        middle = times[0] + (times[-1] - times[0]) * (part + 0.5) / count
        nearest = np.argmin([abs(times[index] - middle) for index in clear])
        chosen.append(clear.pop(nearest))
    return [frames[index] for index in sorted(chosen)]


def _clip_frames(clip: Clip, spooled: Spooled, count: int, size: int) -> ClipFrames:
    decoded = spooled.decoded
    start, end = clip.segment
    # Going over the times again leaves out the frames that were kept for the video's other clips.
    pace = Pace(start, end, CANDIDATES_A_FRAME * count)
    rows = [row for row, time in enumerate(decoded.times) if pace.takes(time)]
    if not rows:
        late = f"it has no frame from {start:g} s on, as it is {decoded.duration:g} s long"
        return ClipFrames(clip, [], decoded.problem or late)
    return ClipFrames(clip, _best_of(spooled, rows, count, size), decoded.problem)


def _best_of(spooled: Spooled, rows: Sequence[int], count: int, size: int) -> list[np.ndarray]:
    candidates = np.empty((len(rows), size, size, 3), np.uint8)
    for index, row in enumerate(rows):
        spooled.read(row, candidates[index : index + 1])
    times = [spooled.decoded.times[row] for row in rows]
    return [frame.copy() for frame in choose_frames(times, list(_without_bars(candidates)), count)]


def _without_bars(frames: np.ndarray) -> np.ndarray:
    """Cut off the edges that are black in every frame: the decoder's padding, and the video's own bars."""
    lit = frames.max(axis=0).max(axis=2) > BLACK
    rows, columns = np.flatnonzero(lit.any(axis=1)), np.flatnonzero(lit.any(axis=0))
    if min(len(rows), len(columns)) < len(lit) / 8:  # a dark clip: what is lit is not the picture's outline
        return frames
    return frames[:, rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]


def _flatness(grey: np.ndarray) -> float:
    shades, _ = np.histogram(grey, bins=16, range=(0, 256))
    return shades.max() / grey.size


def _detail(grey: np.ndarray) -> float:
    return np.abs(np.diff(grey, axis=0)).mean() + np.abs(np.diff(grey, axis=1)).mean()
