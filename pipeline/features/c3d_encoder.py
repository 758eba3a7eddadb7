"""C3D, from either of its published Sports-1M checkpoints."""

import re
from pathlib import Path

import torch
from torch import nn

from mimicap.model.c3d import C3D
from mimicap.pipeline.features.encoder import Encoder, load_weights, read_checkpoint, seeded
from mimicap.pipeline.video.sampling import Crop

# The key layout tells which checkpoint a file is, and so the channel order and mean that it expects.
MMACTION = ("rgb", (104.0, 117.0, 128.0))
CAFFE_PORT = ("bgr", (90.0, 98.0, 102.0))


def c3d_encoder(weights: Path | None, pool: bool) -> Encoder:
    """pool5, flat (8,192 numbers) or averaged over space (512)."""
    with seeded():
        model = C3D()
    channels, mean = MMACTION
    if weights:
        state = {key.removeprefix("backbone."): value for key, value in read_checkpoint(weights).items()}
        if "conv1a.conv.weight" not in state:
            channels, mean = CAFFE_PORT
        convolutions = {_our_name(key): value for key, value in state.items() if key.startswith("conv")}
        load_weights(model, convolutions, weights, "C3D")
    body = nn.Sequential(model, nn.AdaptiveAvgPool3d(1) if pool else nn.Identity(), nn.Flatten())
    return Encoder(
        body.to(memory_format=torch.channels_last_3d),
        Crop(scaled=128, size=112),
        mean,
        std=(1.0, 1.0, 1.0),
        channels=channels,
        name="c3d",
        layer="pool5 averaged" if pool else "pool5",
    )


def _our_name(key: str) -> str:
    """mmaction2's `conv1a.conv.weight` is `conv1.weight` here and in the Caffe port."""
    return re.sub(r"^(conv[12])a", r"\1", key).replace(".conv.", ".")
