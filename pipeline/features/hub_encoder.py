"""An image model from the hub, such as SigLIP, CLIP or DINOv2, as a source of one vector or local map a frame."""

from pathlib import Path
from typing import Any

import torch
import transformers
from torch import Tensor, nn

from mimicap.pipeline.core.errors import MimicapError
from mimicap.pipeline.features.encoder import Encoder
from mimicap.pipeline.video.sampling import Crop


def load_pretrained(folder: Path, *loaders: Any) -> list[Any]:
    """What each of transformers' `Auto` classes makes of the folder."""
    transformers.logging.disable_progress_bar()
    transformers.logging.set_verbosity_error()
    try:
        return [loader.from_pretrained(folder, local_files_only=True) for loader in loaders]
    except (OSError, ValueError) as error:
        cause = str(error).partition("\n")[0]
        raise MimicapError(f"{folder}: not an image model ({cause}). Correct the backbone's `name`.") from error


def hub_encoder(name: str, folder: Path, local: bool) -> Encoder:
    """With the preprocessing that the model's own processor records."""
    model, processor = load_pretrained(folder, transformers.AutoModel, transformers.AutoImageProcessor)
    size = processor.size
    scaled = size["shortest_edge"] if size.get("shortest_edge") else size["height"]
    side = processor.crop_size["height"] if getattr(processor, "do_center_crop", False) else scaled
    if hasattr(model, "text_model"):
        del model.text_model
    for module in model.modules():
        if isinstance(module, nn.MultiheadAttention) and module.batch_first:
            module.register_forward_pre_hook(_positions_first_in_memory)
    return Encoder(
        (PatchTokens if local else ImageVector)(model.float()),
        Crop(scaled, side, squash=not size.get("shortest_edge")),
        mean=[255 * value for value in processor.image_mean],
        std=[255 * value for value in processor.image_std],
        name=name,
        layer="last map" if local else "pooled",
    )


def _positions_first_in_memory(module: nn.Module, inputs: tuple[Tensor, ...]) -> tuple[Tensor, ...]:
    """The same values. Otherwise PyTorch copies frozen weights once for each position: a third of SigLIP's time."""
    return tuple(part.transpose(0, 1).contiguous().transpose(0, 1) for part in inputs)


class ImageVector(nn.Module):
    """For an image-text model, the vector that is compared with a text's."""

    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model = model

    def forward(self, images: Tensor) -> Tensor:
        output = getattr(self.model, "get_image_features", self.model)(pixel_values=images)
        return (output if torch.is_tensor(output) else output.pooler_output).flatten(1)


class PatchTokens(ImageVector):
    def forward(self, images: Tensor) -> Tensor:
        """(batch, positions, channels), without a transformer's class and register tokens."""
        vision = getattr(self.model, "vision_model", self.model)
        states = vision(pixel_values=images).last_hidden_state
        if states.ndim == 4:
            return states.flatten(2).mT
        return states[:, -((images.shape[-1] // vision.config.patch_size) ** 2) :]
