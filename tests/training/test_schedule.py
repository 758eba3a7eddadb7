"""The learning rate at each step."""

import pytest
import torch
from torch.optim.optimizer import register_optimizer_step_pre_hook

from mimicap.pipeline.job import call
from mimicap.pipeline.training.loop import learning_rate
from mimicap.pipeline.training.settings import Training
from mimicap.pipeline.training.train import train


def rates(schedule, steps):
    return [learning_rate(Training(learning_rate=0.6, schedule=schedule), step, steps) for step in range(steps)]


def test_a_constant_rate():
    assert rates("constant", 10) == [0.6] * 10


def test_decay_warms_up_for_3_percent_holds_and_falls_over_the_last_half():
    found = rates("decay", 200)
    assert found[:6] == pytest.approx([0.1, 0.2, 0.3, 0.4, 0.5, 0.6])
    assert found[5:101] == pytest.approx([0.6] * 96)
    assert [found[step] for step in (101, 150, 199)] == pytest.approx([0.594, 0.3, 0.006])


@pytest.mark.parametrize("steps", [1, 2, 3, 33, 34, 1000])
def test_no_step_is_wasted_or_overshoots(steps):
    found = rates("decay", steps)
    assert min(found) > 0
    assert max(found) == 0.6


def test_the_optimizer_follows_the_schedule_across_epochs_up_to_max_steps(inputs, tmp_path):
    used = []
    training = inputs["training"] | {"max_steps": 8}  # an epoch has 6 steps
    outputs = {"model": str(tmp_path / "model"), "history": str(tmp_path / "history.parquet")}
    with register_optimizer_step_pre_hook(lambda optimizer, *_: used.append(optimizer.param_groups[0]["lr"])):
        call(train, inputs | outputs | {"training": training}, threads=torch.get_num_threads())
    assert used == pytest.approx([0.01] * 5 + [0.0075, 0.005, 0.0025])


def test_the_stepped_rate_falls_after_each_ten_epochs():
    training = Training(learning_rate=1, schedule="step")
    assert [learning_rate(training, 0, 1, epoch) for epoch in (0, 9, 10, 25)] == pytest.approx([1, 1, 0.8, 0.64])
