"""Read an excerpt, or a few frames from all along a long one, without decoding the rest of the video.

A seek can land on the wrong frame and say nothing. So the packets are listed first, which takes no decoding, and each
seek must then find the very packet that was listed. Otherwise this gives up, and the file is read forwards.
"""

from bisect import bisect_right
from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import dropwhile
from typing import NamedTuple

import av
import numpy as np
from av.video.stream import VideoStream

from mimicap.pipeline.video import with_pyav
from mimicap.pipeline.video.deadline import set_deadline
from mimicap.pipeline.video.excerpt import Excerpt
from mimicap.pipeline.video.header import Unreadable, is_avi, is_broadcast, lead_seconds, open_stream
from mimicap.pipeline.video.sampling import ROUNDING, Crop, Frame
from mimicap.pipeline.video.scan import VideoFile

# An excerpt of up to this many seconds is decoded whole, and so gives the frames that the workflow would take.
LONGEST_READ_WHOLE = 60.0


class Index(NamedTuple):
    """The key frames, in seconds and in the stream's own timestamps, and the second at which the pictures end."""

    times: list[float]
    stamps: list[int]
    end: float

    def stops(self, excerpt: Excerpt, count: int | None) -> list[float] | None:
        """The times of up to `count` frames that stand for a long excerpt. A short one has None.

        They are key frames, which decode alone, except in a stretch that has none.
        """
        start, end = max(excerpt.start, self.times[0], 0), min(excerpt.end, self.end)
        if not count or end - start <= LONGEST_READ_WHOLE:
            return None
        keys = [time for time in self.times if start <= time + ROUNDING < end]
        part, stops = (end - start) / count, set()
        for middle in start + part * (np.arange(count) + 0.5):
            near = [time for time in keys if abs(time - middle) <= 1.5 * part]
            stops.add(min(near, key=lambda time: abs(time - middle), default=float(middle)))
        return sorted(stops)


@lru_cache(maxsize=1)  # a video's scenes are asked for one after another
def read_index(video: VideoFile, patience: float) -> Index:
    with open_stream(video.path) as stream:
        unit, stamps, latest, end = float(stream.time_base or 0), [], None, 0
        for number, packet in enumerate(with_pyav.packets(stream, lambda: None)):
            if number % 100 == 0:
                set_deadline(patience)
            if packet is None or (stamp := _stamp(stream, packet)) is None:
                continue
            if latest is not None and is_broadcast(stream) and (latest - stamp) * unit > 1:
                raise Unreadable("its clock starts again, so a time may mean two places")
            latest = stamp
            if packet.is_keyframe:
                stamps.append(stamp)
            if not packet.is_discard:
                end = max(end, stamp + (packet.duration or 0))
        if not stamps or stream.start_time is None or stamps != sorted(set(stamps)):
            raise Unreadable("its key frames have no times to seek by")
        origin = (stamps[0] if is_avi(stream) else stream.start_time) * unit - lead_seconds(stream)
        return Index([stamp * unit - origin for stamp in stamps], stamps, end * unit - origin)


class Seeker:
    """Goes forwards through a video, and leaps to a key frame where that saves decoding."""

    def __init__(
        self, stream: VideoStream, index: Index, crop: Crop, damaged: Callable[[], None], patience: float
    ) -> None:
        self.stream, self.index, self.damaged, self.patience = stream, index, damaged, patience
        self.reader = with_pyav.Reader(stream, crop, damaged)
        self.frames = self.reader.read(with_pyav.packets(stream, damaged))
        self.latest = next(self.frames)  # the first frame sets the clock, and says which way is up

    def since(self, time: float) -> Iterator[Frame]:
        """The frames from `time` on, after those that had to be decoded to reach it."""
        key = bisect_right(self.index.times, time + ROUNDING) - 1
        if key > 0 and self.index.times[key] > self.latest.time + ROUNDING:
            self.frames = self.reader.read(self._packets_from(self.index.stamps[key]))
        else:
            yield self.latest
        for frame in self.frames:
            set_deadline(self.patience)
            self.latest = frame
            yield frame

    def at(self, stops: list[float]) -> Iterator[Frame]:
        """The first frame at or after each of these rising times. None comes twice."""
        shown = None
        for stop in stops:
            frame = next((frame for frame in self.since(stop) if frame.time + ROUNDING >= stop), self.latest)
            if frame is not shown:
                yield (shown := frame)

    def _packets_from(self, key: int) -> Iterator[av.Packet | None]:
        stream = self.stream
        # Broadcast formats have no index, and a seek in one lands a little to either side.
        margin = round(1 / (stream.time_base or 1)) if is_broadcast(stream) else 0
        stream.container.seek(key - margin, stream=stream)  # type: ignore[attr-defined]

        def earlier(packet: av.Packet | None) -> bool:
            return packet is not None and (stamp := _stamp(stream, packet)) is not None and stamp < key

        packets = dropwhile(
            lambda packet: packet is not None and (earlier(packet) or not packet.is_keyframe),
            with_pyav.packets(stream, self.damaged),
        )
        if (first := next(packets)) is None or _stamp(stream, first) != key:
            raise Unreadable("a seek missed its key frame")
        yield first
        # Frames that are stored after the key frame and shown before it depend on what was skipped.
        yield from (packet for packet in packets if not earlier(packet))


def _stamp(stream: VideoStream, packet: av.Packet) -> int | None:
    return packet.dts if is_avi(stream) else packet.pts
