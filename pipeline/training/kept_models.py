"""Find a trained model by the data, settings and seed that made it."""

import json
from pathlib import Path

from mimicap.pipeline.core import paths
from mimicap.pipeline.core.atomic import atomic
from mimicap.pipeline.core.content import digest_of
from mimicap.pipeline.core.kept import Entry, keep, restore
from mimicap.pipeline.training.checkpoint import DESCRIPTION, ORIGIN, ModelConfig
from mimicap.pipeline.training.material import Material
from mimicap.pipeline.training.settings import Training

VERSION = 1  # raise it with the version of the rule that trains
HISTORY = "history.parquet"


def key_of(material: Material, training: Training, seed: int) -> str:
    return digest_of(VERSION, material.digest(), training.model_dump(exclude_defaults=True), seed)


def keep_model(kept: Path, key: str, model: Path, history: Path) -> None:
    keep(kept / "models" / key, {paths.WEIGHTS: model / paths.WEIGHTS, HISTORY: history}, _origin(model))


def restore_model(kept: Path, key: str, config: ModelConfig, dataset: str, model: Path, history: Path) -> bool:
    """The description is written anew, since it names files that may have moved."""
    entry = Entry.read(kept / "models" / key)
    if not (entry and entry.is_whole()):
        return False
    with atomic(model) as draft:
        restore(entry.folder / paths.WEIGHTS, draft / paths.WEIGHTS)
        (draft / DESCRIPTION).write_text(config.model_dump_json(indent=1), encoding="utf-8")
        if entry.about:
            (draft / ORIGIN).write_text(json.dumps(entry.about | {"dataset": dataset}, indent=1), encoding="utf-8")
    restore(entry.folder / HISTORY, history)
    return True


def adopt(material: Material, training: Training, seed: int, model: Path, history: Path) -> None:
    """Keep a model that was trained before work was kept, unless its own files say that it had other material."""
    stored = ModelConfig.model_validate_json((model / DESCRIPTION).read_bytes())
    alike = all(getattr(stored, part) == getattr(material.config, part) for part in ("network", "recipes", "words"))
    if alike and Training.model_validate(_origin(model).get("training", training)) == training:
        keep_model(Path(paths.KEPT), key_of(material, training, seed), model, history)


def _origin(model: Path) -> dict:
    return json.loads((model / ORIGIN).read_bytes()) if (model / ORIGIN).exists() else {}
