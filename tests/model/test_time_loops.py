"""SMCG's time loops, written for few operations, give what the plain loops give."""

import pytest
import torch
from torch import nn

from benchmarks.plain_models import smcg_loss
from mimicap.model.layers import Dropout, Lstm
from mimicap.model.smcg.norms import StepBatchNorm


def shaken(model):
    with torch.no_grad():
        for weight in model.parameters():
            weight += 0.2 * torch.randn_like(weight)
    return model.train()


def loss_and_gradients(model, loss):
    weights = dict(model.named_parameters())
    return loss.detach(), dict(zip(weights, torch.autograd.grad(loss, list(weights.values())), strict=True))


def test_the_loss_and_every_gradient_are_autograds_of_the_plain_loop(build, batch):
    model = shaken(build("smcg-all-rec"))
    expected = loss_and_gradients(model, smcg_loss(model, batch))
    torch.testing.assert_close(loss_and_gradients(model, model.losses(batch)["total"]), expected, rtol=1e-3, atol=1e-4)


def test_under_bfloat16_the_gradients_point_the_same_way(build, batch):
    model = shaken(build("smcg-all-rec"))
    _, expected = loss_and_gradients(model, model.losses(batch)["total"])
    with torch.autocast("cpu", torch.bfloat16), torch.backends.mkldnn.flags(enabled=False, allow_tf32=None):
        loss = model.losses(batch)["total"]
    _, found = loss_and_gradients(model, loss)
    flat = [torch.cat([gradient.flatten() for gradient in each.values()]) for each in (found, expected)]
    assert torch.cosine_similarity(*flat, 0) > 0.99


@pytest.mark.parametrize(
    ("method", "backend"),
    [
        pytest.param("smcg", "eager", marks=pytest.mark.long),
        pytest.param("smcg", "inductor", marks=pytest.mark.slow),
        pytest.param("smcg-bn", "inductor", marks=pytest.mark.slow),
    ],
)
def test_the_compiled_cell_gives_the_same(build, batch, method, backend):
    model = shaken(build(method))
    names, expected = list(model.state_dict()), loss_and_gradients(model, model.losses(batch)["total"])
    torch.compiler.reset()
    graphs = torch._dynamo.utils.counters["stats"]["unique_graphs"]
    model.compile_cell(backend)
    torch.testing.assert_close(loss_and_gradients(model, model.losses(batch)["total"]), expected, rtol=1e-3, atol=1e-4)
    assert torch._dynamo.utils.counters["stats"]["unique_graphs"] > graphs
    assert list(model.state_dict()) == names


@pytest.mark.parametrize("live_rows", [3, 10])
def test_batch_norms_gradient_is_its_numerical_one(live_rows):
    values, live = torch.randn(12, 1, 4, dtype=torch.float64, requires_grad=True), torch.arange(12) < live_rows
    assert torch.autograd.gradcheck(lambda values: StepBatchNorm(4).double()(values, 0, live), values)


@pytest.mark.parametrize("rate", [0.1, 0.5, 1.0])
def test_dropout_drops_its_share_at_every_place_and_keeps_the_mean(rate):
    torch.manual_seed(0)
    dropped = Dropout(rate)(torch.ones(20_000, 7))
    assert (dropped == 0).float().mean(0).tolist() == pytest.approx([rate] * 7, abs=0.015)
    assert dropped.mean().item() == pytest.approx(float(rate < 1), abs=0.01)


@pytest.mark.cuda
def test_on_a_card_an_lstm_stays_in_float32_under_autocast():
    ours, plain = Lstm(8, 8).cuda(), nn.LSTM(8, 8).cuda()
    plain.load_state_dict(ours.state_dict())
    inputs = torch.randn(5, 3, 8, device="cuda")
    with torch.autocast("cuda", torch.bfloat16):
        found = ours(inputs)[0]
    torch.testing.assert_close(found, plain(inputs)[0])
