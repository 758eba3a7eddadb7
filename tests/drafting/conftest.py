"""Small videos, small models with random weights, and a chat server on loopback."""

from fractions import Fraction
from types import SimpleNamespace

import numpy as np
import pytest

from mimicap.pipeline.drafting.settings import DraftSettings

TEMPLATE = (
    "{% for message in messages %}<|start|>user\n{% for part in message['content'] %}"
    "{% if part['type'] == 'image' %}IMAGE{% else %}{{ part['text'] }}{% endif %}"
    "{% endfor %}<|end|>{% endfor %}{% if add_generation_prompt %}<|start|>assistant\n{% endif %}"
)
TEXT = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 2, "num_attention_heads": 2}
# Weights this large make the next token depend on the images and on every position.
TEXT |= {"num_key_value_heads": 1, "initializer_range": 0.4}


def striped(number, width=96, height=48):
    """Sharp stripes, whose blue is five times the frame's number."""
    frame = np.zeros((height, width, 3), np.uint8)
    frame[..., :2] = np.where(np.arange(width) // 4 % 2, 220, 60)[:, None]
    frame[..., 2] = 5 * number
    return frame


def write_video(path, frames, rate=4):
    import av  # `make gpu-check` runs this folder's CUDA test without it

    path.parent.mkdir(parents=True, exist_ok=True)
    with av.open(str(path), "w") as container:
        stream = container.add_stream("ffv1", Fraction(rate))
        stream.height, stream.width, stream.pix_fmt = *frames[0].shape[:2], "bgr0"
        for frame in frames:
            container.mux(stream.encode(av.VideoFrame.from_ndarray(frame, "rgb24")))
        container.mux(stream.encode())
    return path


@pytest.fixture(scope="session")
def footage():
    return SimpleNamespace(striped=striped, write=write_video, number=lambda frame: round(frame[..., 2].mean() / 5))


@pytest.fixture
def frames():
    return list(np.random.default_rng(0).integers(0, 256, (2, 56, 84, 3), np.uint8))


def byte_tokenizer(**special):
    import tokenizers
    import transformers

    alphabet = sorted(tokenizers.pre_tokenizers.ByteLevel.alphabet())
    core = tokenizers.Tokenizer(tokenizers.models.BPE({byte: index for index, byte in enumerate(alphabet)}, []))
    core.pre_tokenizer = tokenizers.pre_tokenizers.ByteLevel(add_prefix_space=False)
    core.decoder = tokenizers.decoders.ByteLevel()
    return transformers.PreTrainedTokenizerFast(
        tokenizer_object=core, bos_token="<|start|>", eos_token="<|end|>", extra_special_tokens=special
    )


def llava():
    import transformers

    tokenizer = byte_tokenizer(image_token="<image>")
    images = transformers.CLIPImageProcessor(size={"shortest_edge": 28}, crop_size=28)
    template = TEMPLATE.replace("IMAGE", "<image>")
    processor = transformers.LlavaProcessor(images, tokenizer, 14, "default", template, num_additional_image_tokens=1)
    vision = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2}
    config = transformers.LlavaConfig(
        vision_config=vision | {"model_type": "clip_vision_model", "image_size": 28, "patch_size": 14},
        text_config=TEXT
        | {"model_type": "llama", "vocab_size": len(tokenizer), "eos_token_id": tokenizer.eos_token_id},
        image_token_index=tokenizer.image_token_id,
    )
    return processor, config


def qwen():
    """Its positions have three axes, and depend on the images' sizes."""
    import transformers

    tokenizer = byte_tokenizer(image_token="<image>", video_token="<video>", open_token="<(>", close_token="<)>")
    processor = transformers.Qwen2VLProcessor(
        transformers.Qwen2VLImageProcessor(),
        tokenizer,
        transformers.Qwen2VLVideoProcessor(),
        TEMPLATE.replace("IMAGE", "<(><image><)>"),
    )
    rope = {"rope_type": "default", "rope_theta": 100.0, "mrope_section": [2, 3, 3]}
    ids = {"bos_token_id": tokenizer.bos_token_id, "eos_token_id": tokenizer.eos_token_id}
    config = transformers.Qwen2VLConfig(
        vision_config={"depth": 1, "embed_dim": 16, "hidden_size": 32, "num_heads": 2},
        text_config=TEXT | ids | {"vocab_size": len(tokenizer), "rope_parameters": rope},
        image_token_id=tokenizer.image_token_id,
        video_token_id=tokenizer.video_token_id,
        vision_start_token_id=tokenizer.open_token_id,
        vision_end_token_id=tokenizer.close_token_id,
    )
    return processor, config


@pytest.fixture(scope="session", params=[llava, qwen])
def tiny_model(request, tmp_path_factory):
    """The folder of a model with random weights, in an architecture other than the default model's."""
    import torch
    import transformers

    folder = tmp_path_factory.mktemp(request.param.__name__)
    processor, config = request.param()
    torch.manual_seed(0)
    transformers.AutoModelForImageTextToText.from_config(config).save_pretrained(folder)
    processor.save_pretrained(folder)
    return folder


@pytest.fixture(scope="session")
def default_models():
    """The default models' folders, by name."""
    from huggingface_hub import snapshot_download
    from huggingface_hub.errors import HfHubHTTPError, LocalEntryNotFoundError

    try:
        return {
            name: snapshot_download(name, ignore_patterns=["onnx/*", "*.bin"]) for name in DraftSettings().hub_models
        }
    except (HfHubHTTPError, LocalEntryNotFoundError) as error:
        pytest.skip(f"needs the default models, which the hub did not give ({error})")
