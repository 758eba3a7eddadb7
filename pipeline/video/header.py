"""Open a video, refuse what is past the limits, and read what its header claims."""

import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import av
from av.stream import Disposition
from av.video.stream import VideoStream

MAX_FILE_BYTES = 64 << 30
MAX_SIDE = 8192  # 8K is 7,680 or 8,192 wide
MAX_ASPECT = 32
# Codecs' delays start the sound and the pictures of an ordinary file up to this many seconds apart.
CODEC_DELAY = 0.25
# Headers of sound files overstate the length by a frame or two.
SLACK_SECONDS = 0.5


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
        stream = max(moving, key=_merit)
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


def is_broadcast(stream: VideoStream) -> bool:
    """Such formats (.ts, .mpg) are often joined end to end, each part with a clock of its own."""
    return bool(stream.container.format.flags & av.format.Flags.ts_discont.value)  # type: ignore[operator]


def lead_seconds(stream: VideoStream) -> float:
    """The time at which a player shows the first picture, which may be well into the sound."""
    first = getattr(stream.container, "start_time", None)
    if first is None or stream.start_time is None:
        return 0.0
    lead = stream.start_time * float(stream.time_base or 0) - first / av.time_base
    return lead if lead > CODEC_DELAY else 0.0


def early_end(stream: VideoStream, end: float) -> str | None:
    """The reason, if pictures that stop at `end` seconds are fewer than the header promises."""
    if not (claimed := _claimed_seconds(stream)):
        return None
    whole_file = _claims_the_files_length(stream)
    claimed += 0 if whole_file else lead_seconds(stream)
    if claimed - end <= SLACK_SECONDS or (whole_file and claimed - _sound_seconds(stream) <= SLACK_SECONDS):
        return None
    return f"it ends after {end:.1f} of the {claimed:.1f} s in its header"


def _merit(stream: VideoStream) -> tuple[bool, bool, int]:
    """As ffmpeg chooses, the default track or else the largest. A thumbnail comes last, whatever its marks."""
    if stream.codec_context is None:
        return False, False, 0
    frames = stream.frames or (_claimed_seconds(stream) or 0) * (stream.guessed_rate or 0)
    return round(frames) != 1, bool(stream.disposition & Disposition.default), stream.width * stream.height


def _claims_the_files_length(stream: VideoStream) -> bool:
    """WMV has one length for all tracks, and FFmpeg lends the file's to a track that it knows too little of."""
    if stream.frames or not stream.duration:
        return False
    lengths = [sound.duration * (sound.time_base or 0) for sound in stream.container.streams.audio if sound.duration]
    whole = (getattr(stream.container, "duration", None) or 0) / av.time_base
    return any(abs(stream.duration * (stream.time_base or 0) - length) < 0.002 for length in [whole, *lengths])


def _sound_seconds(stream: VideoStream) -> float:
    """How far the sound really goes, by its packets."""
    last = 0.0
    with av.open(stream.container.name, metadata_errors="ignore") as container, suppress(av.FFmpegError, IndexError):
        first = (container.start_time or 0) / av.time_base
        for packet in container.demux(container.streams.audio) if container.streams.audio else ():
            if packet.pts is not None:
                last = max(last, float((packet.pts + (packet.duration or 0)) * packet.time_base) - first)
    return last


def _claimed_seconds(stream: VideoStream) -> float | None:
    """How long the header says the pictures last. The sound may rightly last longer."""
    unit = float(stream.time_base or 0)
    if is_avi(stream):  # FFmpeg shortens a cut-off AVI's duration, but leaves its frame count
        return stream.frames * unit
    if stream.duration and not ("DURATION" in stream.metadata and "matroska" in stream.container.format.name):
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
