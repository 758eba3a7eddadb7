"""DropConnect (Wan et al. 2013) on the hidden-to-hidden weights of a model's LSTMs."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch
from torch import nn


@contextmanager
def drop_connect(model: nn.Module, rate: float) -> Iterator[None]:
    """Run the forward and backward passes inside this. One mask serves a whole batch, at every time step.

    The weights are masked in place, since fused LSTM kernels take no other, and their gradients are masked after.
    """
    recurrent = [weight for name, weight in model.named_parameters() if "weight_hh" in name or "from_hidden" in name]
    masked = [(w, w.detach().clone(), nn.functional.dropout(torch.ones_like(w), rate)) for w in recurrent if rate]
    for weight, _, mask in masked:
        weight.detach().mul_(mask)
    yield
    for weight, whole, mask in masked:
        weight.detach().copy_(whole)
        if weight.grad is not None:
            weight.grad.mul_(mask)
