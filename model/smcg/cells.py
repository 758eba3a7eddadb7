"""The decoder's LSTM cells: the syntax-modulated one of Eq. 4, and the baselines' plain one.

Both take `inputs`, the product W_x x_t [rows, beams, 4 x width], and `syntax`, z^s_t [rows, beams, width].
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from mimicap.model.smcg.norms import LayerNorm, StepBatchNorm


def lstm_update(gates: Tensor, cell: Tensor) -> tuple[Tensor, Tensor]:
    """The output gate sigma(o_t) and the new cell c_t, from gates in Eq. 4's order: f, i, o, g."""
    width = cell.shape[-1]
    switches, candidate = gates.split([3 * width, width], -1)
    forget, write, output = switches.sigmoid().chunk(3, -1)
    return output, forget * cell + write * candidate.tanh()


def gate_bias(width: int) -> nn.Parameter:
    """b, with the forget gate starting open."""
    return nn.Parameter(functional.pad(torch.ones(width), (0, 3 * width)))


class PlainCell(nn.Module):
    """An ordinary LSTM. With `concatenate`, the syntax summary is joined to its input."""

    def __init__(self, width: int, concatenate: bool) -> None:
        super().__init__()
        self.from_hidden = nn.Linear(width, 4 * width, bias=False)
        self.from_syntax = nn.Linear(width, 4 * width, bias=False) if concatenate else None
        self.bias = gate_bias(width)

    def forward(
        self,
        inputs: Tensor,
        syntax: Tensor | None,
        hidden: Tensor,
        cell: Tensor,
        position: int,
        live: Tensor | None,
    ) -> tuple[Tensor, Tensor]:
        gates = self.from_hidden(hidden) + inputs + self.bias
        if self.from_syntax is not None:
            gates = gates + self.from_syntax(syntax)
        output, cell = lstm_update(gates, cell)
        return output * cell.tanh(), cell


class Modulation(nn.Module):
    """Eq. 5: MN(x) = gamma * normalised x + beta, where two MLPs read gamma and beta from the syntax."""

    def __init__(self, width: int, syntax_width: int, mlp_width: int, batch_norm: bool) -> None:
        super().__init__()
        self.norm = StepBatchNorm(width) if batch_norm else LayerNorm()
        self.gamma = _mlp(syntax_width, mlp_width, width, starts_at=1.0)
        self.beta = _mlp(syntax_width, mlp_width, width, starts_at=0.0)

    def forward(self, values: Tensor, syntax: Tensor, position: int, live: Tensor | None) -> Tensor:
        return torch.addcmul(self.beta(syntax), self.gamma(syntax), self.norm(values, position, live))


class ModulatedCell(nn.Module):
    """Eq. 4. The cell that is carried to the next step is the unmodulated one."""

    def __init__(self, width: int, mlp_width: int, batch_norm: bool = False) -> None:
        super().__init__()
        self.from_hidden = nn.Linear(width, 4 * width, bias=False)
        self.bias = gate_bias(width)
        self.on_hidden = Modulation(4 * width, width, mlp_width, batch_norm)
        self.on_input = Modulation(4 * width, width, mlp_width, batch_norm)
        self.on_cell = Modulation(width, width, mlp_width, batch_norm)

    def forward(
        self, inputs: Tensor, syntax: Tensor, hidden: Tensor, cell: Tensor, position: int, live: Tensor | None
    ) -> tuple[Tensor, Tensor]:
        given = syntax, position, live
        gates = self.on_hidden(self.from_hidden(hidden), *given) + self.on_input(inputs, *given) + self.bias
        output, cell = lstm_update(gates, cell)
        return output * self.on_cell(cell, *given).tanh(), cell


def _mlp(inputs: int, hidden: int, outputs: int, starts_at: float) -> nn.Sequential:
    last = nn.Linear(hidden, outputs)
    nn.init.zeros_(last.weight)
    nn.init.constant_(last.bias, starts_at)
    return nn.Sequential(nn.Linear(inputs, hidden), nn.Tanh(), last)
