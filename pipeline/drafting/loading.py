"""Load a model of `transformers` and its processor, in the precision and with the attention that suit the device."""

import logging
from pathlib import Path
from typing import Any

import torch
import transformers
from transformers.integrations.sdpa_attention import sdpa_attention_forward
from transformers.masking_utils import sdpa_mask

from mimicap.pipeline.core.devices import has_bfloat16
from mimicap.pipeline.core.errors import MimicapError

CPU_ATTENTION = "mimicap_cpu"
# With fewer patches than this, a loop over the heads costs more than it saves.
MANY_PATCHES = 512


def load(auto_class: Any, source: str | Path, device: torch.device, setting: str) -> tuple[Any, Any]:
    """The processor and the model. `setting` is the key that named `source`. No code from the hub is run."""
    transformers.logging.disable_progress_bar()
    # It warns of token ids in SigLIP's published config, which nothing uses.
    transformers.logging.get_logger("transformers.configuration_utils").setLevel(logging.ERROR)
    dtype = torch.bfloat16 if has_bfloat16(device) else torch.float32
    try:
        processor = transformers.AutoProcessor.from_pretrained(source, trust_remote_code=False)
        model = auto_class.from_pretrained(source, dtype=dtype, trust_remote_code=False)
    except Exception as error:  # the hub client raises its HTTP library's errors too
        cause = str(error).strip().partition("\n")[0]
        raise MimicapError(
            f"{source}: this model cannot be loaded ({cause}). "
            f"Check the name and the network, or set `{setting}` to a folder that holds it."
        ) from error
    if device.type == "cpu" and dtype == torch.bfloat16 and model.config._attn_implementation == "sdpa":
        transformers.AttentionInterface.register(CPU_ATTENTION, cpu_attention)
        transformers.AttentionMaskInterface.register(CPU_ATTENTION, sdpa_mask)
        model.set_attn_implementation(CPU_ATTENTION)
    try:
        return processor, model.eval().to(device)
    except torch.OutOfMemoryError as error:
        raise MimicapError(
            f"{source}: its {model.get_memory_footprint() / 1e9:.1f} GB of weights do not fit on {device}. "
            f"Stop what else is using the card, or set `{setting}` to a smaller model."
        ) from error


def cpu_attention(
    module: torch.nn.Module,
    query: torch.Tensor,
    key: torch.Tensor,
    value: torch.Tensor,
    attention_mask: torch.Tensor | None,
    **options: Any,
) -> tuple[torch.Tensor, None]:
    """PyTorch's fused attention is slow in bfloat16 on a CPU.

    Over an image's patches, plain products a head at a time are nearly 3 times as fast. For one new token, the
    fused kernel is 6 times as fast in float32. Inputs are (batch, heads, length, width), and the output is
    (batch, length, heads, width).
    """
    causal = getattr(module, "is_causal", True) if options.get("is_causal") is None else options["is_causal"]
    plain = not causal and attention_mask is None and options.get("position_bias") is None
    if plain and query.shape == key.shape == value.shape and query.shape[2] >= MANY_PATCHES:
        scaled = query * (options.get("scaling") or query.shape[3] ** -0.5)
        heads = zip(scaled.flatten(0, 1), key.flatten(0, 1), value.flatten(0, 1), strict=True)
        attended = torch.stack([(q @ k.T).softmax(-1) @ v for q, k, v in heads])
        return attended.view(query.shape).transpose(1, 2).contiguous(), None
    if attention_mask is not None and attention_mask.is_floating_point():
        attention_mask = attention_mask.float()
    attended, _ = sdpa_attention_forward(module, query.float(), key.float(), value.float(), attention_mask, **options)
    return attended.to(query.dtype), None
