"""The score on which a checkpoint is chosen, from CIDEr of greedy captions for the validation clips."""

from collections.abc import Mapping, Sequence

import numpy as np
import torch

from mimicap.model.captioner import Captioner
from mimicap.pipeline.features.packs import Pack
from mimicap.pipeline.metrics.cider import corpus_cider
from mimicap.pipeline.training.checkpoint import ModelConfig
from mimicap.pipeline.training.examples import Caption, Examples
from mimicap.pipeline.training.prompts import Prompts, describe

LOSS_BATCH = 128


class Validation:
    """The exemplars are other validation clips' captions, so training never depends on the exemplar corpus."""

    def __init__(
        self, config: ModelConfig, packs: Mapping[str, Pack], captions: Sequence[Caption], exemplars: int
    ) -> None:
        self.config = config
        names, clip_of_caption = np.unique([caption.clip_id for caption in captions], return_inverse=True)
        self.references: list[list[str]] = [[] for _ in names]
        for clip, caption in zip(clip_of_caption, captions, strict=True):
            self.references[clip].append(caption.text)

        self.clips = np.arange(len(names)).repeat(exemplars if config.network.syntax else 1).tolist()
        random = np.random.default_rng(0)  # the same for every seed and method, so that their scores compare
        drawn = [random.choice(np.flatnonzero(clip_of_caption != clip)) for clip in self.clips]
        self.lengths = [len(captions[at].text.split()) for at in drawn]
        self.prompts = Prompts(config, packs, names[self.clips].tolist(), [captions[at].tree for at in drawn])
        self.examples = Examples(config, packs, captions) if config.network.chosen_on_likelihood else None

    def __call__(self, model: Captioner) -> dict[str, float]:
        """`val_cider`, and `val_score`, on which the checkpoint is chosen.

        A model that ignores its exemplar says the safest thing, and so has the higher CIDEr. For one that should
        follow it, CIDEr is therefore scaled by the share of captions that have their exemplar's length.
        """
        captions = [result["caption"] for result in describe(model, self.config, self.prompts, beam=1)]
        cider = corpus_cider(captions, self.clips, self.references)
        if self.examples:
            loss = _caption_loss(model, self.examples)
            return {"val_cider": cider, "val_caption_loss": loss, "val_score": -loss}
        if not self.config.network.syntax:
            return {"val_cider": cider, "val_score": cider}
        same = float(np.mean(np.equal([len(caption.split()) for caption in captions], self.lengths)))
        return {"val_cider": cider, "val_same_length": same, "val_score": cider * same}


@torch.inference_mode()
def _caption_loss(model: Captioner, examples: Examples) -> float:
    batches = examples.prompts.search_order(LOSS_BATCH)
    stream = examples.stream(batches, next(model.parameters()).device)
    return float(sum(model.losses(batch)["caption"] * len(batch.words.ids) for batch in stream)) / len(examples)
