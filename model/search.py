"""Beam search for any captioner, over many items at once. A beam of one is greedy search."""

from contextlib import nullcontext
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.utils import parametrize

from mimicap.model.batch import END, PAD, START, UNKNOWN, Prompt, take
from mimicap.model.captioner import Captioner
from mimicap.model.options import Steering
from mimicap.model.products import OneDnnProducts


class Found(NamedTuple):
    words: list[int]
    score: float


@torch.inference_mode()
def search(
    model: Captioner, prompt: Prompt, beam: int, max_words: int, steering: Steering | None = None
) -> list[Found]:
    """The best caption found for each item, as word ids: never empty, and never with the unknown word.

    A caption's score is its summed log-probability. That can only fall, so an item is settled, and leaves the
    batch, once its best caption has ended. A model that steers may raise scores, so its beams must end together.
    """
    device = prompt.clip.device
    captions = [Found([], 0.0)] * len(prompt.clip)
    items = torch.arange(len(captions), device=device)
    scores = torch.zeros(len(items), 1, device=device)
    paths = torch.full((len(items), 1, 1), START, device=device)  # [items, beams, words so far]
    products = OneDnnProducts() if device.type == "cpu" else nullcontext()
    with parametrize.cached(), products:
        context, state = model.begin(prompt)
        for position in range(max_words):
            last = paths[..., -1]
            log_probs, state = model.step(context, state, last, position)
            gains = model.steer(context, log_probs, paths, steering) if steering else log_probs
            scores, parents, words = _best_extensions(scores, gains, last, beam)
            rows = torch.arange(len(items), device=device)[:, None]
            paths = torch.cat([paths[rows, parents], words[..., None]], -1)
            state = tuple(part[rows, parents] for part in state)

            settled = (words[:, 0] == END) | (position == max_words - 1)
            if settled.any():
                best_paths, best_scores = paths[settled, 0, 1:].tolist(), scores[settled, 0].tolist()
                for item, path, score in zip(items[settled].tolist(), best_paths, best_scores, strict=True):
                    captions[item] = Found([word for word in path if word != END], score)
                if settled.all():
                    break
                rest = (~settled).nonzero().squeeze(1)
                items, scores, paths, context, state = take((items, scores, paths, context, state), rest)
    return captions


def _best_extensions(scores: Tensor, log_probs: Tensor, last: Tensor, beam: int) -> tuple[Tensor, Tensor, Tensor]:
    """The scores, parent beams and words, each [items, beams], of the best ways to go on."""
    log_probs[..., [PAD, START, UNKNOWN]] = -torch.inf
    log_probs[..., END].masked_fill_(last == START, -torch.inf)
    gains, words = log_probs.topk(min(beam, log_probs.shape[-1]))
    # An ended caption has one way to go on: END again, at no cost.
    ended = (last == END)[..., None]
    free = torch.where(torch.arange(gains.shape[-1], device=gains.device) == 0, 0.0, -torch.inf)
    totals = (scores[..., None] + torch.where(ended, free, gains)).flatten(1)
    scores, chosen = totals.topk(min(beam, totals.shape[1]))
    return scores, chosen // gains.shape[-1], words.masked_fill(ended, END).flatten(1).gather(1, chosen)
