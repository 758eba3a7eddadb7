"""Decode with PyAV, which reads nearly anything and carries on past damage."""

import struct
from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from functools import partial

import av
import numpy as np
from av.filter import Graph
from av.video.reformatter import VideoReformatter
from av.video.stream import VideoStream

from mimicap.pipeline.video.header import display_shape, is_avi, is_broadcast, lead_seconds
from mimicap.pipeline.video.sampling import Crop, Frame

UPRIGHT = (False, 1, 1)
TICK = 0.001  # times are kept to the millisecond


def frames(stream: VideoStream, crop: Crop, damaged: Callable[[], None]) -> Iterator[Frame]:
    """Every frame that decodes, upright and in order. `damaged` is called for each one that does not."""
    return Reader(stream, crop, damaged).read(packets(stream, damaged))


class Reader:
    """Turns a stream's packets into frames. The first run of packets is from its start, and a later one may skip."""

    def __init__(self, stream: VideoStream, crop: Crop, damaged: Callable[[], None]) -> None:
        self.stream, self.crop, self.damaged = stream, crop, damaged
        self.scaler, self.clock = VideoReformatter(), _Clock(stream)
        self.turn: tuple[bool, int, int] | None = None

    def read(self, packets: Iterable[av.Packet | None]) -> Iterator[Frame]:
        for frame in self._decode(packets):
            time, duration = self.clock.read(frame)
            self.turn = self.turn or orientation(frame)
            if frame.is_corrupt:  # FFmpeg has patched it up from its neighbours
                self.damaged()
            else:
                yield Frame(time, duration, partial(_pixels, self.stream, frame, self.scaler, self.crop, self.turn))

    def _decode(self, packets: Iterable[av.Packet | None]) -> Iterator[av.VideoFrame]:
        for packet in packets:
            try:
                yield from self.stream.decode(packet)
            except av.FFmpegError:
                self.damaged()


def orientation(frame: av.VideoFrame) -> tuple[bool, int, int]:
    """Whether to swap the axes, and then the step (1 or -1) along rows and columns, to show it upright."""
    matrix = frame.side_data.get("DISPLAYMATRIX")
    if matrix is None:
        return UPRIGHT
    # A stored point (x, y) is shown at (ax + cy, bx + dy).
    a, b, _, c, d = struct.unpack_from("5i", bytes(matrix))
    swap = abs(b) > abs(a)
    down, across = (b, c) if swap else (d, a)
    return swap, -1 if down < 0 else 1, -1 if across < 0 else 1


def packets(stream: VideoStream, damaged: Callable[[], None]) -> Iterator[av.Packet | None]:
    """The stream's packets, and then None, which makes the decoder give up the frames that it holds."""
    assert isinstance(stream.container, av.container.InputContainer)
    try:
        for packet in stream.container.demux(stream):
            if packet.is_corrupt:
                damaged()
            if packet.size:
                yield packet
    except av.FFmpegError:
        damaged()
    except IndexError:  # PyAV's answer to a stream that first appears in mid-file
        pass
    yield None


def _pixels(
    stream: VideoStream, frame: av.VideoFrame, scaler: VideoReformatter, crop: Crop, turn: tuple[bool, int, int]
) -> np.ndarray:
    width, height = crop.scaled_shape(*display_shape(stream, frame.width, frame.height))
    if frame.interlaced_frame:
        frame = _as_progressive(frame)
    # Bilinear (with antialiasing) is all that decord offers, and the two should agree.
    pixels = scaler.reformat(frame, width, height, "rgb24", interpolation="BILINEAR", threads=1).to_ndarray()
    swap, down, across = turn
    return crop.centre((pixels.swapaxes(0, 1) if swap else pixels)[::down, ::across])


def _as_progressive(frame: av.VideoFrame) -> av.VideoFrame:
    """The same pixels without the mark. FFmpeg would scale each field apart, and leave a comb in the small picture."""
    graph = Graph()
    graph.threads = 1
    source = graph.add_buffer(width=frame.width, height=frame.height, format=frame.format, time_base=Fraction(1))
    graph.link_nodes(source, graph.add("setfield", "prog"), graph.add("buffersink")).configure()
    graph.vpush(frame)
    return graph.vpull()


class _Clock:
    """Seconds as a player shows them, always rising, though timestamps may be absent or start again."""

    def __init__(self, stream: VideoStream) -> None:
        self.unit = float(stream.time_base or 0)
        self.period = 1 / float(stream.guessed_rate or stream.average_rate or 25)
        self.avi = is_avi(stream)
        lead = lead_seconds(stream)
        self.origin = None if self.avi or stream.start_time is None else stream.start_time * self.unit - lead
        self.may_restart = is_broadcast(stream)
        self.last, self.next = -TICK, lead

    def read(self, frame: av.VideoFrame) -> tuple[float, float]:
        """The frame's time, and how long it is shown."""
        stamp = frame.dts if self.avi else frame.pts
        time = self.next
        if stamp is not None:
            seconds = stamp * self.unit
            if self.origin is None or (self.may_restart and seconds - self.origin < self.last - 1):
                self.origin = seconds - self.next
            # A frame that is merely out of turn, as after damage, must not shift all those after it.
            time = max(seconds - self.origin, self.last + TICK)
        duration = self.period if self.avi or not frame.duration else frame.duration * self.unit
        self.last, self.next = time, time + duration
        return time, duration
