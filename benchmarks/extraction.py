"""Time extraction, decoding included, beside two baselines in one run, and check that the vectors agree.

    python -m benchmarks.extraction VIDEOS [--clips N] [--device auto] [--backbone NAME] [--weights hub]

VIDEOS is a folder of videos, such as MSVD's. The second baseline needs opencv-python-headless.
"""

import argparse
import math
import os
from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np
import timm
import torch
from PIL import Image
from torch import Tensor, nn

from benchmarks.rows import Row, report, timed
from mimicap.pipeline.features.backbones import Timm
from mimicap.pipeline.features.encoder import read_checkpoint, seeded
from mimicap.pipeline.features.extractor import Extractor, open_extractor
from mimicap.pipeline.video.sampling import ROUNDING
from mimicap.pipeline.video.scan import VideoFile, scan

BASELINE_BATCH = {"cpu": 8, "cuda": 256}
# The mean cosine that counts as the same answer. The first baseline has our very pixels, and differs only by
# rounding (bfloat16 where the device has it). The usual script scales with PIL, and we with FFmpeg.
SAME_PIXELS, OTHER_SCALER = 0.999, 0.98
BARE, USUAL = "the bare timm forward pass on frames in memory", "OpenCV, timm's PIL transform, a batch a video"
Timed = tuple[Tensor, float]  # vectors and seconds


def ours(extractor: Extractor, videos: list[VideoFile]) -> Tensor:
    return torch.from_numpy(np.concatenate([result.vectors for result in extractor.extract(videos)])).float()


def frames_in_memory(extractor: Extractor, videos: list[VideoFile]) -> list[Tensor]:
    """Our own frames, normalised and batched for a plain timm model."""
    network, parts = extractor.network, []
    for spooled in extractor.decoders.decode(videos, network.crop, extractor.sampling):
        if count := len(spooled.decoded.times):
            parts.append(np.empty((count, network.crop.size, network.crop.size, 3), np.uint8))
            spooled.read(0, parts[-1])
    batches = torch.from_numpy(np.concatenate(parts)).split(BASELINE_BATCH[extractor.device.type])
    mean, std = network.mean.cpu(), network.std.cpu()
    return [((batch - mean) / std).permute(0, 3, 1, 2).contiguous() for batch in batches]


@torch.inference_mode()
def bare_forward(model: nn.Module, batches: list[Tensor], device: torch.device) -> Tensor:
    return torch.cat([model(batch.to(device)) for batch in batches]).cpu()


@torch.inference_mode()
def usual_script(model: nn.Module, videos: list[VideoFile], fps: float, device: torch.device) -> Tensor:
    transform = timm.data.create_transform(**timm.data.resolve_model_data_config(model))
    vectors = []
    for video in videos:
        capture, images, number, last = cv2.VideoCapture(str(video.path)), [], 0, -1
        rate = capture.get(cv2.CAP_PROP_FPS)
        while capture.grab():
            if (tick := math.floor((round(number / rate, 3) + ROUNDING) * fps)) > last:
                image = cv2.cvtColor(capture.retrieve()[1], cv2.COLOR_BGR2RGB)
                images.append(transform(Image.fromarray(image)))
                last = tick
            number += 1
        capture.release()
        if images:
            vectors.append(model(torch.stack(images).to(device)).cpu())
    return torch.cat(vectors)


def warm_then_timed(work: Callable[[], Tensor], warm_up: Callable[[], Tensor]) -> Timed:
    warm_up()
    return timed(work)


def timed_extraction(extractor: Extractor, videos: list[VideoFile]) -> Timed:
    return warm_then_timed(lambda: ours(extractor, videos), lambda: ours(extractor, videos[:1]))


def rows(
    folder: Path,
    clips: int | None = None,
    device: str = "auto",
    name: str = "resnet18.a1_in1k",
    weights: str = "hub",
    threads: int | None = None,
) -> list[Row]:
    videos, backbone = scan(folder)[:clips], Timm(name=name, weights=weights)
    file, threads = backbone.ensure_weights(), threads or os.cpu_count() or 1
    with open_extractor(backbone, file, device, threads) as extractor:
        card, bfloat16 = extractor.device, extractor.bfloat16
        with seeded():
            model = timm.create_model(name, num_classes=0).eval().to(card)
        if file:
            model.load_state_dict(read_checkpoint(file), strict=False)  # it has a classifier too
        batches = frames_in_memory(extractor, videos)
        default = timed_extraction(extractor, videos)
        bare = warm_then_timed(
            lambda: bare_forward(model, batches, card), lambda: bare_forward(model, batches[:1], card)
        )
        usual = warm_then_timed(
            lambda: usual_script(model, videos, backbone.fps, card),
            lambda: usual_script(model, videos[:1], backbone.fps, card),
        )

    def row(precision: str, own: Timed, baseline: str, theirs: Timed, least: float) -> Row:
        (found, our_seconds), (expected, seconds) = own, theirs
        alike = found.shape == expected.shape
        cosine = torch.cosine_similarity(found, expected).mean().item() if alike else math.nan
        work = f"Extraction, {name} in {precision}, {len(videos)} clips ({len(found):,} frames)"
        return Row(work, baseline, seconds, our_seconds, cosine >= least, f"mean cosine {cosine:.5f}")

    precision = "bfloat16" if bfloat16 else "float32"
    table = [row(precision, default, BARE, bare, SAME_PIXELS), row(precision, default, USUAL, usual, OTHER_SCALER)]
    if bfloat16:  # the baselines are in float32, so this tells how much of the gain is the precision's
        with open_extractor(backbone.model_copy(update={"precision": "float32"}), file, device, threads) as exact:
            table.append(row("float32", timed_extraction(exact, videos), BARE, bare, SAME_PIXELS))
    return table


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path, metavar="VIDEOS")
    parser.add_argument("--clips", type=int, help="use only the first N")
    parser.add_argument("--device", default="auto")
    parser.add_argument("--backbone", dest="name", default="resnet18.a1_in1k")
    parser.add_argument("--weights", default="hub", help="hub, random, a URL or a file")
    parser.add_argument("--threads", type=int)
    report(rows(**vars(parser.parse_args())))


if __name__ == "__main__":
    main()
