"""Soft attention over a padded sequence."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

CACHED_FLOATS = 1 << 18  # for each thread


class Memory(NamedTuple):
    """`keys` [rows, length, width], `values` [rows, length, any], and `bias` [rows, 1, length], -inf on padding."""

    keys: Tensor
    values: Tensor
    bias: Tensor

    @classmethod
    def of(cls, keys: Tensor, values: Tensor, mask: Tensor) -> "Memory":
        return cls(keys, values, torch.zeros_like(mask, dtype=keys.dtype).masked_fill(~mask, -torch.inf)[:, None])


class AdditiveAttention(nn.Module):
    """Scores are w . tanh(W query + U state). U's product does not change with time, so `remember` takes it once."""

    def __init__(self, query_width: int, state_width: int, width: int) -> None:
        super().__init__()
        self.query = nn.Linear(query_width, width, bias=False)
        self.key = nn.Linear(state_width, width)
        self.score = nn.Linear(width, 1, bias=False)
        # With PyTorch's smaller default, attention starts so flat that it takes long to find anything.
        for layer, gain in (self.query, 1), (self.key, 1), (self.score, 2):
            nn.init.normal_(layer.weight, std=gain * layer.in_features**-0.5)

    def remember(self, states: Tensor, mask: Tensor) -> Memory:
        return Memory.of(self.key(states), states, mask)

    def forward(self, queries: Tensor, memory: Memory) -> Tensor:
        """[rows, queries, query width] to the weighted means of the values, [rows, queries, value width]."""
        queries = self.query(queries)
        if queries.is_cpu and not torch.is_grad_enabled():
            scores = self._scores_in_cache(queries, memory)
        else:
            scores = self.score((memory.keys[:, None] + queries[:, :, None]).tanh_()).squeeze(-1) + memory.bias
        return scores.softmax(-1) @ memory.values

    def _scores_in_cache(self, queries: Tensor, memory: Memory) -> Tensor:
        """A few rows at a time, less their padding. With no gradient to keep, the sums need never reach memory.

        tanh(x) = 2 sigmoid(2x) - 1. The sigmoid is the faster, and the softmax ignores the constant.
        """
        scores, doubled = memory.bias.repeat(1, queries.shape[1], 1), 2 * queries[:, :, None]
        real_so_far = memory.bias[:, 0].isfinite().cumsum(-1)
        lengths = (real_so_far.argmax(-1) + 1).tolist()  # to the last real position
        floats_a_row = queries.shape[1] * memory.keys[0].numel()
        rows = max(CACHED_FLOATS * torch.get_num_threads() // floats_a_row, 1)
        for first in range(0, len(scores), rows):
            some = slice(first, first + rows)
            length = max(lengths[some])
            hidden = doubled[some].add(memory.keys[some, None, :length], alpha=2).sigmoid_()
            scores[some, :, :length].add_(self.score(hidden).squeeze(-1), alpha=2)
        return scores
