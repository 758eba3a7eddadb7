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

from mimicap.pipeline.core.errors import MimicapError
from mimicap.pipeline.video import with_decord, with_pyav
from mimicap.pipeline.video.decoders import Decoded, Request
from mimicap.pipeline.video.header import Unreadable, early_end, open_stream
from mimicap.pipeline.video.sampling import Frame

DECODERS = {"decord": with_decord.frames, "pyav": with_pyav.frames}


def decode(request: Request, spool: BinaryIO) -> Decoded:
    result = Decoded(request.decoder)

    def damaged() -> None:
        result.problem = "some of it is damaged or cut off"

    def watched(frames: Iterable[Frame]) -> Iterator[Frame]:
        for frame in frames:
            _deadline(request.patience)
            result.duration = round(frame.time + frame.duration, 3)
            yield frame._replace(time=round(frame.time, 3))

    try:
        with open_stream(request.path) as stream:
            frames = DECODERS[request.decoder](stream, request.crop, damaged)
            for time, pixels in request.sampling.pick(watched(frames)):
                _write(spool, pixels.tobytes())
                result.times.append(time)
            if not result.times:
                raise Unreadable("none of its frames could be decoded")
            result.problem = early_end(stream, result.duration) or result.problem
    except MimicapError:
        raise
    except Unreadable as error:
        result.problem = str(error)
    except Exception as error:  # whatever a native library makes of one file, the others must still be read
        result.problem = f"it could not be decoded ({getattr(error, 'strerror', None) or error})"
    return result


def _write(spool: BinaryIO, pixels: bytes) -> None:
    try:
        spool.write(pixels)
        spool.flush()
    except OSError as error:
        raise MimicapError(
            f"{tempfile.gettempdir()}: decoded frames cannot be kept there ({error.strerror}). "
            "Free some disk space or set TMPDIR to another folder, and run the same command again."
        ) from error


def _deadline(seconds: float) -> None:
    """SIGALRM has no handler, so the kernel ends this process: even in native code, even as an orphan."""
    signal.setitimer(signal.ITIMER_REAL, seconds)


def serve(parent: Connection) -> None:
    parent.send("ready")
    while True:
        request = parent.recv()
        reply: Decoded | MimicapError
        _deadline(request.patience)
        # Closing the spool fails again if writing did, and by then the reply says so.
        with suppress(OSError), os.fdopen(recv_handle(parent), "wb") as spool:
            try:
                reply = decode(request, spool)
            except MimicapError as error:
                reply = error
        _deadline(0)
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
