"""Where a backbone's weights lie, and the stage that fetches them."""

import hashlib
import os
import re
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from mimicap.pipeline.core import downloads
from mimicap.pipeline.core.downloads import DOWNLOADS
from mimicap.pipeline.core.errors import MimicapError
from mimicap.pipeline.features.backbones import Backbone

C3D_URL = "https://download.openmmlab.com/mmaction/recognition/c3d/c3d_sports1m_pretrain_20201016-dcc47ddc.pth"
C3D_SHA256 = "dcc47ddc"
OTHERWISE = "Or set the backbone's `weights` to a file that you have."


def weights_file(backbone: Backbone) -> str | None:
    """The path at which the weights are expected, or None for a backbone that has none."""
    if backbone.kind == "imported" or backbone.weights == "random":
        return None
    if url := _url(backbone):
        # The digest keeps apart two addresses that end in the same name.
        name = re.sub(r"[^\w.-]", "_", urlsplit(url).path.rpartition("/")[2]) or "weights"
        return f"{DOWNLOADS}/{hashlib.sha256(url.encode()).hexdigest()[:8]}/{name}"
    if backbone.weights == "hub":
        return f"{DOWNLOADS}/timm/{backbone.name}.safetensors"
    return backbone.weights


def origin(backbone: Backbone) -> str:
    """Where `fetch` gets the weights. timm's are all under one name on the hub, so this need not import it."""
    return _url(backbone) or f"https://huggingface.co/timm/{backbone.name}"


def fetch(backbone: Backbone, weights: Path) -> None:
    """Download the backbone's weights to `weights`."""
    if url := _url(backbone):
        downloads.from_url(url, weights, _expected_sha256(backbone), OTHERWISE)
    elif backbone.weights == "hub":
        config = timm_config(backbone)
        if not config.hf_hub_id:
            raise MimicapError(f"timm has no published weights for `{backbone.name}`. {OTHERWISE}")
        downloads.from_hub(config.hf_hub_id, config.hf_hub_filename or "model.safetensors", weights, OTHERWISE)
    else:
        raise MimicapError(f"{backbone.weights}: there is no such file. Correct the backbone's `weights`.")


def ensure_weights(backbone: Backbone) -> Path | None:
    """The weights for a command outside the workflow: the project's copy, or one in the user's cache."""
    if (expected := weights_file(backbone)) is None:
        return None
    path = Path(expected)
    if not path.exists() and expected != backbone.weights:
        cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "mimicap")
        path = cache / path.relative_to(DOWNLOADS)
    if not path.exists():
        fetch(backbone, path)
    return path


def checksum(backbone: Backbone, weights: Path | None) -> str:
    """The SHA-256 of the weights, or `random`. It is checked here too, for a file put in place by hand."""
    if backbone.weights == "random":
        return "random"
    if weights is None or not weights.is_file():
        raise MimicapError(
            f"{weights or weights_file(backbone)}: the backbone's weights are not there. "
            "Put the file there, or correct the backbone's `weights`."
        )
    found, expected = downloads.sha256_of(weights), _expected_sha256(backbone)
    if expected and not found.startswith(expected.lower()):
        raise MimicapError(
            f"{weights}: its SHA-256 is {found}, which should start with {expected}. "
            "Get the file again, or correct the backbone's `sha256`."
        )
    return found


def timm_config(backbone: Backbone) -> Any:
    """What timm itself records of these weights. It ships with timm, so reading it needs no network."""
    import difflib

    import timm

    name = str(backbone.name)
    try:
        if timm.is_model(name):
            return timm.models.get_pretrained_cfg(name) or timm.models.PretrainedCfg(architecture=name)
    except RuntimeError:  # a known architecture with an unknown tag
        pass
    near = difflib.get_close_matches(name, timm.list_pretrained())
    hint = f"The nearest are {', '.join(near)}." if near else "`timm.list_pretrained()` lists them."
    raise MimicapError(f"timm {timm.__version__} has no model called `{name}`. {hint}")


def _url(backbone: Backbone) -> str | None:
    if backbone.kind == "c3d" and backbone.weights == "hub":
        return C3D_URL
    return backbone.weights if backbone.weights.startswith(("http://", "https://")) else None


def _expected_sha256(backbone: Backbone) -> str | None:
    return backbone.sha256 or (C3D_SHA256 if _url(backbone) == C3D_URL else None)
