"""The modulated decoder's time loop in training: Eq. 3 to 5 as `cells.py` has them, in half the operations.

Layers that read the same input are joined, and each weight's gradient is taken once, for all the steps.
"""

from typing import TYPE_CHECKING, Any

import torch
from torch import Tensor

from mimicap.model.attention import Memory
from mimicap.model.captioner import State
from mimicap.model.layers import is_autocast
from mimicap.model.smcg.cells import ModulatedCell, lstm_update

if TYPE_CHECKING:
    from mimicap.model.smcg.generator import Smcg


def modulated_states(
    model: "Smcg", video: Memory, syntax: Memory, state: State, from_words: Tensor, mask: Tensor
) -> Tensor:
    """H^g [items, length, width], from the words' half of W_x x_t, [items, length, 4 x width]."""
    layers: ModulatedCell = model.cell  # type: ignore[assignment]
    on_hidden, on_input, on_cell = layers.on_hidden, layers.on_input, layers.on_cell
    mlps: list[Any] = [on_hidden.gamma, on_input.gamma, on_hidden.beta, on_input.beta, on_cell.gamma, on_cell.beta]
    firsts, lasts = [mlp[0] for mlp in mlps], [mlp[-1] for mlp in mlps]
    readers = [model.video_attention.query, model.syntax_attention.query, layers.from_hidden]

    def linear(weight: Tensor, added: Tensor) -> _StepLinear:
        return _StepLinear(weight, added.expand(*mask.shape, len(weight)))

    from_hidden = linear(torch.cat([layer.weight for layer in readers]), layers.bias.new_zeros(()))
    from_video = linear(model.from_video.weight, from_words)
    from_syntax = linear(torch.cat([layer.weight for layer in firsts]), torch.cat([layer.bias for layer in firsts]))
    gamma_hidden, gamma_input, gamma_cell, beta_cell = (linear(lasts[at].weight, lasts[at].bias) for at in (0, 1, 4, 5))
    # The gates take the sum of two betas and b.
    beta_gates = linear(torch.cat([lasts[2].weight, lasts[3].weight], 1), lasts[2].bias + lasts[3].bias + layers.bias)
    mlp_widths = [share * firsts[0].out_features for share in (1, 1, 2, 1, 1)]

    (hidden, cell), states = state, []
    for position, live in enumerate(mask.unbind(1)):
        to_video, to_syntax, recurrent = from_hidden(hidden).split([layer.out_features for layer in readers], -1)
        inputs = from_video(model.video_attention.attend(to_video, video))
        form = from_syntax(model.syntax_attention.attend(to_syntax, syntax)).tanh().split(mlp_widths, -1)
        gates = gamma_hidden(form[0]) * on_hidden.norm(recurrent, position, live)
        gates = gates + gamma_input(form[1]) * on_input.norm(inputs, position, live) + beta_gates(form[2])
        output, cell = lstm_update(gates, cell)
        hidden = output * (gamma_cell(form[3]) * on_cell.norm(cell, position, live) + beta_cell(form[4])).tanh()
        states.append(hidden)
    return torch.cat(states, 1)


class _StepLinear:
    """A linear layer that is called once at each step. `added` [items, steps, outputs] stands for its bias."""

    def __init__(self, weight: Tensor, added: Tensor) -> None:
        dtype = torch.get_autocast_dtype(weight.device.type) if is_autocast(weight.device) else weight.dtype
        self.weight = weight.detach().to(dtype).T
        self.inputs: list[Tensor] = []
        self.added = _WeightGradient.apply(added.to(dtype), weight, self.inputs).unbind(1)

    def __call__(self, values: Tensor) -> Tensor:
        """[items, 1, inputs] to [items, 1, outputs]."""
        rows = values.squeeze(1)
        self.inputs.append(rows.detach())
        return torch.addmm(self.added[len(self.inputs) - 1], rows, self.weight).unsqueeze(1)


class _WeightGradient(torch.autograd.Function):
    """What is added to a product has the gradient of the result, which with the inputs gives the weight's."""

    @staticmethod
    def forward(ctx: Any, added: Tensor, weight: Tensor, inputs: list[Tensor]) -> Tensor:
        ctx.inputs = inputs  # the loop has yet to fill it
        return added.view_as(added)

    @staticmethod
    def backward(ctx: Any, d_outputs: Tensor) -> tuple[Tensor, Tensor, None]:
        inputs = torch.stack(ctx.inputs, 1).to(d_outputs.dtype)
        return d_outputs, d_outputs.flatten(0, 1).T @ inputs.flatten(0, 1), None
