"""A checkpoint is a folder: the weights as safetensors, and in JSON all else that is needed to use them."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from safetensors import SafetensorError
from safetensors.torch import load_file, save
from torch import Tensor

from mimicap.model.captioner import Captioner
from mimicap.pipeline.core.atomic import atomic
from mimicap.pipeline.core.errors import MimicapError
from mimicap.pipeline.core.paths import WEIGHTS
from mimicap.pipeline.core.settings import Settings
from mimicap.pipeline.core.tables import check_version
from mimicap.pipeline.training.networks import Network
from mimicap.pipeline.training.settings import FeatureConfig

VERSION = 1
DESCRIPTION, ORIGIN = "model.json", "training.json"


class ModelConfig(Settings):
    version: int = VERSION
    network: Network
    viewing: FeatureConfig
    recipes: dict[str, dict[str, Any]]
    parser: str | None
    words: list[str]
    syntax_tokens: list[str]

    @property
    def widths(self) -> dict[str, int]:
        return {kind: recipe["shape"][-1] for kind, recipe in self.recipes.items()}

    def build(self) -> Captioner:
        return self.network.build(self)

    def check_recipes(self, recipes: Mapping[str, Mapping[str, Any]], folder: Path) -> None:
        """Features of the right width from other weights would give fluent, wrong captions."""
        for kind, wanted in self.recipes.items():
            given = recipes.get(kind, {})
            if keys := sorted(key for key in {*wanted, *given} if wanted.get(key) != given.get(key)):
                changes = "; ".join(f"{key} was {wanted.get(key)} and is {given.get(key)}" for key in keys)
                raise MimicapError(
                    f"{folder}: it was trained on `{kind}` features made by another recipe ({changes}). "
                    "Extract them as it was trained, or train it again."
                )


def save_checkpoint(folder: Path, config: ModelConfig, weights: Mapping[str, Tensor], origin: dict[str, Any]) -> None:
    """`origin` says how it was trained. It is for people, and loading does not need it."""
    with atomic(folder) as draft:
        draft.mkdir()
        (draft / DESCRIPTION).write_text(config.model_dump_json(indent=1), encoding="utf-8")
        (draft / ORIGIN).write_text(json.dumps({"version": VERSION, **origin}, indent=1), encoding="utf-8")
        (draft / WEIGHTS).write_bytes(save(dict(weights), metadata={"version": str(VERSION)}))


def load_checkpoint(folder: Path) -> tuple[ModelConfig, Captioner]:
    """The model comes on the CPU, in evaluation mode."""
    try:
        described = json.loads((folder / DESCRIPTION).read_bytes())
        check_version(folder, described["version"], VERSION)
        config = ModelConfig.model_validate(described)
        model = config.build()
        model.load_state_dict(load_file(folder / WEIGHTS))
    except (OSError, ValueError, KeyError, TypeError, RuntimeError, SafetensorError) as error:
        cause = str(error).partition("\n")[0]
        raise MimicapError(
            f"{folder}: not a whole checkpoint ({cause}). Give a `model` folder that training wrote, with its "
            f"{DESCRIPTION} and {WEIGHTS}."
        ) from error
    return config, model.eval()
