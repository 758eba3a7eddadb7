"""Describe a video in the grammar of any sentence."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from mimicap.pipeline.core.errors import MimicapError

if TYPE_CHECKING:
    from mimicap.pipeline.cli.captioning.api import Captioner, caption
    from mimicap.pipeline.evaluation.api import score
    from mimicap.pipeline.features.dataset import load_features
    from mimicap.pipeline.methods.family import Family, Needs
    from mimicap.pipeline.recasting.api import recast

__version__ = "0.1.0"
__all__ = ["Captioner", "Family", "MimicapError", "Needs", "__version__", "caption", "load_features", "recast", "score"]

# Where each heavy name lives. It is imported on first use, since every job and command imports this package.
_LAZY = {
    "Captioner": "mimicap.pipeline.cli.captioning.api",
    "Family": "mimicap.pipeline.methods.family",
    "Needs": "mimicap.pipeline.methods.family",
    "load_features": "mimicap.pipeline.features.dataset",
    "recast": "mimicap.pipeline.recasting.api",
    "caption": "mimicap.pipeline.cli.captioning.api",
    "score": "mimicap.pipeline.evaluation.api",
}


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module 'mimicap' has no attribute {name!r}")
    return getattr(import_module(_LAZY[name]), name)
