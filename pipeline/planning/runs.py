"""Inputs and settings of the rules that train, predict, score and tabulate."""

from dataclasses import dataclass, field
from typing import Any

from mimicap.pipeline.config import Method, check_name
from mimicap.pipeline.core import paths
from mimicap.pipeline.core.errors import MimicapError
from mimicap.pipeline.planning.project import Files, Project, Wildcards
from mimicap.pipeline.planning.text import TextPlan
from mimicap.pipeline.report.papers import PAPER_TABLES
from mimicap.pipeline.training.settings import FeatureConfig, FeatureSet

# The wildcards of one run's paths, and a split.
Run = dict[str, str]


@dataclass(frozen=True)
class RunPlan:
    project: Project
    text: TextPlan
    # The tables that this invocation was asked for, each with its runs' scores.
    tables: dict[str, list[str]] = field(default_factory=dict)

    def train_inputs(self, wildcards: Wildcards) -> Files:
        """No exemplars: training never sees the corpus."""
        network = self._method(wildcards).network
        if network is None:
            raise MimicapError(f"the method `{wildcards.method}` has no model to train.")
        files = self._packs(wildcards)
        if network.syntax:
            files["parses"] = self._path(paths.CAPTION_PARSES, wildcards)
        if network.learns_tags:
            files["tokens"] = self._path(paths.CAPTION_TOKENS, wildcards)
        if network.family == "scaffold" and (treebank := self.project.config.treebank):
            files["treebank"] = str(self.project.locate(treebank, "treebank"))
        return files

    def train_settings(self, wildcards: Wildcards) -> dict[str, Any]:
        method, backbones = self._method(wildcards), self.project.config.backbones
        viewing = FeatureConfig(
            backbones={kind: backbones[pack.partition(".")[0]] for kind, pack in self._pack_names(wildcards).items()},
            frames=self.project.dataset(wildcards.dataset).frames,
            motion_lstm=method.family == "vct" and self._features(wildcards).motion == "lstm",
        )
        return {
            "network": method.network,
            "training": method.training,
            "viewing": viewing,
            "seed": int(wildcards.seed),
        }

    def predict_inputs(self, wildcards: Wildcards) -> Files:
        method, files = self._method(wildcards), self._packs(wildcards)
        if method.network:
            files["model"] = self._path(paths.MODEL, wildcards)
        if method.has_exemplars:
            files["exemplars"] = self._path(paths.EXEMPLARS, wildcards)
            files["parses"] = self._path(paths.EXEMPLAR_PARSES, wildcards)
        return files

    def predict_settings(self, wildcards: Wildcards) -> dict[str, Any]:
        about = {name: wildcards.get(name) for name in ("preset", "features", "method", "split")}
        search = self._method(wildcards).model_dump(include={"beam", "steering"}, exclude_none=True)
        return {"about": {**about, "seed": int(wildcards.seed)}, **search}

    def score_inputs(self, wildcards: Wildcards) -> Files:
        """Only a family that is scored with exemplars needs the corpus."""
        method = self._method(wildcards)
        vectors = paths.VECTORS if method.network else paths.VECTORS.replace("{vectors}", "{vectors}-exemplars")
        parses = paths.EXEMPLAR_PARSES if method.has_exemplars else paths.PREDICTION_PARSES
        patterns = {"vectors": vectors, "exemplar_parses": parses}
        if self.project.config.fluency:
            patterns["fluency"] = paths.FLUENCY
        return {name: self._path(pattern, wildcards) for name, pattern in patterns.items()}

    def table_inputs(self, wildcards: Wildcards) -> Files:
        runs = self.of_dataset(wildcards.dataset, "val" if wildcards.suffix else "test")
        self.tables[wildcards.dataset + wildcards.suffix] = scores = [paths.SCORES.format(**run) for run in runs]
        return {"scores": list(scores)}

    def table_checks(self, wildcards: Wildcards) -> list[str]:
        return self._coverage(self.of_dataset(wildcards.dataset, "test"))

    def table_settings(self, wildcards: Wildcards) -> dict[str, Any]:
        return {
            "dataset": wildcards.dataset,
            "label": self.project.dataset(wildcards.dataset).label or wildcards.dataset,
        }

    def paper_table_inputs(self, wildcards: Wildcards) -> Files:
        self.tables[wildcards.name] = scores = [paths.SCORES.format(**run) for run in self._of_paper(wildcards.name)]
        return {"scores": list(scores)}

    def paper_table_checks(self, wildcards: Wildcards) -> list[str]:
        return self._coverage(self._of_paper(wildcards.name))

    def paper_table_settings(self, wildcards: Wildcards) -> dict[str, Any]:
        return {"name": wildcards.name, "datasets": [run["dataset"] for run in self._of_paper(wildcards.name)]}

    def of_dataset(self, dataset: str, split: str) -> list[Run]:
        config = self.project.config_of(dataset)
        rows = [
            (method, features)
            for method in config.methods_of(dataset)
            for features in config.features_of(dataset, method)
        ]
        return [run for row in rows for run in self.of_method(dataset, *row, split)]

    def of_method(self, dataset: str, method: str, features: str, split: str) -> list[Run]:
        config = self.project.config_of(dataset)
        names = {"dataset": dataset, "preset": config.preset, "features": features, "method": method, "split": split}
        seeds = dict.fromkeys(config.seeds) if config.method(method).network else [0]
        return [names | {"seed": str(seed)} for seed in seeds]

    def _of_paper(self, name: str) -> list[Run]:
        return [
            run for row in PAPER_TABLES[name] for run in self.of_method(row.dataset, row.method, row.features, "test")
        ]

    def _coverage(self, runs: list[Run]) -> list[str]:
        sets = self.project.config.feature_sets
        return sorted({paths.COVERAGE.format(**run, backbone=sets[run["features"]].frames) for run in runs})

    def _method(self, wildcards: Wildcards) -> Method:
        config = self.project.config_for(wildcards)
        check_name("method", wildcards.method, config.method_settings)
        return config.method(wildcards.method)

    def _features(self, wildcards: Wildcards) -> FeatureSet:
        check_name("feature set", wildcards.features, self.project.config.feature_sets)
        return self.project.config.feature_sets[wildcards.features]

    def _pack_names(self, wildcards: Wildcards) -> dict[str, str]:
        network, features = self._method(wildcards).network, self._features(wildcards)
        packs = network.packs(features) if network else {"frames": features.frames}
        if "local" in packs and self.project.config.backbones[features.frames].kind != "timm":
            raise MimicapError(
                f"the feature set `{wildcards.features}` has no local maps, since only a timm backbone gives "
                "them. Set its `local` to `self-attention`."
            )
        return packs

    def _packs(self, wildcards: Wildcards) -> Files:
        packs = self._pack_names(wildcards).items()
        return {kind: paths.PACK.format(dataset=wildcards.dataset, pack=pack) for kind, pack in packs}

    def _path(self, pattern: str, wildcards: Wildcards) -> str:
        return pattern.format(**dict(wildcards.items()), **self.text.labels(self.project.config_for(wildcards)))
