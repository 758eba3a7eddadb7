"""The training loop."""

import logging
import math
import time
from collections.abc import Callable

import torch
from torch import Tensor

from mimicap.model.batch import Batch
from mimicap.model.captioner import Captioner
from mimicap.pipeline.devices import autocast
from mimicap.pipeline.errors import MimicapError
from mimicap.pipeline.progress import progress
from mimicap.pipeline.training.examples import Examples
from mimicap.pipeline.training.parts import parts_of
from mimicap.pipeline.training.resume import ResumeFile, Standing
from mimicap.pipeline.training.settings import Training

log = logging.getLogger(__name__)
# Gives named scores, of which `val_score` chooses the checkpoint.
Validate = Callable[[Captioner], dict[str, float]]


def make_optimiser(model: Captioner, training: Training) -> torch.optim.Optimizer:
    if training.optimiser == "rmsprop":
        return torch.optim.RMSprop(model.parameters(), training.learning_rate, foreach=True)
    fused = next(model.parameters()).device.type in ("cpu", "cuda")
    return torch.optim.Adam(model.parameters(), training.learning_rate, fused=fused)


def learning_rate(training: Training, step: int, steps: int) -> float:
    """`decay` rises over the first 3% of the steps, holds, and falls towards zero over the last half."""
    if training.schedule == "constant":
        return training.learning_rate
    return training.learning_rate * min((step + 1) / (0.03 * steps), 1.0, 2 * (steps - step) / steps)


def train_step(
    model: Captioner, optimiser: torch.optim.Optimizer, batch: Batch, epoch: int, max_gradient_norm: float
) -> dict[str, Tensor]:
    device = batch.words.ids.device
    optimiser.zero_grad()
    means: dict[str, Tensor] = {}
    for part in parts_of(batch, model):
        with autocast(device, wanted=device.type == "cuda"):
            terms = model.losses(part, epoch)
        share = len(part.words.ids) / len(batch.words.ids)
        (share * terms["total"]).backward()
        means = {name: means.get(name, 0) + share * value.detach() for name, value in terms.items()}
    torch.nn.utils.clip_grad_norm_(model.parameters(), max_gradient_norm)
    optimiser.step()
    return means


def fit(
    model: Captioner,
    examples: Examples,
    validate: Validate,
    training: Training,
    seed: int,
    resume: ResumeFile,
) -> Standing:
    """Train to the end. The result holds the history, and the weights of the best epoch on validation.

    Between saves and validations the host reads no result, so it never waits for the GPU.
    """
    device = next(model.parameters()).device
    optimiser = make_optimiser(model, training)
    standing = resume.restore(model, optimiser)
    steps_an_epoch = math.ceil(len(examples) / training.batch_size)
    steps = training.epochs * steps_an_epoch
    steps = min(steps, training.max_steps or steps)
    epochs = math.ceil(steps / steps_an_epoch)
    saved = time.monotonic()

    while standing.step < steps:
        epoch, done = divmod(standing.step, steps_an_epoch)
        length = min(steps_an_epoch, steps - epoch * steps_an_epoch)
        batches = examples.stream(examples.order(training, seed, epoch)[done:length], device)
        model.train()
        for at, batch in enumerate(progress(batches, f"epoch {epoch + 1} of {epochs}, steps", length - done), done):
            for group in optimiser.param_groups:
                group["lr"] = learning_rate(training, standing.step, steps)
            for name, value in train_step(model, optimiser, batch, epoch, training.max_gradient_norm).items():
                standing.sums[name] = standing.sums.get(name, 0) + value
            standing.step += 1
            if at + 1 == length:
                _check_finite(standing, model, resume)
                log.info(f"epoch {epoch + 1} of {epochs}: {_end_epoch(standing, model, validate, epoch + 1, length)}")
            if time.monotonic() - saved >= resume.every:
                _check_finite(standing, model, resume)
                resume.save(standing, model, optimiser)
                saved = time.monotonic()
    return standing


def _end_epoch(standing: Standing, model: Captioner, validate: Validate, epoch: int, steps: int) -> str:
    values = {f"{name}_loss": total.item() / steps for name, total in standing.sums.items()}
    values |= validate(model.eval())
    standing.sums = {}
    standing.history += [{"epoch": epoch, "step": standing.step, "name": n, "value": v} for n, v in values.items()]
    if (score := values["val_score"]) >= standing.best_score:
        standing.best_epoch, standing.best_score = epoch, score
        standing.best_weights = {name: value.to("cpu", copy=True) for name, value in model.state_dict().items()}
    return ", ".join(f"{name} {value:.2f}" for name, value in values.items())


def _check_finite(standing: Standing, model: Captioner, resume: ResumeFile) -> None:
    broken = [f"the {name} loss" for name, total in standing.sums.items() if not total.isfinite()]
    broken += [f"the weight {name}" for name, weight in model.named_parameters() if not weight.isfinite().all()]
    if broken:
        raise MimicapError(
            f"{resume.path.parent}: training stopped at step {standing.step:,}, because {broken[0]} is not "
            "finite. Lower this method's `training.learning_rate`."
        )
