import numpy as np
import torch

from mimicap.model.batch import Padded
from mimicap.model.smcg.cells import ModulatedCell
from mimicap.model.smcg.norms import StepBatchNorm
from mimicap.model.smcg.reconstructors import VideoReconstructor


def sigmoid(x):
    return 1 / (1 + np.exp(-x))


def shaken(module):
    """The module in double precision with random weights, and those weights as arrays."""
    torch.manual_seed(0)
    for weight in module.double().parameters():
        torch.nn.init.normal_(weight)
    return module, {name: value.numpy() for name, value in module.state_dict().items()}


def test_the_modulated_cell_is_equations_4_and_5():
    cell, w = shaken(ModulatedCell(width=3, mlp_width=2))
    random = np.random.default_rng(0)
    wx, z, h, c = (random.normal(size=size) for size in (12, 3, 3, 3))

    def mlp(name):
        return w[f"{name}.2.weight"] @ np.tanh(w[f"{name}.0.weight"] @ z + w[f"{name}.0.bias"]) + w[f"{name}.2.bias"]

    def mn(x, name):
        return mlp(f"{name}.gamma") * (x - x.mean()) / np.sqrt(x.var() + 1e-5) + mlp(f"{name}.beta")

    f, i, o, g = np.split(mn(w["from_hidden.weight"] @ h, "on_hidden") + mn(wx, "on_input") + w["bias"], 4)
    new_c = sigmoid(f) * c + sigmoid(i) * np.tanh(g)
    new_h = sigmoid(o) * np.tanh(mn(new_c, "on_cell"))

    got_h, got_c = cell(*(torch.tensor(x)[None, None] for x in (wx, z, h, c)), 0, None)
    np.testing.assert_allclose(got_h.detach()[0, 0], new_h, rtol=1e-9)
    np.testing.assert_allclose(got_c.detach()[0, 0], new_c, rtol=1e-9)


def test_the_video_reconstructor_is_equations_7_8_and_10():
    reconstructor, w = shaken(VideoReconstructor(width=3, attention_width=2, outputs=5))
    random = np.random.default_rng(0)
    decoded, frames = random.normal(size=(4, 3)), random.normal(size=(2, 5))
    h = c = np.zeros(3)
    distances = []
    for frame in frames:
        keys = decoded @ w["attention.key.weight"].T + w["attention.key.bias"]
        scores = np.exp(np.tanh(keys + w["attention.query.weight"] @ h) @ w["attention.score.weight"][0])
        z = scores @ decoded / scores.sum()
        f, i, o, g = np.split(w["from_summary.weight"] @ z + w["from_hidden.weight"] @ h + w["bias"], 4)
        c = sigmoid(f) * c + sigmoid(i) * np.tanh(g)
        h = sigmoid(o) * np.tanh(c)
        distances.append(np.linalg.norm(w["read_out.weight"] @ h + w["read_out.bias"] - frame))

    given = (Padded(torch.tensor(x)[None], torch.ones(1, len(x), dtype=torch.bool)) for x in (decoded, frames))
    np.testing.assert_allclose(reconstructor(*given).item(), np.mean(distances), rtol=1e-9)


def test_the_total_has_the_papers_weights(build, batch):
    terms = build("smcg-all-rec").losses(batch)
    torch.testing.assert_close(terms["total"], terms["caption"] + terms["video"] + 4 * terms["syntax"])
    assert set(build("smcg").losses(batch)) == {"caption", "total"}


def test_batch_norm_ignores_padding_and_keeps_statistics_for_each_step():
    torch.manual_seed(0)
    norm, live = StepBatchNorm(3), torch.arange(400) < 300
    for _ in range(30):
        for position, (mean, spread) in enumerate([(5, 2), (-3, 0.5)]):
            values = (mean + spread * torch.randn(400, 1, 3)).where(live[:, None, None], 1e4)
            expected = torch.nn.functional.batch_norm(values[live, 0], None, None, training=True)
            torch.testing.assert_close(norm(values, position, live)[live, 0], expected, atol=1e-4, rtol=0)

    def at_test_time(value, position):
        return norm.eval()(torch.full((1, 1, 3), value), position, None)

    one_spread_up = torch.ones(1, 1, 3)
    torch.testing.assert_close(at_test_time(7.0, 0), one_spread_up, atol=0.1, rtol=0)
    for position in 1, 2, 100:  # steps that training never reached use the last that it did
        torch.testing.assert_close(at_test_time(-2.5, position), one_spread_up, atol=0.1, rtol=0)
