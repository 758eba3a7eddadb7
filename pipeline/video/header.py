"""Open a video, refuse what is past the limits, and read what its header claims."""

import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import av
from av.stream import Disposition
from av.video.stream import VideoStream

MAX_FILE_BYTES = 64 << 30
MAX_SIDE = 8192  # 8K is 7,680 or 8,192 wide
MAX_ASPECT = 32


class Unreadable(Exception):
    """A video gives no frames, or a decoder cannot go on. The message is the status row's reason."""


@contextmanager
def open_stream(path: Path) -> Iterator[VideoStream]:
    """Yield the file's main video stream."""
    _check_file(path)
    try:
        # Absolute, or FFmpeg would take a name such as `concat:a.mp4` for a protocol.
        container = av.open(str(path.absolute()), metadata_errors="ignore")
    except av.FFmpegError as error:
        raise Unreadable("it is not a video, or its header is damaged or missing") from error
    with container:
        moving = [s for s in container.streams.video if not s.disposition & Disposition.attached_pic]
        if not moving:
            raise Unreadable("it has sound but no pictures" if container.streams.audio else "it has no video")
        stream = max(moving, key=lambda stream: bool(stream.disposition & Disposition.default))
        if stream.codec_context is None:
            raise Unreadable("there is no decoder for its codec")
        stream.codec_context.thread_count = 1  # the cores are shared out among decoders
        if stream.width and stream.height:
            display_shape(stream, stream.width, stream.height)
        yield stream


def display_shape(stream: VideoStream, width: int, height: int) -> tuple[float, float]:
    """The shape in which a frame of this many pixels is shown, since pixels need not be square."""
    if max(width, height) > MAX_SIDE:
        raise Unreadable(f"its frames are {width}x{height}, and the limit is {MAX_SIDE:,} pixels a side")
    shown = float(width * (stream.sample_aspect_ratio or 1))
    if not 1 / MAX_ASPECT <= shown / height <= MAX_ASPECT:
        raise Unreadable(f"its frames are {shown:.0f}x{height}, and the limit on shape is {MAX_ASPECT} to 1")
    return shown, height


def is_avi(stream: VideoStream) -> bool:
    """AVI stores frames in decoding order at a fixed rate, with no times at which to show them."""
    return stream.container.format.name == "avi"


def claimed_seconds(stream: VideoStream) -> float | None:
    """How long the header says the pictures last. The sound may rightly last longer."""
    unit = float(stream.time_base or 0)
    if is_avi(stream):  # FFmpeg shortens a cut-off AVI's duration, but leaves its frame count
        return stream.frames * unit
    if stream.duration:
        return stream.duration * unit
    start = (stream.start_time or 0) * unit
    try:
        hours, minutes, seconds = map(float, stream.metadata["DURATION"].split(":"))  # Matroska's way
        return hours * 3600 + minutes * 60 + seconds - start
    except (KeyError, ValueError):
        whole = getattr(stream.container, "duration", None)
        return whole / av.time_base - start if whole and len(stream.container.streams) == 1 else None


def _check_file(path: Path) -> None:
    try:
        found = path.stat()
        if not stat.S_ISREG(found.st_mode):
            raise Unreadable("it is not a regular file")
        path.open("rb").close()
    except OSError as error:
        raise Unreadable(f"it cannot be opened ({error.strerror})") from error
    if found.st_size == 0:
        raise Unreadable("the file is empty")
    if found.st_size > MAX_FILE_BYTES:
        raise Unreadable(f"the file has {found.st_size / 2**30:.1f} GiB, and the limit is {MAX_FILE_BYTES >> 30}")
