"""ConvCap (Aneja et al., CVPR 2018): gated causal convolutions over the words so far.

Sequences here are [items, beams, length, width]. Training has one beam and whole captions; search has several
beams and one word at a time, and carries each layer's last inputs as its state.
"""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.parametrizations import weight_norm

from mimicap.model.batch import Padded
from mimicap.model.captioner import State
from mimicap.model.layers import Dropout

LAYERS, KERNEL = 3, 5
HALF = math.sqrt(0.5)  # keeps the variance of a sum of two


def linear(inputs: int, outputs: int) -> nn.Module:
    layer = nn.Linear(inputs, outputs)
    nn.init.normal_(layer.weight, std=inputs**-0.5)
    nn.init.zeros_(layer.bias)
    return weight_norm(layer)


def head(width: int, outputs: int, dropout: float) -> nn.Sequential:
    return nn.Sequential(linear(width, width // 2), Dropout(dropout), linear(width // 2, outputs))


class LocalAttention(nn.Module):
    """Dot-product attention over the local features [items, places, width], added to what asked for it."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.query = linear(width, width)
        self.output = linear(width, width)

    def forward(self, states: Tensor, embedded: Tensor, local: Padded) -> Tensor:
        queries = (self.query(states) + embedded).flatten(1, 2) * (HALF / math.sqrt(states.shape[-1]))
        scores = (queries @ local.values.mT).masked_fill(~local.mask[:, None], -torch.inf)
        return (self.output(scores.softmax(-1) @ local.values).view_as(states) + states) * HALF


class GatedConvolution(nn.Module):
    def __init__(self, inputs: int, width: int, dropout: float) -> None:
        super().__init__()
        self.dropout = Dropout(dropout)
        # A convolution is a linear map of each window. The gate quarters the variance, so it starts doubled.
        convolution = nn.Linear(KERNEL * inputs, 2 * width)
        nn.init.normal_(convolution.weight, std=math.sqrt(4 * (1 - dropout) / (KERNEL * inputs)))
        nn.init.zeros_(convolution.bias)
        self.convolution = weight_norm(convolution)

    def forward(self, inputs: Tensor, past: Tensor) -> tuple[Tensor, Tensor]:
        """The outputs, and the new `past`: the last KERNEL - 1 inputs."""
        length = inputs.shape[2]
        seen = torch.cat([past, self.dropout(inputs)], 2)
        windows = torch.cat([seen[:, :, tap : tap + length] for tap in range(KERNEL)], -1)
        return functional.glu(self.convolution(windows)), seen[:, :, length:]


class ConvCap(nn.Module):
    """Without `attend_last` the top layer has no attention, and its output is VCT's context feature."""

    def __init__(self, words: int, width: int, dropout: float, attend_last: bool) -> None:
        super().__init__()
        self.embedding = nn.Embedding(words, width)
        nn.init.normal_(self.embedding.weight, std=0.5)
        self.input_widths = [2 * width] + [width] * (LAYERS - 1)  # the first layer reads the scene too
        self.layers = nn.ModuleList(GatedConvolution(inputs, width, dropout) for inputs in self.input_widths)
        self.shortcut = linear(2 * width, width)
        attended_layers = LAYERS if attend_last else LAYERS - 1
        self.attentions = nn.ModuleList(LocalAttention(width) for _ in range(attended_layers))

    def first_state(self, items: int) -> State:
        return tuple(self.embedding.weight.new_zeros(items, 1, KERNEL - 1, inputs) for inputs in self.input_widths)

    def forward(self, words: Tensor, state: State, scene: Tensor, local: Padded) -> tuple[Tensor, Tensor, State]:
        """The top layer's output, the embedded `words`, and the new state. `scene` [items, width] joins each word."""
        embedded = self.embedding(words)
        states = torch.cat([embedded, scene[:, None, None].expand_as(embedded)], -1)
        pasts = []
        for depth, (layer, past) in enumerate(zip(self.layers, state, strict=True)):
            outputs, past = layer(states, past)
            if depth < len(self.attentions):
                outputs = self.attentions[depth](outputs, embedded, local)
            residual = self.shortcut(states) if depth == 0 else states
            states = (outputs + residual) * HALF
            pasts.append(past)
        return states, embedded, tuple(pasts)
