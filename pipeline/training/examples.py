"""Training captions, and the order in which an epoch meets them."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch.utils.data import DataLoader

from mimicap.model.batch import END, Batch, Tokens
from mimicap.pipeline.core import tables
from mimicap.pipeline.text import tagset
from mimicap.pipeline.text.tagging import read_tags
from mimicap.pipeline.training.checkpoint import ModelConfig
from mimicap.pipeline.training.prompts import Clips, Prompts, to_device
from mimicap.pipeline.training.settings import Training
from mimicap.pipeline.training.vocabulary import SPECIAL, Encoded


class Caption(NamedTuple):
    """`tree` and `tags` are empty for a network that needs none."""

    clip_id: str
    text: str
    tree: str = ""
    tags: Sequence[str] = ()


def read_captions(captions: Path, clip_ids: Sequence[str], parses: Path | None, tokens: Path | None) -> list[Caption]:
    """Those clips' captions, less any that has no words, or lacks a tree or tags that were asked for."""
    trees = tables.read_trees(parses) if parses else {}
    tags = read_tags(tokens) if tokens else {}
    wanted = set(clip_ids)
    columns = tables.CAPTIONS.read(captions, ["clip_id", "text"]).to_pydict()
    return [
        Caption(clip, text, trees.get(text, ""), tags.get(text, ()))
        for clip, text in zip(columns["clip_id"], columns["text"], strict=True)
        if clip in wanted and text and (not parses or text in trees) and (not tokens or text in tags)
    ]


class Examples:
    """Each caption is its own exemplar, since no other caption of the clip has its form."""

    def __init__(self, config: ModelConfig, packs: Mapping[str, Clips], captions: Sequence[Caption]) -> None:
        self.prompts = Prompts(config, packs, [c.clip_id for c in captions], [c.tree for c in captions])
        self.words = Encoded(([*c.text.split(), SPECIAL[END]] for c in captions), config.words)
        self.tags = None
        if config.network.learns_tags:
            self.tags = Encoded(([*c.tags, tagset.END] for c in captions), tagset.TAGS)

    def __len__(self) -> int:
        return len(self.prompts)

    def batch(self, rows: np.ndarray) -> Batch:
        tags = self.tags.padded(rows) if self.tags else None
        return Batch(self.prompts.batch(rows), Tokens.of(self.words.padded(rows)), tags)

    def order(self, training: Training, seed: int, epoch: int) -> list[np.ndarray]:
        """An epoch's batches. They depend on nothing else, so a resumed run needs only to know its step.

        A clip's captions travel in groups, so that it is encoded once for them. With length buckets a group is
        captions of like length, and a batch groups of like length, so that little of it is padding.
        """
        random = np.random.default_rng([seed, epoch])
        clips = self.prompts.clips
        # The noise mixes lengths a little. From batches of one length, a model is slow to learn when to stop.
        size = random.lognormal(0, 0.15, len(self))
        if training.length_buckets:
            size *= (self.prompts.syntax or self.words).lengths
        rows = np.lexsort((size, clips))
        place_in_clip = np.arange(len(rows)) - np.searchsorted(clips[rows], clips[rows])
        starts = place_in_clip % training.captions_together == 0
        group = starts.cumsum() - 1
        rank = np.maximum.reduceat(size[rows], np.flatnonzero(starts))
        if not training.length_buckets:
            rank = random.permutation(rank)
        rows = rows[np.lexsort((group, rank[group]))]
        batches = np.split(rows, range(training.batch_size, len(rows), training.batch_size))
        return [batches[at] for at in random.permutation(len(batches))]

    def stream(self, batches: Sequence[np.ndarray], device: torch.device) -> Iterator[Batch]:
        """The batches on `device`. For a card, a worker that never touches CUDA reads the next ones meanwhile."""
        on_card = device.type == "cuda"
        loader: DataLoader = DataLoader(
            batches,  # type: ignore[arg-type]  # any sequence serves as a dataset
            batch_size=None,
            collate_fn=self.batch,  # type: ignore[arg-type]  # with no batch size it is given one item, not a list
            num_workers=1 if on_card else 0,
            pin_memory=on_card,
            generator=torch.Generator(),  # or each epoch would draw from the global one, and change the dropout
        )
        with torch.cuda.device(device if on_card else -1):  # pin for this card; -1 chooses none
            for batch in loader:
                yield to_device(batch, device)
