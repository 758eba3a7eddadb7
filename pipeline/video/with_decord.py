"""Decode with decord, which is trusted only with a sound, ordinary file."""

import os
import sys
from bisect import bisect_right
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from av.video.stream import VideoStream

from mimicap.pipeline.video import with_pyav
from mimicap.pipeline.video.header import Unreadable, display_shape, is_avi, lead_seconds
from mimicap.pipeline.video.sampling import ROUNDING, Crop, Frame


def frames(stream: VideoStream, crop: Crop, damaged: Callable[[], None]) -> Iterator[Frame]:
    """Every frame, or an exception. decord cannot tell which frames are sound once some are not."""
    if is_avi(stream) or len(stream.container.streams.video) > 1:
        raise Unreadable("decord cannot time this file's frames, or may choose another stream")
    first = next(stream.container.decode(stream))  # type: ignore[attr-defined]
    if with_pyav.orientation(first) != with_pyav.UPRIGHT or first.interlaced_frame:
        raise Unreadable("turning, mirroring and interlacing are dealt with in one place, with PyAV")

    logged, lead = _logged_bytes(), lead_seconds(stream)
    reader = _Forwards(stream.container.name, *crop.scaled_shape(*display_shape(stream, stream.width, stream.height)))
    for index, (start, end) in enumerate(reader.spans.tolist()):
        yield Frame(lead + start, end - start, partial(lambda index: crop.centre(reader.read(index)), index))
    reader.read(len(reader.spans) - 1)  # damage after the last frame that was wanted counts too
    # When FFmpeg patches up a frame, a line in its log is the only sign that decord gives.
    if _logged_bytes() > logged:
        damaged()


def _logged_bytes() -> int:
    return os.fstat(sys.stderr.fileno()).st_size


class _Forwards:
    """A decord reader that never seeks, since a seek can land on the wrong frame and say nothing."""

    def __init__(self, path: str, width: int, height: int) -> None:
        import decord

        decord.logging.set_level(decord.logging.INFO)  # the level at which FFmpeg says that it hid damage
        self.reader = decord.VideoReader(path, width=width, height=height, num_threads=1, fault_tol=0)
        self.spans = self.reader.get_frame_timestamp(range(len(self.reader)))
        if abs(self.spans[0, 0]) > ROUNDING or not (np.diff(self.spans[:, 0]) > 0).all():
            raise Unreadable("decord's timestamps do not rise from zero")
        self.keys = [*self.reader.get_key_indices(), sys.maxsize]
        self.position, self.shape = 0, (height, width, 3)

    def read(self, index: int) -> np.ndarray:
        while self.position <= index:
            # `skip_frames` saves the scaling, but seeks if it would reach a key frame.
            skip = min(index, self.keys[bisect_right(self.keys, self.position)] - 1) - self.position
            if skip:
                self.reader.skip_frames(skip)
            self.latest = self.reader.next()
            self.position += skip + 1
        if self.latest.shape != self.shape:
            raise Unreadable("at some narrow widths decord takes the padding of a row for a fourth channel")
        return self.latest.asnumpy()
