"""Fetch the language model behind the `fluency` score."""

import shutil
from pathlib import Path

from mimicap.pipeline.core.atomic import atomic
from mimicap.pipeline.core.downloads import unavailable

SMALL_MODEL = "distilbert/distilgpt2"
FILES = ["config.json", "model*.safetensors*", "tokenizer*.json", "tokenizer.model", "vocab.json", "merges.txt"]


def fetch(name: str, folder: Path) -> None:
    from huggingface_hub import snapshot_download

    try:
        cached = snapshot_download(name, allow_patterns=FILES)
    except Exception as error:  # the hub client raises its HTTP library's errors too
        cause = str(error).strip().partition("\n")[0]
        raise unavailable(
            f"the files of https://huggingface.co/{name}", folder, cause, "Or unset `fluency`."
        ) from error
    with atomic(folder) as draft:
        shutil.copytree(cached, draft)
