"""Beam search at the papers' widths, beside a plain one and beside itself with one item at a time."""

import functools
import random
from collections.abc import Callable

import numpy as np
import torch

from benchmarks.rows import Row, timed
from benchmarks.sample import Sample
from mimicap.model.batch import END, PAD, START, UNKNOWN, Prompt
from mimicap.model.captioner import Captioner
from mimicap.pipeline.training.prompts import Prompts, describe, to_device

EXEMPLARS, BEAM = 20, 5
# Untrained, a model has no reason to stop. All sides write exactly this many words, an exemplar's usual length.
CAPTION_WORDS = 12
Asks = list[tuple[str, str]]  # clips and trees


@torch.inference_mode()
def plain_search(model: Captioner, prompt: Prompt) -> list[int]:
    """One item, encoded once, with its beams as one batch."""
    context, state = model.begin(prompt)
    paths = torch.tensor([[START]], device=prompt.clip.device)
    scores = torch.zeros(1, device=paths.device)
    for position in range(CAPTION_WORDS):
        log_probs, state = model.step(context, state, paths[None, :, -1], position)
        totals = scores[:, None] + log_probs[0]
        totals[:, [PAD, START, UNKNOWN]] = -torch.inf
        scores, best = totals.flatten().topk(BEAM)
        parents, words = best // totals.shape[1], best % totals.shape[1]
        paths = torch.cat([paths[parents], words[:, None]], 1)
        state = tuple(part[:, parents] for part in state)
    return paths[0, 1:].tolist()


def rows(sample: Sample, device: torch.device, clips: int) -> list[Row]:
    config, model, packs = sample.build("smcg-all-rec", device)
    with torch.no_grad():
        model.eval().get_parameter("classifier.bias")[END] = -torch.inf
        # Sharper than at the start of training, as a trained model is. Else the best words would all but tie.
        model.get_parameter("classifier.weight").mul_(20)
        # The same for every item, so the baselines are spared working it out for each.
        model.syntax_encoder.statistics = functools.cache(model.syntax_encoder.statistics)
    trees = [caption.tree for caption in sample.captions if 8 <= len(caption.tags) <= 30]
    asks = [(clip, tree) for clip in sample.clips[:clips] for tree in random.Random(clip).sample(trees, EXEMPLARS)]

    def prompts_of(some: Asks) -> Prompts:
        prompts = Prompts(config, packs, [clip for clip, _ in some], [tree for _, tree in some])
        prompts.max_words = CAPTION_WORDS
        return prompts

    def ours(some: Asks) -> list[str]:
        return [result["caption"] for result in describe(model, config, prompts_of(some), BEAM)]

    def ours_singly(some: Asks) -> list[str]:
        return [ours([ask])[0] for ask in some]

    def plain(some: Asks) -> list[str]:
        items = map(prompts_of(some).batch, np.arange(len(some))[:, None])
        return [" ".join(config.words[word] for word in plain_search(model, to_device(i, device))) for i in items]

    ours(asks)  # the heap grows to its size before the clock starts, for all sides
    found, our_seconds = timed(lambda: ours(asks))

    def row(baseline: str, captions: Callable[[Asks], list[str]]) -> Row:
        captions(asks[:2])
        expected, seconds = timed(lambda: captions(asks))
        same = sum(map(str.__eq__, found, expected))
        work = f"Beam search of width {BEAM}, {clips} clips with {EXEMPLARS} exemplars each"
        return Row(work, baseline, seconds, our_seconds, same == len(asks), f"{same} of {len(asks)} captions equal")

    return [row("a plain search, one item at a time", plain), row("our search, given one item at a time", ours_singly)]
