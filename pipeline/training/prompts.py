"""Clips, each with a form to describe it in, and the captions that a model gives them."""

import logging
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Protocol

import numpy as np
import torch
from torch.nn.utils.rnn import pad_sequence

from mimicap.model.batch import END, PAD, Batch, Nest, Padded, Prompt, Tokens, map_tensors
from mimicap.model.captioner import Captioner
from mimicap.model.options import Steering
from mimicap.model.search import search
from mimicap.pipeline.core.devices import is_out_of_memory
from mimicap.pipeline.core.errors import MimicapError
from mimicap.pipeline.core.progress import progress
from mimicap.pipeline.text.slots import slot_tokens
from mimicap.pipeline.text.tagset import TAGS
from mimicap.pipeline.text.trees import syntax_tokens, tags_of
from mimicap.pipeline.training.checkpoint import ModelConfig
from mimicap.pipeline.training.vocabulary import Encoded

log = logging.getLogger(__name__)
SYNTAX_READERS: dict[str, Callable[[str], list[str]]] = {"tree": syntax_tokens, "tags": tags_of, "slots": slot_tokens}
# Beams in one batch of search: a CPU does best while they fit its cache.
BEAMS_AT_ONCE = {"cpu": 256, "cuda": 4096}
# A caption may run this far past its exemplar, whose length is at most its number of tags.
SPARE_WORDS = 10
MAX_FREE_WORDS = 32


class Clips(Protocol):
    """Where features come from: a pack, or a video that has just been read."""

    def gather(self, clip_ids: Sequence[str]) -> Padded: ...


class Prompts:
    """Item i is the clip `clip_ids[i]`, in the form of `trees[i]` if the network reads syntax."""

    def __init__(
        self, config: ModelConfig, packs: Mapping[str, Clips], clip_ids: Sequence[str], trees: Sequence[str]
    ) -> None:
        self.packs = packs
        self.clip_names, self.clips = np.unique(np.array(clip_ids, object), return_inverse=True)
        self.syntax = None
        self.max_words = MAX_FREE_WORDS
        if kind := config.network.syntax:
            self.syntax = Encoded(map(SYNTAX_READERS[kind], trees), config.syntax_tokens)
            self.max_words = max(MAX_FREE_WORDS, SPARE_WORDS + max(len(tags_of(tree)) for tree in set(trees)))

    def __len__(self) -> int:
        return len(self.clips)

    def batch(self, rows: np.ndarray) -> Prompt:
        distinct, clip = np.unique(self.clips[rows], return_inverse=True)
        video = {kind: pack.gather(self.clip_names[distinct].tolist()) for kind, pack in self.packs.items()}
        syntax = Tokens.of(self.syntax.padded(rows)) if self.syntax else None
        return Prompt(video, torch.from_numpy(clip), syntax)

    def search_order(self, size: int) -> list[np.ndarray]:
        """Batches of few clips, so that each is encoded seldom, and within that of like lengths."""
        rows = np.argsort(self.clips, kind="stable")
        if self.syntax:
            rows = rows[np.lexsort((self.syntax.lengths[rows], np.arange(len(rows)) // (4 * size)))]
        return np.split(rows, range(size, len(rows), size))


def to_device(nest: Nest, device: torch.device) -> Nest:
    return map_tensors(lambda tensor: tensor.to(device, non_blocking=True), nest)


def describe(
    model: Captioner, config: ModelConfig, prompts: Prompts, beam: int, steering: Steering | None = None
) -> list[dict[str, Any]]:
    """For each item its `caption` and `suitability`, and from VCT its words' `tags` and `mixture` weights."""
    device = next(model.parameters()).device
    # Local maps are up to a megabyte an item, and there is no syntax to make many items of one clip.
    size = max(BEAMS_AT_ONCE.get(device.type, 256) // beam, 1) if prompts.syntax else 64
    results: list[dict[str, Any]] = [{} for _ in range(len(prompts))]
    batches = prompts.search_order(size)
    for rows in progress(batches, "batches captioned", len(batches)):
        while len(rows):
            part = rows[:size]
            if found := _describe_if_it_fits(model, config, prompts, part, beam, steering):
                for row, result in zip(part, found, strict=True):
                    results[row] = result
                rows = rows[size:]
            elif len(part) > 1:
                size = len(part) // 2
                log.warning(f"{device} ran out of memory, so a batch of search now holds {size}")
            else:
                raise MimicapError(
                    f"{device} has too little free memory to search for even one caption. "
                    "Stop what else is using it, or lower the method's `beam`, or choose the device `cpu`."
                )
    return results


def _describe_if_it_fits(
    model: Captioner, config: ModelConfig, prompts: Prompts, rows: np.ndarray, beam: int, steering: Steering | None
) -> list[dict[str, Any]] | None:
    """A function of its own, so that a failed try's tensors are freed before the next."""
    device = next(model.parameters()).device
    try:
        prompt = to_device(prompts.batch(rows), device)
        found = search(model, prompt, beam, prompts.max_words, steering)
        captions = [torch.tensor([*caption.words, END]) for caption in found]
        ids = pad_sequence(captions, batch_first=True, padding_value=PAD)
        with torch.inference_mode():
            said = model.explain(Batch(prompt, to_device(Tokens.of(ids), device)))
    except RuntimeError as error:
        if not is_out_of_memory(error):
            raise
        return None
    notes = {name: values.tolist() for name, values in said.items()}
    results = []
    for at, (words, score) in enumerate(found):
        result: dict[str, Any] = {"caption": " ".join(config.words[word] for word in words)}
        if prompts.syntax:
            result["suitability"] = score / len(words)
        if "tags" in notes:
            result["tags"] = [TAGS[tag] for tag in notes["tags"][at][: len(words)]]
        if "mixture" in notes:
            result["mixture"] = notes["mixture"][at][: len(words)]
        results.append(result)
    return results
