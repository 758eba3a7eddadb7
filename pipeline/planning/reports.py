"""Inputs and settings of the rules that write a report and run the human study."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mimicap.pipeline.core import paths
from mimicap.pipeline.core.errors import MimicapError
from mimicap.pipeline.features.backbones import Imported
from mimicap.pipeline.methods.meanings import meanings
from mimicap.pipeline.planning.project import Input, Project, Wildcards
from mimicap.pipeline.planning.runs import Run, RunPlan


@dataclass(frozen=True)
class ReportPlan:
    project: Project
    runs: RunPlan

    def of_each_run(self, pattern: str) -> Callable[[Wildcards], Input]:
        return lambda wildcards: [pattern.format(**run) for run in self._runs(wildcards)]

    def histories(self, wildcards: Wildcards) -> Input:
        trained = [self.runs.trained_run(run) for run in self._runs(wildcards) if self.runs.trains(run)]
        return list(dict.fromkeys(paths.HISTORY.format(**run) for run in trained))

    def packs(self, wildcards: Wildcards) -> Input:
        names = [name for name in self._backbones(wildcards) if name != paths.NO_FEATURES]
        return [paths.PACK.format(dataset=wildcards.dataset, pack=name) for name in names]

    def exemplar_parses(self, wildcards: Wildcards) -> Input:
        config = self.project.config_for(wildcards)
        wanted = any(config.method(run["method"]).has_exemplars for run in self._runs(wildcards))
        return self.runs.text.path(paths.EXEMPLAR_PARSES, wildcards) if wanted else []

    def previews(self, wildcards: Wildcards) -> Input:
        backbones = self.project.config.backbones
        imported = all(isinstance(backbones.get(name), Imported) for name in self._backbones(wildcards))
        return [] if imported else paths.PREVIEWS.format(dataset=wildcards.dataset)

    def about_methods(self, wildcards: Wildcards) -> dict[str, Any]:
        config = self.project.config_for(wildcards)
        methods = {name: config.method(name) for name in config.methods_of(wildcards.dataset)}
        return {"meanings": meanings(methods), "unranked": [name for name in methods if not methods[name].ranked]}

    def studied_predictions(self, wildcards: Wildcards) -> Input:
        config = self.project.config_for(wildcards)
        for name in (methods := config.expanded(config.study.methods)):
            if not config.method(name).has_exemplars:
                raise MimicapError(
                    f"`{name}` is given no exemplars, so its syntax has no grade. Take it out of `study.methods`."
                )
        runs = [self.runs.first_run(wildcards.dataset, name, "test") for name in methods]
        return [paths.PREDICTIONS.format(**run) for run in runs]

    def grades(self, wildcards: Wildcards) -> Input:
        folder = Path(self.project.config.study.grades.replace("{dataset}", wildcards.dataset))
        if not (files := sorted(map(str, [*folder.glob("[!.]*.json"), *folder.glob("[!.]*.txt")]))):
            raise MimicapError(f"{folder}: there are no grades here. Put the raters' .json files or .txt sheets in it.")
        return files

    def _runs(self, wildcards: Wildcards) -> list[Run]:
        return self.runs.of_dataset(wildcards.dataset, "test")

    def _backbones(self, wildcards: Wildcards) -> list[str]:
        return list(dict.fromkeys(name for run in self._runs(wildcards) for name in self.runs.backbones_of(run)[:1]))
