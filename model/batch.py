"""What the models are given."""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

import torch
from torch import Tensor

# Every vocabulary begins with these four.
PAD, START, END, UNKNOWN = range(4)
Nest = TypeVar("Nest")


class Padded(NamedTuple):
    """Sequences padded on the right: `values` [rows, length, ...], and `mask` [rows, length], True where real."""

    values: Tensor
    mask: Tensor

    def mean(self) -> Tensor:
        """[rows, width], over real positions."""
        mask = self.mask.unsqueeze(-1)
        return (self.values * mask).sum(1) / mask.sum(1)

    def last(self) -> Tensor:
        """[rows, width], at each row's last real position."""
        return self.values.take_along_dim((self.mask.sum(1) - 1)[:, None, None], 1).squeeze(1)


class Tokens(NamedTuple):
    """`ids` [rows, length], padded with PAD, and `real`, the flat positions of the other tokens.

    `real` is worked out on the host. Selecting by a mask instead would make the host wait for the GPU.
    """

    ids: Tensor
    real: Tensor

    @classmethod
    def of(cls, ids: Tensor) -> "Tokens":
        return cls(ids, (ids != PAD).flatten().nonzero().squeeze(1))

    @property
    def mask(self) -> Tensor:
        return self.ids != PAD

    def previous(self) -> Tensor:
        """[rows, length]: the token before each, for teacher forcing."""
        return torch.cat([torch.full_like(self.ids[:, :1], START), self.ids[:, :-1]], 1)

    def unpad(self, aligned: Tensor) -> Tensor:
        """[rows, length, ...] to [real tokens, ...]."""
        return aligned.flatten(0, 1).index_select(0, self.real)


class Prompt(NamedTuple):
    """What to describe, and in which form.

    `video` has a row for each distinct clip, under `frames` and perhaps `motion` and `local`. `clip` [items]
    gives each item's row there, so a clip is encoded once however many items it has. `syntax` has a row an item.
    """

    video: dict[str, Padded]
    clip: Tensor
    syntax: Tokens | None = None


class Batch(NamedTuple):
    """A prompt with its answer: `words` [items, length], ending in END, and VCT's `tags` of the same shape."""

    prompt: Prompt
    words: Tokens
    tags: Tensor | None = None


def map_tensors(function: Callable[[Tensor], Tensor], nest: Nest) -> Nest:
    """Apply `function` to each tensor in nested tuples and dictionaries."""
    mapped: Any = nest
    if isinstance(nest, Tensor):
        mapped = function(nest)
    elif isinstance(nest, dict):
        mapped = {key: map_tensors(function, value) for key, value in nest.items()}
    elif isinstance(nest, tuple):
        values = [map_tensors(function, value) for value in nest]
        is_named = hasattr(nest, "_fields")
        mapped = type(nest)(*values) if is_named else tuple(values)
    return mapped


def take(nest: Nest, rows: Tensor) -> Nest:
    """Those rows of each tensor. Unlike `tensor[rows]`, its gradient is the same from run to run on a CPU."""
    return map_tensors(lambda tensor: tensor.index_select(0, rows), nest)
