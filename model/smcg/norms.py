"""The normalisation in Eq. 5, and the batch normalisation that SMCG(BN) puts in its place.

Both take `values` [rows, beams, width], the time step, and in training `live` [rows]: False past a caption's end.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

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
        if self.training and live is not None and position < self.STEPS:
            count = live.sum()
            enough = count >= self.FEWEST_ROWS
            weights = (live / count.clamp(min=1))[:, None, None]
            batch_mean = (weights * values).sum((0, 1))
            batch_variance = (weights * (values - batch_mean).square()).sum((0, 1))
            with torch.no_grad():
                self.updates[position] += enough
                # A plain mean of the first batches, so that the starting values leave no trace.
                rate = enough * self.updates[position].clamp(min=1).reciprocal().clamp(min=self.MOMENTUM)
                self.mean[position].lerp_(batch_mean, rate)
                self.variance[position].lerp_(batch_variance, rate)
            mean, variance = batch_mean.where(enough, mean), batch_variance.where(enough, variance)
        return (values - mean) * (variance + EPSILON).rsqrt()
