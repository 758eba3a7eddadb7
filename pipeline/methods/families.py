"""Every family, by name."""

import importlib

from mimicap.pipeline.core.errors import MimicapError
from mimicap.pipeline.methods import exemplar, predictions, recast, scaffold, smcg, vct, vlm
from mimicap.pipeline.methods.family import Family

FAMILIES: dict[str, type[Family]] = {
    "exemplar": exemplar.Method,
    "smcg": smcg.Method,
    "vct": vct.Method,
    "scaffold": scaffold.Method,
    "vlm": vlm.Method,
    "recast": recast.Method,
    "predictions": predictions.Method,
}


def family_named(name: str) -> type[Family]:
    """One of ours, or the class `Method` of the module with this import path."""
    try:
        family = FAMILIES.get(name) or importlib.import_module(name).Method
    except (ImportError, AttributeError, ValueError, TypeError) as error:
        raise MimicapError(
            f"there is no family called `{name}` ({error}). Choose from {', '.join(FAMILIES)}, or name a module "
            "that is installed or on PYTHONPATH and has a class `Method`."
        ) from None
    return family
