"""Which model `--model` means, and the settings that go with it."""

import hashlib
import logging
import re
from pathlib import Path
from typing import NamedTuple

from pydantic import ValidationError

import mimicap
from mimicap.model.options import Steering
from mimicap.pipeline.config import OWN_FILE, load_config
from mimicap.pipeline.core import hub, tables
from mimicap.pipeline.core.caches import cache_path
from mimicap.pipeline.core.errors import MimicapError
from mimicap.pipeline.core.paths import WEIGHTS
from mimicap.pipeline.drafting.settings import DraftSettings

log = logging.getLogger(__name__)
SMALL = Path(mimicap.__file__).parent / "bundled" / "captioner"
# For a method that sets no steering of its own. Perplexity likes a repeated word, and people do not.
FOR_READERS = Steering(repeat_penalty=3.0)


class TrainedModel(NamedTuple):
    folder: Path
    steering: Steering = FOR_READERS

    @property
    def identity(self) -> str:
        with (self.folder / WEIGHTS).open("rb") as weights:
            return f"{hashlib.file_digest(weights, 'sha256').hexdigest()} {self.steering}"


class DraftModel(NamedTuple):
    settings: DraftSettings
    folders: dict[str, Path]
    replies: Path | None

    @property
    def identity(self) -> str:
        """The server may have moved, or be given longer."""
        return self.settings.model_dump_json(exclude={"endpoint", "timeout", "retries"})


def choose_model(model: str | None, endpoint: str | None) -> TrainedModel | DraftModel:
    """With no `model` and no `endpoint`, the small model stands in for a draft model that cannot be had."""
    if model and not endpoint:
        if model == "small" and not Path(model, "model.json").exists():
            return TrainedModel(SMALL)
        is_draft_model = Path(model, "config.json").exists() if Path(model).exists() else _is_a_name(model)
        if not is_draft_model:
            return _trained(Path(model))
    settings = _draft_settings(model, endpoint)
    try:
        folders = {name: hub.cached(name, "Check the name and the network.") for name in settings.hub_models}
    except MimicapError as error:
        if model or settings.endpoint:
            raise
        log.warning(f"warning: the small model is used, and most of its captions are false. {error}")
        return TrainedModel(SMALL)
    return DraftModel(settings, folders, cache_path("mimicap", "replies") if settings.endpoint else None)


def _is_a_name(model: str) -> bool:
    """Of a model on the hub, or of one on the server that mimicap.yaml names."""
    return bool(re.fullmatch(hub.NAME, model) or _own_section().get("endpoint"))


def _own_section() -> dict[str, object]:
    return getattr(load_config({}), "vlm", {}) if OWN_FILE.exists() else {}


def _draft_settings(model: str | None, endpoint: str | None) -> DraftSettings:
    given = _own_section() | {key: value for key, value in {"model": model, "endpoint": endpoint}.items() if value}
    try:
        return DraftSettings.model_validate({key: given[key] for key in given.keys() & DraftSettings.model_fields})
    except ValidationError as error:
        raise MimicapError(f"`endpoint` or `model`: {error.errors()[0]['msg'].removeprefix('Value error, ')}") from None


def _trained(folder: Path) -> TrainedModel:
    """`folder` is a run's, or the `model` in it. Its method's steering is in mimicap.yaml, or in its predictions."""
    run = folder.absolute().parent if (folder / "model.json").exists() else folder.absolute()
    predicted = next(map(tables.PREDICTIONS.about, run.glob("*/predictions.parquet")), {})
    if (folder / "model").is_dir():
        folder = folder / "model"
    elif not (folder / "model.json").exists() and predicted.get("model"):  # another run's, from the project's folder
        folder = run.parents[5] / predicted["model"]
    if OWN_FILE.exists() and run.parent.name in (config := load_config({})).method_settings:
        method = config.method(run.parent.name)
        if "steering" in method.model_fields_set:
            return TrainedModel(folder, method.steering)  # type: ignore[attr-defined]
    steering = predicted.get("settings", {}).get("steering")
    return TrainedModel(folder, Steering(**steering) if steering else FOR_READERS)
