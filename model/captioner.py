"""What training and search need of a model."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any

import torch
from torch import Tensor, nn

from mimicap.model.batch import Batch, Padded, Prompt
from mimicap.model.options import Steering

State = tuple[Tensor, ...]


class Captioner(nn.Module, ABC):
    """`widths` gives the width of each kind of video feature that the model reads."""

    def __init__(self, widths: Mapping[str, int]) -> None:
        super().__init__()
        self.scalers = nn.ModuleDict({name: Scaler(width) for name, width in widths.items()})

    def calibrate(self, sample: Prompt) -> None:
        """Before training, take what the model needs to know of typical inputs from a sample of them."""
        for name, scaler in self.scalers.items():
            assert isinstance(scaler, Scaler)
            values, mask = sample.video[name]
            scaler.fit(values[mask])

    def standardised(self, prompt: Prompt) -> dict[str, Padded]:
        return {name: scaler(prompt.video[name]) for name, scaler in self.scalers.items()}

    @abstractmethod
    def losses(self, batch: Batch, epoch: int = 0) -> dict[str, Tensor]:
        """Each term of the loss, summed over tokens and averaged over items, and their weighted `total`."""

    def activation_bytes(self, words: int, syntax: int, frames: int) -> int:
        """About how much `losses` keeps for the backward pass, for one item of these lengths. 0 if it is little."""
        return 0

    def compile_cell(self, backend: str = "inductor") -> None:
        """Have `torch.compile` fuse each time step of training. A model with no loop over time has nothing to fuse."""

    @abstractmethod
    def begin(self, prompt: Prompt) -> tuple[Any, State]:
        """Encode the prompt: a context of tensors [items, ...], and a first state of tensors [items, 1, ...]."""

    @abstractmethod
    def step(self, context: Any, state: State, words: Tensor, position: int) -> tuple[Tensor, State]:
        """From each beam's last word [items, beams], log-probabilities [items, beams, vocabulary] of its next."""

    def steer(self, context: Any, log_probs: Tensor, paths: Tensor, steering: Steering) -> Tensor:
        """What search gains by each next word, given the beams' `paths` [items, beams, START and words so far]."""
        return log_probs

    def explain(self, batch: Batch) -> dict[str, Tensor]:
        """Whatever the model can say about each word, as tensors [items, length, ...]."""
        return {}


class Scaler(nn.Module):
    """Centres features on the training clips' mean and scales them to unit spread, so any backbone will do."""

    mean: Tensor
    spread: Tensor

    def __init__(self, width: int) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(width))
        self.register_buffer("spread", torch.ones(()))

    def fit(self, vectors: Tensor) -> None:
        """`vectors` is [rows, width]. One spread serves all channels, so a nearly dead one is not blown up."""
        vectors = vectors.float()
        self.mean.copy_(vectors.mean(0))
        spread = (vectors - self.mean).square().mean().sqrt()
        self.spread.copy_(torch.where(spread > 1e-6, spread, 1.0))

    def forward(self, features: Padded) -> Padded:
        return Padded((features.values.to(self.mean.dtype) - self.mean) / self.spread, features.mask)
