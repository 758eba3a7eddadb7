"""A drafting model with random weights, in the default model's architecture, for a machine with no network."""

from pathlib import Path

import tokenizers
import transformers

# SmolVLM2-256M's sizes, and ones for a test.
SIZES = {
    False: {
        "vision": {"hidden_size": 768, "intermediate_size": 3072, "num_hidden_layers": 12, "num_attention_heads": 12},
        "text": {"hidden_size": 576, "intermediate_size": 1536, "num_hidden_layers": 30, "num_attention_heads": 9},
        "words": 49280,
    },
    True: {
        "vision": {"hidden_size": 12, "intermediate_size": 12, "num_hidden_layers": 1, "num_attention_heads": 1},
        "text": {"hidden_size": 24, "intermediate_size": 24, "num_hidden_layers": 1, "num_attention_heads": 3},
        "words": 100,
    },
}
SIDE = 512
TEMPLATE = (
    "{% for part in messages[0]['content'] %}{% if part['type'] == 'image' %}<image>"
    "{% else %} {{ part['text'] }}{% endif %}{% endfor %} Assistant:"
)


def write_drafter(folder: Path, tiny: bool) -> Path:
    """A word is one token, as most are to the real model. It never ends a sentence, so each is the longest allowed."""
    sizes = SIZES[tiny]
    words = tokenizers.models.WordLevel({f"w{number}": number for number in range(sizes["words"])}, unk_token="w0")
    core = tokenizers.Tokenizer(words)
    core.pre_tokenizer = tokenizers.pre_tokenizers.Whitespace()
    tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_object=core, eos_token="<end>")
    images = transformers.Idefics3ImageProcessor(max_image_size={"longest_edge": SIDE})
    processor = transformers.Idefics3Processor(images, tokenizer, image_seq_len=64, chat_template=TEMPLATE)
    ids = {"pad_token_id": 0, "bos_token_id": 0, "eos_token_id": tokenizer.eos_token_id}
    config = transformers.Idefics3Config(
        vision_config=sizes["vision"] | {"image_size": SIDE, "patch_size": 16},
        text_config=sizes["text"]
        | ids
        | {"model_type": "llama", "num_key_value_heads": 3, "vocab_size": len(tokenizer)},
        image_token_id=tokenizer.convert_tokens_to_ids("<image>"),
        scale_factor=4,
        pad_token_id=0,
    )
    transformers.logging.disable_progress_bar()
    transformers.AutoModelForImageTextToText.from_config(config).save_pretrained(folder)
    processor.save_pretrained(folder)
    return folder
