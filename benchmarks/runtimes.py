"""Extraction from MP4 files beside ONNX Runtime and OpenVINO, on the same weights and in the same precision.

    python -m benchmarks.runtimes VIDEOS [--backbone resnet18]

It needs the `bench` extra. A few of VIDEOS, such as MSVD's, are cut and written as H.264. A baseline is a plain
script: decord scales the frames as it decodes them, and the runtime runs the published network, exported to ONNX.
Each side has one thread, and its seconds are CPU time, with that of any decoder's process.
"""

import argparse
import os
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from importlib.util import find_spec
from itertools import islice
from pathlib import Path

import av
import numpy as np
import timm
import torch
import transformers

from benchmarks.extraction import SAME_PIXELS, ours
from benchmarks.rows import Row, report
from mimicap.pipeline.cli.estimate.timing import cpu_seconds
from mimicap.pipeline.config import load_config
from mimicap.pipeline.core.devices import has_bfloat16
from mimicap.pipeline.features.backbones import Hub, Timm
from mimicap.pipeline.features.encoder import Encoder, read_checkpoint
from mimicap.pipeline.features.extractor import open_extractor
from mimicap.pipeline.features.hub_encoder import ImageVector
from mimicap.pipeline.video.sampling import ROUNDING
from mimicap.pipeline.video.scan import VideoFile, scan

CLIPS = {"resnet18": 4, "siglip": 2}
SECONDS, BATCH, ROUNDS = 8, 8, 3  # at 1 or 3 frames a second, no batch is padded
EXTRA = ("onnxruntime", "onnxscript", "openvino")
Network = Callable[[np.ndarray], np.ndarray]
# Both runtimes would report their use to their makers.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
sys.modules["openvino_telemetry"] = None  # OpenVINO then uses a stub


def as_mp4(videos: Sequence[VideoFile], folder: Path) -> Iterator[VideoFile]:
    """The first seconds of each video that is long enough, at its own size and rate."""
    for video in videos:
        with av.open(video.path) as source:
            if source.duration < (SECONDS + 1) * av.time_base:
                continue
            path, original = folder / f"{video.video_id}.mp4", source.streams.video[0]
            rate = round(original.average_rate)
            with av.open(path, "w") as container:
                stream = container.add_stream("libx264", rate, {"preset": "veryfast"})
                stream.width, stream.height = original.width // 2 * 2, original.height // 2 * 2
                for frame in islice(source.decode(original), SECONDS * rate):
                    container.mux(stream.encode(av.VideoFrame.from_ndarray(frame.to_ndarray(format="rgb24"), "rgb24")))
                container.mux(stream.encode())
        yield VideoFile.at(path)


def export(backbone: Timm | Hub, weights: Path, side: int, file: Path) -> None:
    if isinstance(backbone, Hub):
        model = ImageVector(transformers.AutoModel.from_pretrained(weights))
    else:
        model = timm.create_model(backbone.name, num_classes=0)
        model.load_state_dict(read_checkpoint(weights), strict=False)  # it has a classifier too
    torch.onnx.export(model.eval(), (torch.zeros(BATCH, 3, side, side),), file, input_names=["images"], verbose=False)


def onnx_runtime(file: Path) -> Network:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(file, options, providers=["CPUExecutionProvider"])
    return lambda images: session.run(None, {"images": images})[0]


def open_vino(file: Path, bfloat16: bool) -> Network:
    import openvino

    options = {"INFERENCE_PRECISION_HINT": "bf16" if bfloat16 else "f32", "INFERENCE_NUM_THREADS": 1}
    model = openvino.Core().compile_model(file, "CPU", options | {"ENABLE_CPU_PINNING": False})
    return lambda images: model(images)[0]


def plain_script(network: Network, encoder: Encoder, fps: float, videos: Sequence[VideoFile]) -> torch.Tensor:
    import decord

    mean, std, vectors = encoder.mean.numpy(), encoder.std.numpy(), []
    for video in videos:
        with av.open(video.path) as container:
            stream = container.streams.video[0]
            width, height = encoder.crop.scaled_shape(stream.width, stream.height)
        reader = decord.VideoReader(str(video.path), width=width, height=height, num_threads=1)
        ticks = np.floor((reader.get_frame_timestamp(range(len(reader)))[:, 0] + ROUNDING) * fps)
        frames = np.stack([*map(encoder.crop.centre, reader.get_batch(np.unique(ticks, True)[1]).asnumpy())])
        images = np.ascontiguousarray(((frames - mean) / std).transpose(0, 3, 1, 2))
        vectors += [network(images[at : at + BATCH]) for at in range(0, len(images), BATCH)]
    return torch.from_numpy(np.concatenate(vectors))


def compare(name: str, backbone: Timm | Hub, videos: list[VideoFile], file: Path, bfloat16: bool) -> Iterator[Row]:
    """The sides take turns, and each keeps its best round."""
    weights = backbone.ensure_weights()
    with open_extractor(
        backbone.model_copy(update={"precision": "auto" if bfloat16 else "float32"}), weights, "cpu", 1
    ) as extractor:
        if not file.exists():
            export(backbone, weights, extractor.network.crop.size, file)
        networks = {} if bfloat16 else {"ONNX Runtime": onnx_runtime(file)}  # on a CPU it has no bfloat16
        networks["OpenVINO"] = open_vino(file, bfloat16)
        sides = {
            side: partial(plain_script, network, extractor.network, backbone.fps) for side, network in networks.items()
        }
        sides["ours"] = partial(ours, extractor)
        vectors, seconds = {}, dict.fromkeys(sides, float("inf"))
        for side, extract in [*sides.items()] * ROUNDS:
            began = cpu_seconds()
            vectors[side] = extract(videos)
            seconds[side] = min(seconds[side], cpu_seconds() - began)
    precision = "bfloat16" if bfloat16 else "float32"
    work = f"Extraction, `{name}` in {precision}, {len(videos)} MP4 files ({len(vectors['ours'])} frames), CPU time"
    for side in networks:
        cosine = torch.cosine_similarity(vectors["ours"], vectors[side]).mean().item()
        yield Row(
            work,
            f"decord and {side}",
            seconds[side],
            seconds["ours"],
            cosine >= SAME_PIXELS,
            f"mean cosine {cosine:.5f}",
        )


def rows(folder: Path, names: Sequence[str] = tuple(CLIPS)) -> Iterator[Row]:
    if absent := [library for library in EXTRA if not find_spec(library)]:
        print(f"Left out: the runtimes, which need {', '.join(absent)}. `make bench` installs them.", file=sys.stderr)
        return
    threads = torch.get_num_threads()
    with tempfile.TemporaryDirectory() as scratch:
        videos = list(islice(as_mp4(scan(folder), Path(scratch)), max(CLIPS[name] for name in names)))
        if not videos:
            raise SystemExit(f"error: {folder}: no video in it lasts {SECONDS + 1} s. Give another folder.")
        for name in names:
            backbone, file = load_config({}).backbones[name], Path(scratch, f"{name}.onnx")
            for bfloat16 in sorted({False, has_bfloat16(torch.device("cpu"))}):
                yield from compare(name, backbone, videos[: CLIPS[name]], file, bfloat16)
    torch.set_num_threads(threads)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path, metavar="VIDEOS")
    parser.add_argument("--backbone", choices=CLIPS)
    options = parser.parse_args()
    report(rows(options.folder, [options.backbone] if options.backbone else [*CLIPS]))


if __name__ == "__main__":
    main()
