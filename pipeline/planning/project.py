"""The checked config of one invocation, and where it says that a user's inputs are."""

import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from mimicap.pipeline.config import Config, Dataset, check_name, load_config
from mimicap.pipeline.core import hub, paths
from mimicap.pipeline.core.errors import MimicapError
from mimicap.pipeline.planning.machine import Machine

# Snakemake's object, with an attribute a wildcard.
Wildcards = Any
# What a rule's named input is. It is empty where a target does without.
Input = str | list[str]
DEMO = "demo"


class Project:
    def __init__(self, given: Mapping[str, Any], told_of_cards: bool = False) -> None:
        """`told_of_cards` is whether Snakemake was given a `gpu` resource, as it is on a cluster."""
        self.config = load_config(given)
        self.machine = Machine(self.config, self.config_for, told_of_cards)
        self._given = given
        self._by_preset: dict[str, Config] = {self.config.preset: self.config}

    def config_of(self, dataset: str, preset: str | None = None) -> Config:
        """A target's own preset, if its path names one; else the demo's for the demo, and the chosen one."""
        check_name("dataset", dataset, self.config.datasets)
        preset = preset or (DEMO if dataset == DEMO else self.config.preset)
        if preset not in self._by_preset:
            self._by_preset[preset] = load_config(self._given, preset)
        return self._by_preset[preset]

    def config_for(self, wildcards: Wildcards) -> Config:
        return self.config_of(wildcards.dataset, wildcards.get("preset"))

    def dataset(self, name: str) -> Dataset:
        return self.config_of(name).datasets[name]

    def trained_on(self, name: str) -> str:
        """The dataset whose models this one uses."""
        return self.dataset(name).trained_on or self.dataset(name).part_of or name

    def holder_of_videos(self, name: str) -> str:
        """The dataset whose videos and features this one uses. A part with none of its own shares the whole's."""
        dataset = self.dataset(name)
        return name if dataset.videos or self.in_data(name, "videos").exists() else dataset.part_of or name

    def names(self, wanted: Callable[[Dataset], object]) -> str:
        """A pattern for the datasets of one kind."""
        return "|".join(name for name, dataset in self.config.datasets.items() if wanted(dataset)) or "(?!)"

    def in_data(self, *parts: str) -> Path:
        return Path(self.config.data, *parts).expanduser()

    def locate(self, path: str | Path, key: str) -> Path:
        """An input that must exist. Text from the config is tried as it stands, and then inside `data`."""
        places = [path] if isinstance(path, Path) else [Path(path).expanduser(), self.in_data(path)]
        for place in places:
            if place.exists():
                return place
        tried = " or ".join(dict.fromkeys(map(str, places)))
        raise MimicapError(f"{tried}: there is no such file or folder. Put it there, or correct `{key}`.")

    def hub_model(self, name: str, key: str, earlier: str | None = None) -> str:
        """A folder, or else where the hub's model of that name is fetched to. `earlier` is used if it is there."""
        if not re.fullmatch(hub.NAME, name) or Path(name).exists() or self.in_data(name).exists():
            return str(self.locate(name, key))
        owner, model = name.split("/")
        pattern = earlier if earlier and Path(earlier.format(owner=owner, model=model)).is_dir() else paths.HUB_MODEL
        return pattern.format(owner=owner, model=model)

    def hub_name(self, wildcards: Wildcards) -> dict[str, str]:
        return {"name": f"{wildcards.owner}/{wildcards.model}"}

    @property
    def device(self) -> dict[str, str]:
        return {"device": self.config.device}

    def threads(self, wildcards: Wildcards) -> int:
        return self.machine.threads(wildcards)

    @property
    def gpus(self) -> int:
        return self.machine.gpus

    @property
    def cards(self) -> int:
        return self.machine.cards
