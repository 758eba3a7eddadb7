"""How the time of `mimicap caption` grows with a video's length.

    python -m benchmarks.long_video VIDEO [--model small]

VIDEO is any footage. Ten seconds of it are made into 720p H.264, and repeated to make five minutes. Seconds are
CPU time where that is less than wall time, which leaves out other load.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from itertools import cycle, islice
from pathlib import Path

import av

from benchmarks.rows import Row, report
from mimicap.pipeline.cli.estimate.timing import timed
from mimicap.pipeline.drafting.settings import DEFAULT_MODEL

SHORT, LONG, RATE = 10, 300, 25
MODELS = ("small", DEFAULT_MODEL)


def rows(footage: Path, scratch: Path, device: str = "auto", models: Sequence[str] = MODELS) -> Iterator[Row]:
    short, long = scratch / "short.mp4", scratch / "long.mp4"
    _encode(footage, short)
    _repeat(short, long)
    for model in models:
        _caption(short, model, device)  # downloads the model, and brings its files into memory
        (short_end, short_seconds), (long_end, long_seconds) = (_caption(each, model, device) for each in (short, long))
        yield Row(
            f"`mimicap caption --model {model}` on {LONG // 60} minutes",
            f"the same on {SHORT} s",
            short_seconds,
            long_seconds,
            (round(short_end), round(long_end)) == (SHORT, LONG),
            f"captions of {short_end:.0f} s and {long_end:.0f} s",
        )


def _caption(video: Path, model: str, device: str) -> tuple[float, float]:
    """The second at which the caption ends, and the whole command's time."""
    command = [sys.executable, "-m", "mimicap", "caption", str(video), "--model", model, "--device", device, "--json"]
    command += ["--like", "There is a heron standing in the river."]
    done, seconds = timed(lambda: subprocess.run(command, capture_output=True, text=True))
    if done.returncode:
        sys.exit(done.stderr)
    return json.loads(done.stdout)["end"], seconds


def _encode(footage: Path, short: Path) -> None:
    with av.open(str(footage)) as source, av.open(str(short), "w") as out:
        stream = out.add_stream("h264", RATE, {"preset": "veryfast"}, width=1280, height=720, bit_rate=4_000_000)
        for frame in islice(cycle(source.decode(video=0)), SHORT * RATE):
            # A new frame has no time or type of its own, so the encoder chooses the key frames.
            out.mux(stream.encode(av.VideoFrame.from_ndarray(frame.to_ndarray(format="rgb24"), "rgb24")))
        out.mux(stream.encode())


def _repeat(short: Path, long: Path) -> None:
    with av.open(str(short)) as source, av.open(str(long), "w") as out:
        track = source.streams.video[0]
        stream = out.add_stream_from_template(track)
        for start in range(0, LONG, SHORT):
            source.seek(0)
            shift = round(start / track.time_base)
            for packet in source.demux(track):
                if packet.size:
                    packet.stream, packet.pts, packet.dts = stream, packet.pts + shift, packet.dts + shift
                    out.mux(packet)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("footage", type=Path, metavar="VIDEO")
    parser.add_argument("--model", action="append", help="the small model and the default one, if none is given")
    parser.add_argument("--device", default="auto")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        report(rows(options.footage, Path(scratch), options.device, options.model or MODELS))


if __name__ == "__main__":
    main()
