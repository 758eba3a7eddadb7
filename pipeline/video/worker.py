"""The decoder's process: `python -m mimicap.pipeline.video.worker SOCKET`. It never imports torch.

Decoders crash and hang on some files, and decord breaks CUDA if it is loaded first, so they live here. Each
request comes with an open file, into which the chosen frames go as raw RGB.
"""

import os
import resource
import signal
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from multiprocessing.connection import Connection
from multiprocessing.reduction import recv_handle
from typing import BinaryIO

import numpy as np
from av.video.stream import VideoStream

from mimicap.pipeline.core.errors import MimicapError
from mimicap.pipeline.video import images, with_decord, with_pyav
from mimicap.pipeline.video.deadline import set_deadline
from mimicap.pipeline.video.decoders import Decoded, Request
from mimicap.pipeline.video.header import Unreadable, early_end, open_stream
from mimicap.pipeline.video.sampling import Frame, Pictures
from mimicap.pipeline.video.seeking import Seeker, read_index

FORWARDS = {"decord": with_decord.frames, "pyav": with_pyav.frames}


class Attempt:
    """One decoder's go at one request."""

    def __init__(self, decoder: str, request: Request) -> None:
        self.request, self.result = request, Decoded(decoder)

    def run(self, spool: BinaryIO) -> Decoded:
        result = self.result
        try:
            for time, pixels in self._from_images() if result.decoder == "pillow" else self._from_video():
                _write(spool, pixels.tobytes())
                result.times.append(time)
        except MimicapError:
            raise
        except (Unreadable, images.BadImage) as error:
            result.problem = str(error)
        except Exception as error:  # whatever a native library makes of one file, the others must still be read
            result.problem = f"it could not be decoded ({getattr(error, 'strerror', None) or error})"
        return result

    def _from_video(self) -> Pictures:
        request, result = self.request, self.result
        with open_stream(request.excerpt.video.path) as stream:
            if result.decoder == "seeking":
                yield from self._by_seeking(stream)
            else:
                yield from self._pick(FORWARDS[result.decoder](stream, request.crop, self._damaged))
            if not result.times and (request.excerpt.whole or not result.duration):
                raise Unreadable("none of its frames could be decoded")
            if result.duration < request.excerpt.end:
                result.problem = early_end(stream, result.duration) or result.problem

    def _by_seeking(self, stream: VideoStream) -> Pictures:
        request, excerpt = self.request, self.request.excerpt
        index = read_index(excerpt.video, request.patience)
        stops = index.stops(excerpt, request.enough)
        if excerpt.whole and not stops:
            raise Unreadable("nothing would be skipped, so it is read as the workflow reads it")
        seeker = Seeker(stream, index, request.crop, self._damaged, request.patience)
        if stops:
            yield from ((frame.time, frame.pixels()) for frame in self._watched(seeker.at(stops)))
            self.result.duration = round(index.end, 3)
        else:
            yield from self._pick(seeker.since(excerpt.start))

    def _from_images(self) -> Pictures:
        request, excerpt = self.request, self.request.excerpt
        frames = images.frames(excerpt.video.path, request.crop, excerpt.fps)
        if not request.enough:
            yield from self._pick(frames)
        elif inside := list(excerpt.within(self._watched(frames))):
            for number in np.unique((np.arange(request.enough) + 0.5) * len(inside) // request.enough):
                set_deadline(request.patience)
                yield inside[int(number)].time, inside[int(number)].pixels()

    def _pick(self, frames: Iterable[Frame]) -> Pictures:
        return self.request.sampling.pick(self.request.excerpt.within(self._watched(frames)))

    def _watched(self, frames: Iterable[Frame]) -> Iterator[Frame]:
        for frame in frames:
            set_deadline(self.request.patience)
            self.result.duration = round(frame.time + frame.duration, 3)
            yield frame._replace(time=round(frame.time, 3))

    def _damaged(self) -> None:
        self.result.problem = "some of it is damaged or cut off"


def _write(spool: BinaryIO, pixels: bytes) -> None:
    try:
        spool.write(pixels)
        spool.flush()
    except OSError as error:
        raise MimicapError(
            f"{tempfile.gettempdir()}: decoded frames cannot be kept there ({error.strerror}). "
            "Free some disk space or set TMPDIR to another folder, and run the same command again."
        ) from error


def serve(parent: Connection) -> None:
    parent.send("ready")
    while True:
        decoder, request = parent.recv()
        reply: Decoded | MimicapError
        set_deadline(request.patience)
        # Closing the spool fails again if writing did, and by then the reply says so.
        with suppress(OSError), os.fdopen(recv_handle(parent), "wb") as spool:
            try:
                reply = Attempt(decoder, request).run(spool)
            except MimicapError as error:
                reply = error
        set_deadline(0)
        parent.send(reply)


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides what Ctrl-C means
    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    # FFmpeg's log goes to a file, off the user's terminal and where `with_decord` can see it grow.
    with tempfile.TemporaryFile() as log, suppress(EOFError, ConnectionError):
        os.dup2(log.fileno(), sys.stderr.fileno())
        serve(Connection(int(sys.argv[1])))


if __name__ == "__main__":
    main()
