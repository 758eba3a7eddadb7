"""Models from the Hugging Face hub. The workflow's go straight into the project, with no copy in the hub's cache."""

import logging
import os
import tempfile
from contextlib import nullcontext
from pathlib import Path

from mimicap.pipeline.core.atomic import atomic
from mimicap.pipeline.core.caches import can_write, spare_cache
from mimicap.pipeline.core.downloads import unavailable
from mimicap.pipeline.core.errors import MimicapError, causes, is_out_of_room, no_room
from mimicap.pipeline.core.paths import HUB_MODEL

log = logging.getLogger(__name__)
HUB = "https://huggingface.co"
NAME = r"\w[\w.-]*/\w[\w.-]*"
# A model's settings, tokenizer and weights, without the copies for other frameworks.
MODEL_FILES = ["*.json", "*.txt", "*.model", "*.jinja", "model*.safetensors"]


def fetch(name: str, target: Path, file: str | None = None, otherwise: str = "") -> None:
    """The model `name` as a folder, or one `file` of it. `otherwise` names the setting that does without."""
    from huggingface_hub import hf_hub_download, snapshot_download
    from huggingface_hub.utils import disable_progress_bars

    disable_progress_bars()  # jobs share the terminal with one another, and with the workflow's live line
    log.info(f"downloading {HUB}/{name}")
    with atomic(target) as draft, tempfile.TemporaryDirectory(dir=draft.parent, prefix=".") as scratch:
        try:
            if file:
                Path(hf_hub_download(name, file, local_dir=scratch)).rename(draft)
            else:
                snapshot_download(name, local_dir=draft, allow_patterns=MODEL_FILES, ignore_patterns="*/*")
        except Exception as error:  # the hub client raises its HTTP library's errors too, and changes libraries
            _raise_if_plain(error, name, target)
            source = f"{HUB}/{name}/resolve/main/{file}" if file else f"the files of {HUB}/{name}"
            raise unavailable(source, target, _cause(error), otherwise) from error


def cached(name: str, otherwise: str = "") -> Path:
    """The model's folder, for a command outside the workflow: the project's copy, or the one in the hub's cache."""
    from huggingface_hub import constants, snapshot_download, try_to_load_from_cache
    from huggingface_hub.utils import disable_progress_bars

    owner, _, model = name.partition("/")
    for folder in Path(name), Path(HUB_MODEL.format(owner=owner, model=model)):
        if folder.is_dir():
            return folder
    cache = Path(constants.HF_HUB_CACHE)
    try:
        if not (try_to_load_from_cache(name, "config.json") or can_write(cache)):
            cache = spare_cache() / "huggingface" / "hub"
            os.environ.setdefault("HF_XET_CACHE", str(cache.with_name("xet")))
        held = try_to_load_from_cache(name, "config.json", cache)
        if not held:
            log.info(f"downloading {HUB}/{name} into the hub's cache. This happens once.")
        with disable_progress_bars() if held else nullcontext():
            return Path(snapshot_download(name, cache_dir=cache, allow_patterns=MODEL_FILES, ignore_patterns="*/*"))
    except Exception as error:
        _raise_if_plain(error, name, cache)
        raise MimicapError(
            f"{name}: it is no folder, and the hub did not give it ({_cause(error)}). {otherwise}"
        ) from error


def _raise_if_plain(error: Exception, name: str, target: Path) -> None:
    """For the faults that another network would not mend."""
    from huggingface_hub.errors import GatedRepoError

    for cause in causes(error):
        if is_out_of_room(cause):
            raise no_room(target) from error
        if isinstance(cause, GatedRepoError):
            reason = " ".join((cause.server_message or "it gave no reason").split())
            raise MimicapError(
                f"{name}: the model is gated, and the hub refused it ({reason}). Ask for access at {HUB}/{name}, "
                "then log in with `hf auth login` or set HF_TOKEN, and run the same command again."
            ) from error


def _cause(error: Exception) -> str:
    """The hub's own reason comes last, so a long message loses its middle."""
    text = " ".join(str(error).split())
    return text if len(text) <= 600 else f"{text[:300]} ... {text[-300:]}"
