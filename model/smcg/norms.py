"""The normalisation in Eq. 5, and the batch normalisation that SMCG(BN) puts in its place.

Both take `values` [rows, beams, width], the time step, and in training `live` [rows]: False past a caption's end.
"""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from mimicap.model.layers import without_autocast

EPSILON = 1e-5


class LayerNorm(nn.Module):
    """Over the whole vector, with nothing learnt."""

    def forward(self, values: Tensor, position: int, live: Tensor | None) -> Tensor:
        return functional.layer_norm(values, values.shape[-1:], eps=EPSILON)


class StepBatchNorm(nn.Module):
    """Batch normalisation with running statistics for each time step, since early steps differ from late ones.

    Padding never counts. At test time only the running statistics are used, so a caption does not depend on
    what shares its batch. A step too late to have any borrows those of the last step that has.
    """

    STEPS = 32
    MOMENTUM = 0.05
    FEWEST_ROWS = 8  # fewer give statistics too noisy to use or to keep

    mean: Tensor
    variance: Tensor
    updates: Tensor

    def __init__(self, width: int) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(self.STEPS, width))
        self.register_buffer("variance", torch.ones(self.STEPS, width))
        self.register_buffer("updates", torch.zeros(self.STEPS))

    def forward(self, values: Tensor, position: int, live: Tensor | None) -> Tensor:
        values = values.to(self.mean.dtype)
        known = (self.updates.count_nonzero() - 1).clamp(0, position).view(1)
        mean, variance = self.mean.index_select(0, known), self.variance.index_select(0, known)
        if not (self.training and live is not None and position < self.STEPS):
            return (values - mean) * (variance + EPSILON).rsqrt()
        with torch.no_grad(), without_autocast(values.device):
            count = live.sum()
            enough = count >= self.FEWEST_ROWS
            weights = (live * enough).to(values.dtype) / count.clamp(min=1)
            rows = values.flatten(1)  # training has one beam
            batch_mean = weights @ rows
            batch_variance = weights @ (rows - batch_mean).square()
            # A plain mean of the first batches, so that the starting values leave no trace.
            rate = enough / self.updates[position].add_(enough).clamp(1, 1 / self.MOMENTUM)
            self.mean[position].lerp_(batch_mean, rate)
            self.variance[position].lerp_(batch_variance, rate)
            mean, variance = batch_mean.where(enough, mean), batch_variance.where(enough, variance)
        return _Normalise.apply(values, mean, (variance + EPSILON).rsqrt(), weights[:, None, None])


class _Normalise(torch.autograd.Function):
    """(values - mean) x scale, where each row has its weight in both. Autograd takes thrice the operations."""

    @staticmethod
    def forward(ctx: Any, values: Tensor, mean: Tensor, scale: Tensor, weights: Tensor) -> Tensor:
        normalised = (values - mean) * scale
        ctx.save_for_backward(normalised, scale, weights)
        return normalised

    @staticmethod
    def backward(ctx: Any, d_normalised: Tensor) -> tuple[Tensor, None, None, None]:
        normalised, scale, weights = ctx.saved_tensors
        through_statistics = torch.addcmul(d_normalised.sum(0), normalised, (d_normalised * normalised).sum(0))
        return torch.addcmul(d_normalised, weights, through_statistics, value=-1) * scale, None, None, None
