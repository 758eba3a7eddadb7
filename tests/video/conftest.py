"""Videos whose frames show their own number, and ways to read them back."""

import functools
from contextlib import closing
from fractions import Fraction
from types import SimpleNamespace

import av
import numpy as np
import pytest

from mimicap.pipeline.core import tables
from mimicap.pipeline.features import shards
from mimicap.pipeline.features.backbones import Timm
from mimicap.pipeline.video.decoders import Decoders
from mimicap.pipeline.video.excerpt import Excerpt
from mimicap.pipeline.video.sampling import AtRate, Crop
from mimicap.pipeline.video.scan import VideoFile

BITS = 1 << np.arange(16)
WHOLE_FRAME = Crop(32, 32, squash=True)
THREE_A_SECOND = AtRate(3)


def numbered(number, width, height):
    """A 4x4 grid of dark and light cells, one for each bit. It survives any codec and any scaling."""
    cells = np.where(number & BITS, 235, 20).astype(np.uint8).reshape(4, 4)
    grey = cells[np.arange(height) * 4 // height][:, np.arange(width) * 4 // width]
    return np.repeat(grey[..., None], 3, axis=2)


def number_shown(pixels):
    step = len(pixels) // 4
    return int(BITS[pixels[step // 2 :: step, step // 2 :: step, 1].ravel() > 128].sum())


def write_video(
    path,
    frames=50,
    rate=25,
    size=(64, 48),
    codec="libx264",
    pixels="yuv420p",
    draw=numbered,
    mux=None,
    **set_,
):
    """`frames` is a count, or the numbers of the frames to write. Frame n is shown at n / rate seconds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with av.open(str(path), "w", options=mux or {}) as container:
        options = {"preset": "veryfast"} if codec == "libx264" else {}
        stream = container.add_stream(codec, rate, options=options)
        stream.width, stream.height, stream.pix_fmt, stream.thread_count = *size, pixels, 1
        for name, value in set_.items():
            setattr(stream.codec_context, name, value)
        for number in range(frames) if isinstance(frames, int) else frames:
            frame = av.VideoFrame.from_ndarray(draw(number, *size), "rgb24")
            frame = frame.reformat(format=pixels, dst_colorspace=set_.get("colorspace"))
            frame.pts, frame.time_base = number, 1 / Fraction(rate)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def scene(number, width, height):
    """Smooth colours that differ from frame to frame."""
    y, x = np.mgrid[:height, :width]
    waves = [np.sin(x / (7 + c * 5) + y / (19 - c * 4) + number * (c + 1) * 0.7) for c in range(3)]
    return (128 + 100 * np.stack(waves, axis=2)).astype(np.uint8)


@pytest.fixture(scope="session")
def video():
    return write_video


@pytest.fixture(scope="session")
def scenery():
    return functools.partial(write_video, draw=scene)


@pytest.fixture(scope="session")
def grid():
    return numbered


@pytest.fixture(scope="session")
def pool():
    with closing(Decoders(1)) as decoders:
        yield decoders


@pytest.fixture(scope="session")
def decode(pool):
    """Decode one file, or a `part` of it: the fields of `Decoded`, the `frames`, and the `numbers` that they show."""

    def run(path, sampling=THREE_A_SECOND, crop=WHOLE_FRAME, decoders=pool, part=None, enough=None):
        if part is None:
            results = decoders.decode([VideoFile.at(path)], crop, sampling)
        else:
            results = decoders.decode_excerpts([Excerpt(VideoFile.at(path), *part)], crop, lambda _: sampling, enough)
        for spooled in results:
            frames = np.empty((len(spooled.decoded.times), crop.size, crop.size, 3), np.uint8)
            if len(frames):
                spooled.read(0, frames)
        numbers = [number_shown(frame) for frame in frames] if crop == WHOLE_FRAME else None
        return SimpleNamespace(**vars(spooled.decoded), frames=frames, numbers=numbers)

    return run


@pytest.fixture(scope="session")
def tiny():
    return Timm(name="test_resnet", weights="random", size=32)


@pytest.fixture(scope="session")
def stored():
    """A shard's two files, read back as `recipe`, `status` by id, `ids`, `times` and `vectors`."""

    def read(features, status):
        rows = tables.FEATURES.read(features).to_pydict()
        return SimpleNamespace(
            recipe=tables.FEATURES.about(features)["recipe"],
            status={row["video_id"]: row for row in tables.VIDEOS.read(status).to_pylist()},
            ids=rows["video_id"],
            times=rows["time"],
            vectors=np.array(rows["vector"], np.float32),
        )

    return read


@pytest.fixture
def extracted(tmp_path, stored):
    """Run a stage on a whole folder as one shard, on the CPU."""

    def run(folder, backbone, stage=shards.extract, **arguments):
        outputs = tmp_path / "out" / "features.parquet", tmp_path / "out" / "status.parquet"
        stage(folder, 0, 1, backbone, *outputs, **{"device": "cpu", **arguments})
        return stored(*outputs)

    return run
