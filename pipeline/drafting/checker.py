"""A second opinion on captions, from an image-text model such as SigLIP."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
import transformers
from PIL import Image

from mimicap.pipeline.core.errors import MimicapError
from mimicap.pipeline.drafting.loading import load


class Checker:
    def __init__(self, source: str | Path, device: str | torch.device) -> None:
        self.processor, self.model = load(transformers.AutoModel, source, torch.device(device), "checker")
        if not hasattr(self.model, "logit_scale"):
            raise MimicapError(f"{source}: it does not score texts against images. Set `checker` to a SigLIP model.")

    @torch.inference_mode()
    def logits(self, frames: Sequence[np.ndarray], captions: Sequence[str]) -> list[float]:
        """How well each caption fits, as the mean of its logits over the frames."""
        inputs = self.processor(
            text=[caption.lower() for caption in captions],
            images=[Image.fromarray(frame) for frame in frames],
            padding="max_length",  # SigLIP reads a text's vector from its last position, as it was trained
            truncation=True,
            return_tensors="pt",
        )
        logits = self.model(**inputs.to(self.model.device, dtype=self.model.dtype)).logits_per_image
        return [round(logit, 3) for logit in logits.float().mean(0).tolist()]
