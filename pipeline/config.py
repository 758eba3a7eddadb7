"""The config: its schema, and how the defaults, a preset and a user's own keys become one checked object."""

import difflib
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import yaml
from pydantic import BeforeValidator, Field, NonNegativeInt, PositiveInt, ValidationError, model_validator

import mimicap
from mimicap.model.options import Steering
from mimicap.pipeline.core.errors import MimicapError
from mimicap.pipeline.core.limits import MAX_WORDS
from mimicap.pipeline.core.readers.yaml_file import read_yaml
from mimicap.pipeline.core.settings import Settings
from mimicap.pipeline.datasets.settings import Demo, Source
from mimicap.pipeline.features.backbones import Backbone
from mimicap.pipeline.training.settings import FamilyName, FeatureSet, Network, Training

FOLDER = Path(mimicap.__file__).parent / "workflow" / "config"
OWN_FILE = Path("mimicap.yaml")
NAME = r"[A-Za-z0-9][A-Za-z0-9_-]*"
RESERVED = re.compile(r"tables|reports|logs|parser|(smcg|vct)-\d")  # other things under results/


def _as_list(value: Any) -> Any:
    """`--config methods=a,b` and `seeds=1` mean lists."""
    if isinstance(value, str):
        return [part.strip() for part in value.split(",")]
    return [value] if isinstance(value, int) else value


Name = Annotated[str, Field(pattern=f"^{NAME}$")]
Names = Annotated[list[Name], BeforeValidator(_as_list), Field(min_length=1)]
Text = Annotated[str, Field(min_length=1, coerce_numbers_to_str=True)]


class Exemplars(Settings):
    corpus: Text
    min_words: PositiveInt
    max_words: Annotated[int, Field(le=MAX_WORDS)]
    per_clip: PositiveInt
    seed: NonNegativeInt

    @model_validator(mode="after")
    def _is_a_range(self) -> Self:
        if self.min_words > self.max_words:
            raise ValueError("min_words must not be above max_words")
        return self


class Study(Settings):
    methods: Names = Field(default=["caption", "exemplar", "smcg-all-rec"])
    samples: PositiveInt = 300
    seed: NonNegativeInt = 0
    grades: Text = "grades/{dataset}"


class Dataset(Settings):
    videos: Text | None = None
    annotations: Text | None = None
    source: Source = Source()
    label: Text | None = None
    shards: Annotated[int, Field(ge=1, le=512)] = 16
    frames: PositiveInt = 30
    max_missing: Annotated[float, Field(ge=0, le=1)] = 0.0
    methods: Names = Field(default=["exemplar", "caption", "concat", "smcg-all-rec", "scaffold"])
    features: dict[FamilyName, Name] = Field(default={})


class Family(Settings):
    """`model` and `training` are checked once a method's changes are laid over them."""

    features: Name
    beam: PositiveInt
    model: dict[str, Any]
    training: dict[str, Any]


class MethodChanges(Settings):
    family: Literal["exemplar"] | FamilyName
    beam: PositiveInt | None = None
    model: dict[str, Any] = Field(default={})
    training: dict[str, Any] = Field(default={})
    steering: Steering = Steering()


class Method(Settings):
    """A row of the table. The `exemplar` baseline has no network."""

    family: FamilyName
    network: Network | None
    training: Training
    beam: PositiveInt
    steering: Steering | None

    @property
    def has_exemplars(self) -> bool:
        """Whether it is scored with them. `caption` is, though it does not read them."""
        return self.family != "vct"


class Config(Settings):
    preset: Literal["paper", "cpu", "demo"]
    data: Text
    methods: Names | None = None
    features: Names | None = None
    seeds: Annotated[list[NonNegativeInt], BeforeValidator(_as_list), Field(min_length=1)]
    allow_missing: bool
    device: Annotated[str, Field(pattern=r"^(auto|cpu|cuda(:\d+)?)$")]
    threads: PositiveInt
    save_every: Annotated[float, Field(ge=0)]
    parser: Text
    tagger: Literal["nltk", "parser"]
    vectors: Text
    treebank: Text | None = None
    fluency: Text | None = None
    fluency_clips: PositiveInt | None = None
    exemplars: Exemplars
    demo: Demo = Demo()
    study: Study = Study()
    datasets: dict[Name, Dataset]
    backbones: dict[Name, Backbone]
    feature_sets: dict[Name, FeatureSet]
    method_settings: dict[Name, MethodChanges]
    smcg: Family
    vct: Family
    scaffold: Family

    def method(self, name: str) -> Method:
        changes = self.method_settings[name]
        family = "smcg" if changes.family == "exemplar" else changes.family
        base: Family = getattr(self, family)
        network = {"family": family, "model": base.model | changes.model}
        return Method.model_validate(
            {
                "family": family,
                "network": None if changes.family == "exemplar" else network,
                "training": base.training | changes.training,
                "beam": changes.beam or base.beam,
                "steering": changes.steering if family == "scaffold" else None,
            }
        )

    def methods_of(self, dataset: str) -> list[str]:
        chosen = self.methods or self.datasets[dataset].methods
        return list(self.method_settings if chosen == ["all"] else dict.fromkeys(chosen))

    def features_of(self, dataset: str, method: str) -> list[str]:
        family = self.method(method).family
        usual = self.datasets[dataset].features.get(family, getattr(self, family).features)
        return list(dict.fromkeys(self.features or [usual]))


def load_config(given: Mapping[str, Any], preset: str | None = None) -> Config:
    """The defaults, then the preset, then `mimicap.yaml` in the current folder, then what is `given`."""
    own = _merged(read_yaml(OWN_FILE) if OWN_FILE.exists() else {}, given)
    defaults = _packaged("defaults")
    preset = preset or own.get("preset", defaults["preset"])
    try:
        check_name("preset", preset, sorted(path.stem for path in (FOLDER / "presets").glob("*.yaml")))
        config = Config.model_validate(_merged(defaults, _packaged(f"presets/{preset}"), own, {"preset": preset}))
        _check_references(config)
    except ValidationError as error:
        raise _refusal(_explain(error)) from None
    except MimicapError as error:
        raise _refusal(str(error)) from None
    return config


def check_name(what: str, name: Any, known: Any) -> None:
    if name not in list(known):
        raise MimicapError(f"there is no {what} called `{name}`. Choose from: {', '.join(known)}.")


def _check_references(config: Config) -> None:
    for name in config.method_settings:
        try:
            config.method(name)
        except ValidationError as error:
            raise MimicapError(f"in the method `{name}`, {_explain(error)}") from None
    for methods in (
        config.methods or [],
        config.study.methods,
        *(dataset.methods for dataset in config.datasets.values()),
    ):
        for name in [] if methods == ["all"] else methods:
            check_name("method", name, config.method_settings)
    chosen = [name for dataset in config.datasets.values() for name in dataset.features.values()]
    for name in *(config.features or []), config.smcg.features, config.vct.features, config.scaffold.features, *chosen:
        check_name("feature set", name, config.feature_sets)
    for features in config.feature_sets.values():
        for name in features.frames, features.motion_backbone or features.frames:
            check_name("backbone", name, config.backbones)
    for name in filter(RESERVED.fullmatch, config.datasets):
        raise MimicapError(f"`{name}` already names something else under results/. Rename the dataset.")


def _explain(error: ValidationError) -> str:
    problems = []
    for problem in error.errors():
        parts = [str(part) for part in problem["loc"]]
        key = ".".join(parts[2:] if parts[0] == "network" else parts)
        if problem["type"] in ("extra_forbidden", "unexpected_keyword_argument"):
            near = difflib.get_close_matches(parts[-1], every_key(), 1)
            hint = f"Did you mean `{near[0]}`?" if near and near != parts[-1:] else "Remove it."
            problems.append(f"`{key}` is not a key. {hint}")
        else:
            value = "" if isinstance(problem["input"], dict) else f" is {problem['input']!r}"
            problems.append(f"`{key}`{value}: {problem['msg'].removeprefix('Value error, ')}.")
    return " ".join(problems)


def every_key() -> set[str]:
    """Those of the config, and of a method's `model` and `training`."""
    config = Config.model_json_schema()
    parts = [config, *config["$defs"].values(), *Method.model_json_schema()["$defs"].values()]
    return {key for part in parts for key in part["properties"]}


def _refusal(problem: str) -> MimicapError:
    return MimicapError(f"config ({OWN_FILE}, --configfile or --config): {problem}")


def _packaged(name: str) -> dict[str, Any]:
    return yaml.safe_load((FOLDER / f"{name}.yaml").read_bytes())


def _merged(*layers: Mapping[str, Any]) -> dict[str, Any]:
    result: dict[str, Any] = {}
    for layer in layers:
        for key, value in layer.items():
            both = isinstance(value, Mapping) and isinstance(result.get(key), Mapping)
            result[str(key)] = _merged(result[key], value) if both else value
    return result
