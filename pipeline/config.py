"""The config: its schema, and how the defaults, a preset and a user's own keys become one checked object."""

import difflib
import re
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import yaml
from pydantic import BeforeValidator, ConfigDict, Field, NonNegativeInt, PositiveInt, ValidationError, model_validator

import mimicap
from mimicap.pipeline.core.errors import MimicapError
from mimicap.pipeline.core.layering import layered, merged
from mimicap.pipeline.core.limits import MAX_WORDS
from mimicap.pipeline.core.paths import NO_FEATURES
from mimicap.pipeline.core.readers.yaml_file import read_yaml
from mimicap.pipeline.core.settings import Name, Settings, Text
from mimicap.pipeline.datasets.settings import Demo, Source
from mimicap.pipeline.features.backbones import Backbone, Hub
from mimicap.pipeline.methods.families import FAMILIES, family_named
from mimicap.pipeline.methods.family import Family, Needs
from mimicap.pipeline.methods.sweeps import sweep
from mimicap.pipeline.training.settings import FeatureSet

FOLDER = Path(mimicap.__file__).parent / "workflow" / "config"
OWN_FILE = Path("mimicap.yaml")
RESERVED = re.compile(r"tables|reports|logs|parser|(smcg|vct)-\d")  # other things under results/


def _as_list(value: Any) -> Any:
    """`--config methods=a,b` and `seeds=1` mean lists."""
    if isinstance(value, str):
        return [part.strip() for part in value.split(",")]
    return [value] if isinstance(value, int) else value


Names = Annotated[list[Name], BeforeValidator(_as_list), Field(min_length=1)]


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
    rubric: Literal["paper", "marks"] = "paper"
    per_clip: PositiveInt = 1
    grades: Text = "grades/{dataset}"


class Dataset(Settings):
    videos: Text | None = None
    annotations: Text | None = None
    source: Source = Source()
    label: Text | None = None
    shards: Annotated[int, Field(ge=1, le=512)] = 16
    frames: PositiveInt = 30
    max_missing: Annotated[float, Field(ge=0, le=1)] = 0.0
    methods: Names = Field(default=["exemplar", "caption", "concat", "smcg-all-rec", "scaffold", "scaffold-no-repeats"])
    features: dict[str, Name] = Field(default={})
    part_of: Name | None = None
    test_ids: Text | None = None
    trained_on: Name | None = None

    @property
    def has_no_captions(self) -> bool:
        return bool(self.videos) and not (self.annotations or self.part_of) and self.source.form == "table"

    @model_validator(mode="after")
    def _a_part_has_its_list(self) -> Self:
        if bool(self.part_of) != bool(self.test_ids):
            raise ValueError("give both `part_of` and `test_ids`, or neither")
        return self


class Config(Settings):
    """Beside these keys, each family may have a section of its own name, from which its methods start."""

    model_config = ConfigDict(extra="allow")

    preset: Literal["paper", "cpu", "demo"]
    data: Text
    methods: Names | None = None
    features: Names | None = None
    seeds: Annotated[list[NonNegativeInt], BeforeValidator(_as_list), Field(min_length=1)]
    allow_missing: bool
    device: Annotated[str, Field(pattern=r"^(auto|cpu|cuda(:\d+)?)$")]
    threads: PositiveInt
    jobs_per_card: PositiveInt | None = None
    save_every: Annotated[float, Field(ge=0)]
    parser: Text
    judge_parser: Text | None = None
    tagger: Literal["nltk", "parser"]
    vectors: Text
    treebank: Text | None = None
    fluency: Text | None = None
    fluency_clips: PositiveInt | None = None
    similarity: Name | None = None
    exemplars: Exemplars
    demo: Demo = Demo()
    study: Study = Study()
    datasets: dict[Name, Dataset]
    backbones: dict[Name, Backbone]
    feature_sets: dict[Name, FeatureSet]
    method_settings: dict[Name, dict[str, Any]]

    @cached_property
    def _sweeps(self) -> dict[str, dict[str, Family]]:
        return {name: self._read_methods(name, changes) for name, changes in self.method_settings.items()}

    @cached_property
    def _methods(self) -> dict[str, Family]:
        return {name: method for methods in self._sweeps.values() for name, method in methods.items()}

    def method(self, name: str) -> Family:
        check_name("method", name, self._methods)
        return self._methods[name]

    def needs(self, method: str, features: str) -> Needs:
        if not self.method(method).features:
            return self.method(method).needs(None)
        check_name("feature set", features, self.feature_sets)
        return self.method(method).needs(self.feature_sets[features])

    def methods_of(self, dataset: str) -> list[str]:
        return self.expanded(self.methods or self.datasets[dataset].methods)

    def expanded(self, chosen: list[str]) -> list[str]:
        """A sweep stands for its methods, and `all` for those that wait for no vision-language model."""
        every = [name for name in self._methods if not self._needs_drafts(name)]
        groups = {"all": every, **self._sweeps}
        return list(dict.fromkeys(name for given in chosen for name in groups.get(given, [given])))

    def first_trained_alike(self, name: str) -> str:
        """Methods that differ only in how they search share the model of the first of them."""
        alike = (
            other for other, method in self._methods.items() if method.training_key == self.method(name).training_key
        )
        return next(alike)

    def features_of(self, dataset: str, method: str) -> list[str]:
        settings = self.method(method)
        if not settings.features:
            return [NO_FEATURES]
        of_dataset = self.datasets[dataset].features.get(settings.section or settings.family)
        if settings.features_are_fixed:
            return [settings.features]
        section = getattr(self, settings.section or settings.family, {})
        usual = of_dataset if of_dataset and settings.features == section.get("features") else settings.features
        return list(dict.fromkeys(self.features or [usual]))

    def _needs_drafts(self, name: str) -> bool:
        needs = self.needs(name, self.method(name).features or NO_FEATURES)
        return bool(needs.drafts) or any(map(self._needs_drafts, needs.methods))

    def _read_methods(self, name: str, changes: dict[str, Any]) -> dict[str, Family]:
        try:
            family = family_named(str(changes.get("family")))
            section = getattr(self, family.section or changes["family"], {})
            required = {key for key, field in family.model_fields.items() if field.is_required()}
            given = {key: value for key, value in changes.items() if value is not None or key not in required}
            swept = sweep(name, family, given)
            return {label: family.model_validate(merged(section, own)) for label, own in swept.items()}
        except (ValidationError, MimicapError) as error:
            problem = _explain(error) if isinstance(error, ValidationError) else error
            raise MimicapError(f"in the method `{name}`, {problem}") from None


def load_config(given: Mapping[str, Any], preset: str | None = None) -> Config:
    """The defaults, then the preset, then `mimicap.yaml` in the current folder, then what is `given`."""
    own = merged(read_yaml(OWN_FILE) if OWN_FILE.exists() else {}, given)
    defaults = _packaged("defaults")
    preset = preset or own.get("preset", defaults["preset"])
    try:
        check_name("preset", preset, sorted(path.stem for path in (FOLDER / "presets").glob("*.yaml")))
        config = Config.model_validate(layered(defaults, _packaged(f"presets/{preset}"), own | {"preset": preset}))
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
    for key, section in (config.model_extra or {}).items():
        if key not in FAMILIES:
            raise MimicapError(_not_a_key(key))
        if not isinstance(section, Mapping):
            raise MimicapError(f"`{key}` is {section!r}: it should hold that family's settings.")
    for name in config._methods:
        _check_not_circular(config, [name])
    for methods in (
        config.methods or [],
        config.study.methods,
        *(dataset.methods for dataset in config.datasets.values()),
    ):
        for name in methods:
            check_name("method", name, config._sweeps | config._methods | {"all": None})
    chosen = [name for dataset in config.datasets.values() for name in dataset.features.values()]
    for family in (family for dataset in config.datasets.values() for family in dataset.features):
        check_name("family", family, {*FAMILIES, *(method["family"] for method in config.method_settings.values())})
    for name in *(config.features or []), *chosen:
        check_name("feature set", name, config.feature_sets)
    for features in config.feature_sets.values():
        for name in features.frames, features.motion_backbone or features.frames:
            check_name("backbone", name, config.backbones)
    trainable = [name for name, dataset in config.datasets.items() if not (dataset.part_of or dataset.trained_on)]
    for dataset in config.datasets.values():
        for name in filter(None, [dataset.part_of, dataset.trained_on]):
            check_name("dataset with a training split", name, trainable)
    if config.similarity:
        check_name("hub backbone", config.similarity, [n for n, b in config.backbones.items() if isinstance(b, Hub)])
    for name in filter(RESERVED.fullmatch, config.datasets):
        raise MimicapError(f"`{name}` already names something else under results/. Rename the dataset.")


def _check_not_circular(config: Config, chain: list[str]) -> None:
    for source in config.needs(chain[-1], config.method(chain[-1]).features or NO_FEATURES).methods:
        if source in chain:
            raise MimicapError(f"the methods {' -> '.join([*chain, source])} read one another's output in a circle.")
        _check_not_circular(config, [*chain, source])


def _not_a_key(key: str) -> str:
    last = key.rpartition(".")[2]
    near = difflib.get_close_matches(last, every_key(), 1)
    return f"`{key}` is not a key. " + (f"Did you mean `{near[0]}`?" if near and near != [last] else "Remove it.")


def _explain(error: ValidationError) -> str:
    problems = []
    for problem in error.errors():
        parts = [str(part) for part in problem["loc"]]
        if parts[:1] == ["backbones"]:
            del parts[2:3]  # pydantic puts the kind here
        key = ".".join(parts)
        if problem["type"] in ("extra_forbidden", "unexpected_keyword_argument"):
            problems.append(_not_a_key(key))
        else:
            value = "" if isinstance(problem["input"], dict) else f" is {problem['input']!r}"
            problems.append(f"`{key}`{value}: {problem['msg'].removeprefix('Value error, ')}.")
    return " ".join(problems)


def every_key() -> set[str]:
    """Those of the config, and of each family."""
    schemas = [Config.model_json_schema(), *(family.model_json_schema() for family in FAMILIES.values())]
    parts = [part for schema in schemas for part in (schema, *schema.get("$defs", {}).values())]
    return {*FAMILIES, *(key for part in parts for key in part["properties"])}


def _refusal(problem: str) -> MimicapError:
    return MimicapError(f"config ({OWN_FILE}, --configfile or --config): {problem}")


def _packaged(name: str) -> dict[str, Any]:
    return yaml.safe_load((FOLDER / f"{name}.yaml").read_bytes())
