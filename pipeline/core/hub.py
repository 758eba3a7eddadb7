"""Fetch from the Hugging Face hub, straight into the project, so that the hub's cache holds no second copy."""

import tempfile
from pathlib import Path

from mimicap.pipeline.core.atomic import atomic
from mimicap.pipeline.core.downloads import unavailable

HUB = "https://huggingface.co"
NAME = r"\w[\w.-]*/\w[\w.-]*"
# A model's settings, tokenizer and weights, without the copies for other frameworks.
MODEL_FILES = ["*.json", "*.txt", "*.model", "*.jinja", "model*.safetensors"]


def fetch(name: str, target: Path, file: str | None = None, otherwise: str = "") -> None:
    """The model `name` as a folder, or one `file` of it. `otherwise` names the setting that does without."""
    from huggingface_hub import hf_hub_download, snapshot_download

    with atomic(target) as draft, tempfile.TemporaryDirectory(dir=draft.parent, prefix=".") as scratch:
        try:
            if file:
                Path(hf_hub_download(name, file, local_dir=scratch)).rename(draft)
            else:
                snapshot_download(name, local_dir=draft, allow_patterns=MODEL_FILES, ignore_patterns="*/*")
        except Exception as error:  # the hub client raises its HTTP library's errors too, and changes libraries
            source = f"{HUB}/{name}/resolve/main/{file}" if file else f"the files of {HUB}/{name}"
            raise unavailable(source, target, " ".join(str(error).split())[:400], otherwise) from error
