"""The time loop of a reconstructor, with its gradient written out.

A tree has several tokens for each word, so this loop is most of a training step. Autograd would take every weight's
gradient at every time step. Here the backward loop carries only what one step owes the last, and the rest is taken
once, for all steps. The tests hold it to autograd's answer.
"""

from typing import Any

import torch
from torch import Tensor
from torch.autograd.function import once_differentiable

from mimicap.model.attention import AdditiveAttention, Memory
from mimicap.model.layers import without_autocast


def attentive_lstm(attention: AdditiveAttention, memory: Memory, from_hidden: Tensor, added: Tensor) -> Tensor:
    """Hidden states [items, steps, width], from zeros. It is this, at each step:

        gates = attention(hidden, memory) + hidden @ from_hidden.T + added[:, step]
        output, cell = lstm_update(gates, cell)
        hidden = output * cell.tanh()

    `added` is [items or 1, steps, 4 x width].
    """
    # tanh(x) = 2 sigmoid(2x) - 1. The sigmoid is the faster, and the softmax ignores the constant.
    doubled = [2 * part for part in (memory.keys, attention.query.weight, attention.score.weight)]
    given = [part.to(from_hidden.dtype) for part in (*doubled, memory.values, memory.bias, from_hidden, added)]
    with without_autocast(from_hidden.device):
        return _Loop.apply(*given, memory.values.dtype).transpose(0, 1)


class _Loop(torch.autograd.Function):
    """Time is the first axis of all that it keeps. `products` is the precision of the one large product."""

    @staticmethod
    def forward(
        ctx: Any,
        keys: Tensor,
        query: Tensor,
        score: Tensor,
        values: Tensor,
        bias: Tensor,
        from_hidden: Tensor,
        added: Tensor,
        products: torch.dtype,
    ) -> Tensor:
        steps, (items, words, _), width = added.shape[1], keys.shape, from_hidden.shape[1]
        recurrent = torch.cat([from_hidden, query])  # one product gives both the gates' share and the query
        sums = keys.new_zeros(steps, items, len(recurrent))
        gates, queries = sums[..., : 4 * width].copy_(added.transpose(0, 1)), sums[..., 4 * width :]
        hidden, cells = keys.new_zeros(steps + 1, items, width), keys.new_zeros(steps + 1, items, width)
        matches, weights = keys.new_empty(steps, *keys.shape), keys.new_empty(steps, items, 1, words)
        forget, write, output, candidate = gates.chunk(4, -1)
        for step in range(steps):
            sums[step].addmm_(hidden[step], recurrent.T)
            match = torch.add(keys, queries[step, :, None], out=matches[step]).sigmoid_()
            torch.softmax(torch.baddbmm(bias, score.expand(items, 1, -1), match.mT), -1, out=weights[step])
            # Not in place: into a slice, a CPU takes a batched product one item at a time.
            summed = torch.baddbmm(gates[step, :, None], weights[step], values)[:, 0]
            torch.sigmoid(summed[:, : 3 * width], out=gates[step, :, : 3 * width])
            cell = torch.mul(forget[step], cells[step], out=cells[step + 1])
            cell.addcmul_(write[step], torch.tanh(summed[:, 3 * width :], out=candidate[step]))
            torch.mul(output[step], cell.tanh(), out=hidden[step + 1])
        ctx.save_for_backward(recurrent, score, values, gates, hidden, cells, matches, weights)
        ctx.products = products
        return hidden[1:]

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, d_states: Tensor) -> tuple[Tensor | None, ...]:
        recurrent, score, values, gates, hidden, cells, matches, weights = ctx.saved_tensors
        forget, write, output, candidate = gates.chunk(4, -1)
        squashed, width = cells[1:].tanh(), cells.shape[-1]
        hidden_by_cell = output * (1 - squashed.square())
        # The gradients of the last cell, the four gates and the query. The loop gives the first five one more factor.
        d_all = gates.new_empty(*gates.shape[:2], width + len(recurrent))
        d_last_cell, d_forget, d_write, d_output, d_candidate = d_all[..., : 5 * width].chunk(5, -1)
        d_sums, d_gates, d_queries = d_all[..., width:], d_all[..., width : 5 * width], d_all[..., 5 * width :]
        torch.addcmul(gates, gates, gates, value=-1, out=d_gates)
        d_last_cell.copy_(forget)
        d_forget.mul_(cells[:-1])
        d_write.mul_(candidate)
        d_output.mul_(squashed)
        torch.mul(write, 1 - candidate.square(), out=d_candidate)
        slopes = torch.addcmul(matches, matches, matches, value=-1).mul_(score)

        d_scores = []
        d_hidden, d_cell = d_states[-1], torch.zeros_like(cells[0])
        for step in reversed(range(len(gates))):
            d_cell = torch.addcmul(d_cell, d_hidden, hidden_by_cell[step])
            d_all[step, :, : 5 * width].mul_(torch.cat([d_cell, d_cell, d_cell, d_hidden, d_cell], -1))
            d_weights = torch.bmm(d_gates[step, :, None], values.mT)
            d_scores.append(torch._softmax_backward_data(d_weights, weights[step], -1, weights.dtype))
            d_queries[step, :, None].copy_(torch.bmm(d_scores[-1], slopes[step]))
            d_hidden, d_cell = torch.addmm(d_states[step - 1], d_sums[step], recurrent), d_last_cell[step]

        d_score = torch.stack(d_scores[::-1])
        d_recurrent = d_sums.flatten(0, 1).to(ctx.products).T @ hidden[:-1].flatten(0, 1).to(ctx.products)
        return (
            slopes.mul_(d_score.mT).sum(0),
            d_recurrent[4 * width :],
            d_score.view(1, -1) @ matches.flatten(0, 2),
            weights[:, :, 0].permute(1, 2, 0) @ d_gates.transpose(0, 1),
            None,
            d_recurrent[: 4 * width],
            d_gates.transpose(0, 1),
            None,
        )
