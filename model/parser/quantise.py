"""Store matrices as 8-bit integers with a scale for each row, at a quarter of their size."""

from collections.abc import Mapping

import torch
from torch import Tensor

SCALE = ".scale"


def quantise(weights: Mapping[str, Tensor]) -> dict[str, Tensor]:
    stored = {}
    for name, tensor in weights.items():
        if tensor.dim() == 2:
            scale = tensor.abs().amax(1, keepdim=True).clamp(min=1e-8) / 127
            stored[name] = (tensor / scale).round().to(torch.int8)
            stored[name + SCALE] = scale
        else:
            stored[name] = tensor.clone()
    return stored


def dequantise(stored: Mapping[str, Tensor]) -> dict[str, Tensor]:
    return {
        name: tensor * stored[name + SCALE] if tensor.dtype == torch.int8 else tensor
        for name, tensor in stored.items()
        if not name.endswith(SCALE)
    }
