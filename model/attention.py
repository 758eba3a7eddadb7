"""Soft attention over a padded sequence."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

CACHED_FLOATS = 1 << 18  # a released name, which nothing here reads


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
        return self.attend(self.query(queries), memory)

    def attend(self, queries: Tensor, memory: Memory) -> Tensor:
        """For queries that have been through `query`."""
        scores = self.score((memory.keys[:, None] + queries[:, :, None]).tanh_()).squeeze(-1) + memory.bias
        return scores.softmax(-1) @ memory.values
