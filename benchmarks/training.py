"""Training at the papers' widths."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch import Tensor

from benchmarks.rows import Row, timed
from benchmarks.sample import CONFIG, Sample
from mimicap.model.batch import Batch
from mimicap.pipeline.training.examples import Examples
from mimicap.pipeline.training.loop import make_optimizer, train_step
from mimicap.pipeline.training.prompts import to_device


def row(
    sample: Sample, method: str, plain_loss: Callable[[Any, Batch], Tensor], device: torch.device, plain_steps: int
) -> Row:
    """Ours makes a whole pass over the sample, since its batches differ in length. Random batches are all alike."""
    config, model, packs = sample.build(method, device)
    settings, examples = CONFIG.method(method).training, Examples(config, packs, sample.captions)
    shuffled = np.random.default_rng(0).permutation(len(examples))
    random_batches = np.split(shuffled[: plain_steps * settings.batch_size], plain_steps)
    with torch.no_grad():
        batch = to_device(examples.batch(shuffled[:8]), device)
        expected, found = plain_loss(model.eval(), batch).item(), model.losses(batch)["total"].item()
    model.train()

    plain_optimiser = {"adam": torch.optim.Adam, "rmsprop": torch.optim.RMSprop}[settings.optimiser](
        model.parameters(), settings.learning_rate
    )
    optimiser = make_optimizer(model, settings)

    def plain(batches: list[np.ndarray]) -> None:
        for rows in batches:
            loss = plain_loss(model, to_device(examples.batch(rows), device))
            plain_optimiser.zero_grad()
            loss.backward()
            torch.nn.utils.clip_grad_norm_(model.parameters(), settings.max_gradient_norm)
            plain_optimiser.step()

    def ours(batches: list[np.ndarray]) -> None:
        for batch in examples.stream(batches, device):
            train_step(model, optimiser, batch, 0, settings.max_gradient_norm)

    plain([shuffled[:4]])  # both make their optimiser's state before the clock starts
    ours([shuffled[:4]])
    plain_rate = plain_steps * settings.batch_size / timed(lambda: plain(random_batches))[1]
    our_rate = len(examples) / timed(lambda: ours(examples.order(settings, seed=0, epoch=0)))[1]
    return Row(
        f"Training `{method}`, 1,000 captions",
        "a plain loop",
        1000 / plain_rate,
        1000 / our_rate,
        abs(found - expected) <= 1e-3 * expected,
        f"losses differ by {abs(found - expected) / expected:.0e}",
    )
