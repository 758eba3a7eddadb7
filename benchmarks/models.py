"""Training and beam search at the papers' widths."""

import functools
import random
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch import Tensor

from benchmarks.rows import Row, timed
from benchmarks.sample import CONFIG, Sample
from mimicap.model.batch import END, Batch
from mimicap.pipeline.training.examples import Examples
from mimicap.pipeline.training.loop import make_optimiser, train_step
from mimicap.pipeline.training.prompts import Prompts, describe, to_device

EXEMPLARS, BEAM = 20, 5
# Untrained, a model has no reason to stop. Both sides write exactly this many words, an exemplar's usual length.
CAPTION_WORDS = 12


def training(
    sample: Sample, method: str, plain_loss: Callable[[Any, Batch], Tensor], device: torch.device, plain_steps: int
) -> Row:
    """Ours makes a whole pass over the sample, since its batches differ in length. Random batches are all alike."""
    blueprint, model, packs = sample.build(method, device)
    settings, examples = CONFIG.method(method).training, Examples(blueprint, packs, sample.captions)
    shuffled = np.random.default_rng(0).permutation(len(examples))
    random_batches = np.split(shuffled[: plain_steps * settings.batch_size], plain_steps)
    with torch.no_grad():
        batch = to_device(examples.batch(shuffled[:8]), device)
        expected, found = plain_loss(model.eval(), batch).item(), model.losses(batch)["total"].item()
    model.train()

    plain_optimiser = {"adam": torch.optim.Adam, "rmsprop": torch.optim.RMSprop}[settings.optimiser](
        model.parameters(), settings.learning_rate
    )
    optimiser = make_optimiser(model, settings)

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


def beam_search(sample: Sample, device: torch.device, clips: int) -> Row:
    blueprint, model, packs = sample.build("smcg-all-rec", device)
    with torch.no_grad():
        model.eval().get_parameter("classifier.bias")[END] = -torch.inf
        # Sharper than at the start of training, as a trained model is. Else the best words would all but tie.
        model.get_parameter("classifier.weight").mul_(20)
        # The same for every item, so the baseline is spared working it out for each.
        model.syntax_encoder.statistics = functools.cache(model.syntax_encoder.statistics)
    trees = [caption.tree for caption in sample.captions if 8 <= len(caption.tags) <= 30]
    asks = [(clip, tree) for clip in sample.clips[:clips] for tree in random.Random(clip).sample(trees, EXEMPLARS)]

    def captions(some: list[tuple[str, str]]) -> list[str]:
        prompts = Prompts(blueprint, packs, [clip for clip, _ in some], [tree for _, tree in some])
        prompts.max_words = CAPTION_WORDS
        return [result["caption"] for result in describe(model, blueprint, prompts, BEAM)]

    captions(asks[:2])
    expected, baseline_seconds = timed(lambda: [captions([ask])[0] for ask in asks])
    found, our_seconds = timed(lambda: captions(asks))
    same = sum(map(str.__eq__, found, expected))
    work = f"Beam search of width {BEAM}, {clips} clips with {EXEMPLARS} exemplars each"
    return Row(
        work,
        "one item at a time",
        baseline_seconds,
        our_seconds,
        same == len(asks),
        f"{same} of {len(asks)} captions equal",
    )
