import copy

import pytest
import torch

from mimicap.pipeline.training.drop_connect import drop_connect
from mimicap.pipeline.training.loop import make_optimizer
from mimicap.pipeline.training.settings import Training


def test_drop_connect_gives_autograds_gradients_and_leaves_the_weights():
    model, inputs = torch.nn.LSTM(3, 8), torch.randn(5, 2, 3)
    reference = copy.deepcopy(model)
    with drop_connect(model, 0.5):
        mask = (model.weight_hh_l0 / reference.weight_hh_l0).detach()
        model(inputs)[0].sum().backward()
    assert set(mask.flatten().tolist()) == {0, 2}
    torch.func.functional_call(reference, {"weight_hh_l0": reference.weight_hh_l0 * mask}, inputs)[0].sum().backward()
    for ours, theirs in zip(model.parameters(), reference.parameters(), strict=True):
        assert torch.equal(ours, theirs)
        torch.testing.assert_close(ours.grad, theirs.grad)


@pytest.mark.parametrize("optimiser", ["adam", "rmsprop"])
def test_weight_decay_shrinks_a_weight_that_has_no_gradient(optimiser):
    model = torch.nn.PReLU(init=1.0)
    model.weight.grad = torch.zeros(1)
    make_optimizer(model, Training(optimiser=optimiser, weight_decay=0.1)).step()
    assert model.weight.item() < 1
