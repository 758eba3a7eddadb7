"""The training loop."""

import logging
import math
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import torch
from torch import Tensor

from mimicap.model.batch import Batch
from mimicap.model.captioner import Captioner
from mimicap.pipeline.core import tables
from mimicap.pipeline.core.devices import autocast
from mimicap.pipeline.core.errors import MimicapError
from mimicap.pipeline.core.progress import progress
from mimicap.pipeline.training.drop_connect import drop_connect
from mimicap.pipeline.training.examples import Examples
from mimicap.pipeline.training.parts import parts_of
from mimicap.pipeline.training.resume import ResumeFile, TrainState
from mimicap.pipeline.training.settings import Training

log = logging.getLogger(__name__)
# Gives named scores, of which `val_score` chooses the checkpoint.
Validate = Callable[[Captioner], dict[str, float]]


def make_optimizer(model: Captioner, training: Training) -> torch.optim.Optimizer:
    if training.optimiser == "rmsprop":
        return torch.optim.RMSprop(
            model.parameters(), training.learning_rate, weight_decay=training.weight_decay, foreach=True
        )
    fused = next(model.parameters()).device.type in ("cpu", "cuda")
    return torch.optim.Adam(model.parameters(), training.learning_rate, weight_decay=training.weight_decay, fused=fused)


def learning_rate(training: Training, step: int, steps: int, epoch: int = 0) -> float:
    """`decay` rises over the first 3% of the steps, holds, and falls towards zero over the last half."""
    if training.schedule == "constant":
        return training.learning_rate
    if training.schedule == "step":
        return training.learning_rate * training.step_factor ** (epoch // training.step_epochs)
    return training.learning_rate * min((step + 1) / (0.03 * steps), 1.0, 2 * (steps - step) / steps)


def train_step(
    model: Captioner,
    optimizer: torch.optim.Optimizer,
    batch: Batch,
    epoch: int,
    max_gradient_norm: float,
    dropped: float = 0,
    bfloat16: bool | None = None,
) -> dict[str, Tensor]:
    """`bfloat16` is used where the device has it. Unset, it is used on a card alone."""
    device = batch.words.ids.device
    optimizer.zero_grad()
    means: dict[str, Tensor] = {}
    with drop_connect(model, dropped):
        for part in parts_of(batch, model):
            with autocast(device, wanted=device.type == "cuda" if bfloat16 is None else bfloat16):
                terms = model.losses(part, epoch)
            share = len(part.words.ids) / len(batch.words.ids)
            (share * terms["total"]).backward()
            means = {name: means.get(name, 0) + share * value.detach() for name, value in terms.items()}
    torch.nn.utils.clip_grad_norm_(model.parameters(), max_gradient_norm)
    optimizer.step()
    return means


def fit(
    model: Captioner,
    examples: Examples,
    validate: Validate,
    training: Training,
    seed: int,
    resume: ResumeFile,
    history: Path,
) -> TrainState:
    """Train to the end. The result holds the history, and the weights of the best epoch on validation.

    `history` is written after each epoch. Between saves and validations the host reads no result, so it never
    waits for the GPU.
    """
    device = next(model.parameters()).device
    optimizer = make_optimizer(model, training)
    state = resume.restore(model, optimizer)
    if training.compile:
        model.compile_cell()
    steps_an_epoch = math.ceil(len(examples) / training.batch_size)
    steps = training.epochs * steps_an_epoch
    steps = min(steps, training.max_steps or steps)
    epochs = math.ceil(steps / steps_an_epoch)
    saved = time.monotonic()

    def remaining() -> Iterator[Batch]:
        while state.step < steps:
            epoch, done = divmod(state.step, steps_an_epoch)
            length = min(steps_an_epoch, steps - epoch * steps_an_epoch)
            model.train()
            yield from examples.stream(examples.order(training, seed, epoch)[done:length], device)

    for batch in progress(remaining(), f"steps of {epochs} epochs", steps - state.step):
        epoch, done = divmod(state.step, steps_an_epoch)
        for group in optimizer.param_groups:
            group["lr"] = learning_rate(training, state.step, steps, epoch)
        losses = train_step(
            model, optimizer, batch, epoch, training.max_gradient_norm, training.drop_connect, training.bfloat16
        )
        state.sums = {name: state.sums.get(name, 0) + value for name, value in losses.items()}
        state.step += 1
        if done + 1 == steps_an_epoch or state.step == steps:
            _check_finite(state, model, resume)
            log.info(f"epoch {epoch + 1} of {epochs}: {_end_epoch(state, model, validate, epoch + 1, done + 1)}")
            tables.HISTORY.write(history, state.history, {"chosen_epoch": state.best_epoch})
        if time.monotonic() - saved >= resume.every:
            _check_finite(state, model, resume)
            resume.save(state, model, optimizer)
            saved = time.monotonic()
    return state


def _end_epoch(state: TrainState, model: Captioner, validate: Validate, epoch: int, steps: int) -> str:
    values = {f"{name}_loss": total.item() / steps for name, total in state.sums.items()}
    values |= validate(model.eval())
    state.sums = {}
    state.history += [{"epoch": epoch, "step": state.step, "name": n, "value": v} for n, v in values.items()]
    if (score := values["val_score"]) >= state.best_score:
        state.best_epoch, state.best_score = epoch, score
        state.best_weights = {name: value.to("cpu", copy=True) for name, value in model.state_dict().items()}
    return ", ".join(f"{name} {value:.2f}" for name, value in values.items())


def _check_finite(state: TrainState, model: Captioner, resume: ResumeFile) -> None:
    broken = [f"the {name} loss" for name, total in state.sums.items() if not total.isfinite()]
    broken += [f"the weight {name}" for name, weight in model.named_parameters() if not weight.isfinite().all()]
    if broken:
        raise MimicapError(
            f"{resume.path.parent}: training stopped at step {state.step:,}, because {broken[0]} is not "
            "finite. Lower this method's `training.learning_rate`."
        )
