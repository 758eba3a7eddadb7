"""Any timm model, as a source of one vector or one local map a frame."""

import difflib
import math
import sys
from pathlib import Path
from typing import Any

import timm
import torch
from torch import Tensor, nn

from mimicap.pipeline.core.errors import MimicapError
from mimicap.pipeline.features.backbones import Timm
from mimicap.pipeline.features.encoder import Encoder, load_weights, read_checkpoint, seeded
from mimicap.pipeline.features.folding import fold_batch_norm
from mimicap.pipeline.video.sampling import Crop


def timm_encoder(backbone: Timm, weights: Path | None, local: bool = False) -> Encoder:
    """The model without its classifier, with the preprocessing that timm records for its weights."""
    config = timm_config(backbone.name)
    name = f"{config.architecture}.{config.tag}" if config.tag else config.architecture
    if config.crop_mode not in ("center", "squash") or config.input_size[1] != config.input_size[2]:
        raise MimicapError(f"`{name}` pads its input or wants it oblong. Choose another timm model.")
    size = backbone.size or config.input_size[-1]
    example = torch.randn(1, 3, size, size, generator=torch.Generator().manual_seed(0))
    try:
        with seeded():
            # timm passes on no argument that is None, and a model that takes any size has no `img_size`.
            model = timm.create_model(name, num_classes=0, img_size=size if config.fixed_input_size else None)
        if weights:
            _load(model, config, weights, name)
        body = LocalMap(model, backbone.local_layer) if local else model
        body = fold_batch_norm(body.eval(), example)
    except (RuntimeError, AssertionError) as error:
        if backbone.size is None:
            raise
        raise MimicapError(
            f"`{name}` cannot take frames of {size} pixels ({error}). Change or remove the backbone's `size`."
        ) from error
    return Encoder(
        body.to(memory_format=torch.channels_last),
        Crop(math.floor(size / min(config.crop_pct, 1)), size, config.crop_mode == "squash"),
        mean=[255 * value for value in config.mean],
        std=[255 * value for value in config.std],
        name=name,
        layer=(backbone.local_layer or "last map") if local else "pooled",
    )


def timm_config(name: str) -> Any:
    """What timm itself records of these weights. It ships with timm, so reading it needs no network."""
    try:
        if timm.is_model(name):
            return timm.models.get_pretrained_cfg(name) or timm.models.PretrainedCfg(architecture=name)
    except RuntimeError:  # a known architecture with an unknown tag
        pass
    near = difflib.get_close_matches(name, timm.list_pretrained())
    hint = f"The nearest are {', '.join(near)}." if near else "`timm.list_pretrained()` lists them."
    raise MimicapError(f"timm {timm.__version__} has no model called `{name}`. {hint}")


def _load(model: nn.Module, config: Any, weights: Path, name: str) -> None:
    state = read_checkpoint(weights)
    # timm's own converter knows the authors' key layouts, and resizes a ViT's position embeddings.
    if convert := getattr(sys.modules[type(model).__module__], "checkpoint_filter_fn", None):
        state = convert(state, model)
    heads = [config.classifier] if isinstance(config.classifier, str) else config.classifier or []
    dropped, own = tuple(head.partition(".")[0] + "." for head in heads), model.state_dict()
    kept = {key: value for key, value in state.items() if key in own or not key.startswith(dropped)}
    load_weights(model, kept, weights, name)


class _Reached(Exception):
    """Carries a layer's output out of the model, so that the layers after it are never run."""


def _stop(module: nn.Module, inputs: Any, output: Tensor) -> None:
    raise _Reached(output)


class LocalMap(nn.Module):
    """The output of a named layer, or the model's last feature map, as a row for each position."""

    def __init__(self, model: Any, layer: str | None) -> None:
        super().__init__()
        self.model, self.layer = model, layer
        if layer:
            try:
                model.get_submodule(layer).register_forward_hook(_stop)
            except AttributeError:
                raise self._refusal("is not one of its modules") from None

    def forward(self, images: Tensor) -> Tensor:
        """Images (batch, 3, height, width) to (batch, positions, channels)."""
        try:
            x = self.model.forward_features(images)
            if self.layer:
                raise self._refusal("is not on the way to its last feature map")
        except _Reached as reached:
            x = reached.args[0]
        if not isinstance(x, Tensor) or x.ndim not in (3, 4):
            raise self._refusal("gives no map")
        if x.ndim == 3:  # a transformer's class and register tokens are not places in the picture
            return x[:, getattr(self.model, "num_prefix_tokens", 0) :]
        channels_last = x.shape[1] == x.shape[2] != x.shape[3]  # maps are square, as the input is
        return (x if channels_last else x.movedim(1, -1)).flatten(1, 2)

    def _refusal(self, fault: str) -> MimicapError:
        stages = [entry["module"] for entry in getattr(self.model, "feature_info", None) or []]
        return MimicapError(
            f"the backbone's local layer `{self.layer or 'forward_features'}` {fault}. "
            f"Set `local_layer` to a module such as {', '.join(stages[-3:]) or 'its last block'}."
        )
