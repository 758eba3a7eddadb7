"""Decode videos side by side in child processes, and hand them back in the order asked."""

import os
import signal
import subprocess
import sys
import tempfile
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from multiprocessing import Pipe
from multiprocessing.reduction import send_handle
from queue import LifoQueue
from typing import IO

import numpy as np

from mimicap.pipeline.core.errors import MimicapError
from mimicap.pipeline.video.excerpt import Excerpt
from mimicap.pipeline.video.images import is_image
from mimicap.pipeline.video.sampling import Crop, Sampling
from mimicap.pipeline.video.scan import VideoFile

# A decoder that gives no frame for this many seconds has hung.
PATIENCE = 30.0


@dataclass(frozen=True)
class Request:
    """Each of `decoders` is tried in turn, until one meets no problem."""

    excerpt: Excerpt
    decoders: tuple[str, ...]
    crop: Crop
    sampling: Sampling
    patience: float
    enough: int | None = None


@dataclass
class Decoded:
    """What came of one decoder's attempt at one video. `times` are those of the frames that were kept."""

    decoder: str
    times: list[float] = field(default_factory=list)
    duration: float = 0.0
    problem: str | None = None


@dataclass(frozen=True)
class Spooled:
    """A decoded video. Its frames wait in a nameless file, so an hour of them needs no more memory."""

    video: VideoFile
    decoded: Decoded
    spool: IO[bytes]

    def read(self, first: int, into: np.ndarray) -> None:
        """Fill `into` (frames, height, width, 3) from frame `first` on. The last frame pads a short video."""
        size = into[0].nbytes
        count = min(len(into), len(self.decoded.times) - first)
        os.preadv(self.spool.fileno(), [into[:count].data], first * size)
        into[count:] = into[count - 1]


class Decoders:
    """Up to `count` decoders' processes. Each starts when first needed, and again after a crash."""

    def __init__(self, count: int, patience: float = PATIENCE) -> None:
        self.patience = patience
        self._children = [_Child() for _ in range(count)]
        self._idle: LifoQueue[_Child] = LifoQueue()
        for child in self._children:
            self._idle.put(child)
        self._threads = ThreadPoolExecutor(count)

    def decode(self, videos: Iterable[VideoFile], crop: Crop, sampling: Sampling) -> Iterator[Spooled]:
        """Yield each video in turn. Its frames can be read until the next is asked for."""
        return self._in_order(
            Request(Excerpt(video), ("decord", "pyav"), crop, sampling.for_video(video.video_id), self.patience)
            for video in videos
        )

    def decode_excerpts(
        self,
        excerpts: Iterable[Excerpt],
        crop: Crop,
        sampling: Callable[[Excerpt], Sampling],
        enough: int | None = None,
    ) -> Iterator[Spooled]:
        """Like `decode`, for parts of videos, which are reached by seeking, and for images.

        With `enough`, a long excerpt or a folder of frames gives up to that many frames from all along it, in place
        of those that its sampling would pick. `duration` is the video's, or no less than the excerpt's end.
        """
        return self._in_order(
            Request(_anchored(excerpt), _decoders_for(excerpt), crop, sampling(excerpt), self.patience, enough)
            for excerpt in excerpts
        )

    def close(self) -> None:
        for child in self._children:
            child.retire()
        self._threads.shutdown(cancel_futures=True)

    def _in_order(self, requests: Iterable[Request]) -> Iterator[Spooled]:
        ahead: deque[Future[Spooled]] = deque()
        for request in requests:
            ahead.append(self._threads.submit(self._decode, request))
            if len(ahead) > 2 * len(self._children):
                yield from _lend(ahead.popleft().result())
        while ahead:
            yield from _lend(ahead.popleft().result())

    def _decode(self, request: Request) -> Spooled:
        spool = tempfile.TemporaryFile()  # noqa: SIM115 (`_lend` closes it)
        child = self._idle.get()
        try:
            for decoder in request.decoders:
                os.lseek(spool.fileno(), 0, os.SEEK_SET)
                decoded = child.ask(decoder, request, spool)
                if not decoded.problem:
                    break
        finally:
            self._idle.put(child)
        if not decoded.times and not decoded.problem:
            decoded.problem = _outside(request.excerpt, decoded.duration)
        return Spooled(request.excerpt.video, decoded, spool)


def _anchored(excerpt: Excerpt) -> Excerpt:
    """A decoder keeps the working folder that it started in, which its caller may since have left."""
    return excerpt._replace(video=excerpt.video._replace(folder=excerpt.video.folder.absolute()))


def _decoders_for(excerpt: Excerpt) -> tuple[str, ...]:
    if excerpt.video.path.is_dir() or is_image(excerpt.video.path):
        return ("pillow",)
    # decord vouches for its frames only once it has read to the end.
    return ("seeking", "decord", "pyav") if excerpt.whole else ("seeking", "pyav")


def _outside(excerpt: Excerpt, duration: float) -> str:
    if duration > excerpt.end:
        return f"it has no frame before {excerpt.end:g} s"
    return f"it has no frame from {excerpt.start:g} s on, as it is {duration:g} s long"


def _lend(spooled: Spooled) -> Iterator[Spooled]:
    with spooled.spool:
        yield spooled


class _Child:
    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._retired = False
        self._starting = threading.Lock()

    def ask(self, decoder: str, request: Request, spool: IO[bytes]) -> Decoded:
        process = self._running()
        try:
            self._link.send((decoder, request))
            send_handle(self._link, spool.fileno(), process.pid)
            reply = self._link.recv()
        except (EOFError, ConnectionError):
            if process.wait() == -signal.SIGALRM:
                problem = f"the decoder hung, and was stopped after {request.patience:g} s without a frame"
            else:
                problem = f"the decoder crashed (exit status {process.returncode})"
            return Decoded(decoder, problem=problem)
        if isinstance(reply, MimicapError):
            raise reply
        return reply

    def retire(self) -> None:
        with self._starting:
            self._retired = True
            if self._process:
                self._process.kill()
                self._process.wait()

    def _running(self) -> subprocess.Popen[bytes]:
        with self._starting:
            if self._retired:
                raise RuntimeError("the decoders are closed")
            if self._process is None or self._process.poll() is not None:
                self._process = self._start()
            return self._process

    def _start(self) -> subprocess.Popen[bytes]:
        """A new interpreter: a fork would copy torch, and `multiprocessing` would import the main module."""
        self._link, theirs = Pipe()
        with theirs:
            process = subprocess.Popen(
                [sys.executable, "-P", "-m", "mimicap.pipeline.video.worker", str(theirs.fileno())],
                pass_fds=[theirs.fileno()],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
            )
        try:
            self._link.recv()
        except EOFError:
            raise MimicapError(
                f"the video decoder did not start (exit status {process.wait()}). See its message above, "
                "and check that `python -c 'import av'` works."
            ) from None
        return process
