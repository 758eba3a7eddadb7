"""Cut a batch of long captions into parts, so that a CPU's memory need not hold all their activations at once."""

import torch
from torch import Tensor

from mimicap.model.batch import Batch, Prompt, Tokens, take
from mimicap.model.captioner import Captioner

# At the papers' widths SMCG needs 0.5 GB for a usual batch of MSR-VTT, and 7 GB for its longest.
PART_BYTES = 1.5e9


def parts_of(batch: Batch, model: Captioner, limit: float = PART_BYTES) -> list[Batch]:
    """The batch's items, longest first, in parts whose activations fit `limit`. One item alone may pass it.

    A card takes every batch whole: finding the lengths would make the host wait for it.
    """
    prompt, (items, words) = batch.prompt, batch.words.ids.shape
    frames, syntax = prompt.video["frames"].mask.shape[1], prompt.syntax.ids.shape[1] if prompt.syntax else 0
    if not batch.words.ids.is_cpu or items * model.activation_bytes(words, syntax, frames) <= limit:
        return [batch]
    lengths = batch.words.mask.sum(1)
    syntax_lengths = prompt.syntax.mask.sum(1) if prompt.syntax else torch.zeros_like(lengths)
    left, parts = (lengths + syntax_lengths).argsort(descending=True, stable=True), []
    while len(left):
        each = model.activation_bytes(int(lengths[left].max()), int(syntax_lengths[left].max()), frames)
        fitting = max(int(limit // each), 1)
        parts.append(_part(batch, left[:fitting]))
        left = left[fitting:]
    return parts


def _part(batch: Batch, rows: Tensor) -> Batch:
    prompt, words = batch.prompt, _trimmed(batch.words, rows)
    clips, clip = prompt.clip[rows].unique(return_inverse=True)
    syntax = _trimmed(prompt.syntax, rows) if prompt.syntax else None
    tags = None if batch.tags is None else batch.tags[rows, : words.ids.shape[1]]
    return Batch(Prompt(take(prompt.video, clips), clip, syntax), words, tags)


def _trimmed(tokens: Tokens, rows: Tensor) -> Tokens:
    return Tokens.of(tokens.ids[rows, : int(tokens.mask[rows].sum(1).max())])
