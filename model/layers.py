"""Two of PyTorch's layers, mended where a device serves them badly. Their weights and meaning are PyTorch's."""

from contextlib import AbstractContextManager, nullcontext
from typing import Any

import torch
from torch import Tensor, nn

LEVELS = 1 << 16


def without_autocast(device: torch.device) -> AbstractContextManager[Any]:
    return torch.autocast(device.type, enabled=False) if is_autocast(device) else nullcontext()


def is_autocast(device: torch.device) -> bool:
    return torch.amp.is_autocast_available(device.type) and torch.is_autocast_enabled(device.type)


class Lstm(nn.LSTM):
    """On a card it runs in float32. Under autocast cuDNN would take float16, whose small gradients vanish unscaled."""

    def forward(self, inputs: Any, state: Any = None) -> Any:
        if inputs.is_cpu:
            return super().forward(inputs, state)
        with without_autocast(inputs.device):
            dtype = self.all_weights[0][0].dtype
            return super().forward(inputs.to(dtype), state and tuple(part.to(dtype) for part in state))


class Dropout(nn.Dropout):
    """A CPU draws one random number at a time, so here each 64-bit number decides four values."""

    def forward(self, values: Tensor) -> Tensor:
        if not (self.training and 0 < self.p < 1 and values.is_cpu):
            return super().forward(values)
        drawn = torch.empty((values.numel() + 3) // 4, dtype=torch.int64).random_(-(1 << 63), None).view(torch.int16)
        kept = drawn[: values.numel()].view(values.shape) >= int(self.p * LEVELS) - LEVELS // 2
        return values * (kept.to(values.dtype) / (1 - self.p))
