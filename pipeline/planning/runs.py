"""Inputs and settings of the rules that train, predict, score and tabulate."""

from dataclasses import dataclass, field
from typing import Any

from mimicap.pipeline.config import Method, check_name
from mimicap.pipeline.errors import MimicapError
from mimicap.pipeline.planning import paths
from mimicap.pipeline.planning.project import Files, Project, Wildcards
from mimicap.pipeline.planning.text import TextPlan
from mimicap.pipeline.report.papers import PAPER_TABLES
from mimicap.pipeline.training.settings import FeatureSet, Viewing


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
        return files

    def train_settings(self, wildcards: Wildcards) -> dict[str, Any]:
        method, backbones = self._method(wildcards), self.project.config.backbones
        viewing = Viewing(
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
        if method.family == "smcg":
            files["exemplars"] = self._path(paths.EXEMPLARS, wildcards)
            files["parses"] = self._path(paths.EXEMPLAR_PARSES, wildcards)
        return files

    def predict_settings(self, wildcards: Wildcards) -> dict[str, Any]:
        about = {name: wildcards.get(name) for name in ("preset", "features", "method", "split")}
        return {"about": {**about, "seed": int(wildcards.seed)}, "beam": self._method(wildcards).beam}

    def score_inputs(self, wildcards: Wildcards) -> Files:
        """Only a family that is scored with exemplars needs the corpus."""
        method = self._method(wildcards)
        vectors = paths.VECTORS if method.network else paths.VECTORS.replace("{vectors}", "{vectors}-exemplars")
        parses = paths.EXEMPLAR_PARSES if method.family == "smcg" else paths.PREDICTION_PARSES
        return {"vectors": self._path(vectors, wildcards), "exemplar_parses": self._path(parses, wildcards)}

    def table_inputs(self, wildcards: Wildcards) -> Files:
        dataset, config = wildcards.dataset, self.project.config_for(wildcards)
        split = "val" if wildcards.suffix else "test"
        rows = [(m, f) for m in config.methods_of(dataset) for f in config.features_of(dataset, m)]
        scores = [file for method, features in rows for file in self._scores(dataset, method, features, split)]
        self.tables[dataset + wildcards.suffix] = scores
        return {"scores": list(scores)}

    def table_checks(self, wildcards: Wildcards) -> list[str]:
        dataset, config = wildcards.dataset, self.project.config_for(wildcards)
        return self._coverage(
            [(dataset, f) for m in config.methods_of(dataset) for f in config.features_of(dataset, m)]
        )

    def table_settings(self, wildcards: Wildcards) -> dict[str, Any]:
        return {
            "dataset": wildcards.dataset,
            "label": self.project.dataset(wildcards.dataset).label or wildcards.dataset,
        }

    def paper_table_inputs(self, wildcards: Wildcards) -> Files:
        self.tables[wildcards.name] = scores = [file for _, file in self._paper_runs(wildcards.name)]
        return {"scores": list(scores)}

    def paper_table_checks(self, wildcards: Wildcards) -> list[str]:
        return self._coverage([(row.dataset, row.features) for row in PAPER_TABLES[wildcards.name]])

    def paper_table_settings(self, wildcards: Wildcards) -> dict[str, Any]:
        return {
            "name": wildcards.name,
            "datasets": [dataset for dataset, _ in self._paper_runs(wildcards.name)],
        }

    def _paper_runs(self, name: str) -> list[tuple[str, str]]:
        rows = PAPER_TABLES[name]
        return [(r.dataset, file) for r in rows for file in self._scores(r.dataset, r.method, r.features, "test")]

    def _scores(self, dataset: str, method: str, features: str, split: str) -> list[str]:
        config = self.project.config_of(dataset)
        names = {
            "dataset": dataset,
            "preset": config.preset,
            "features": features,
            "method": method,
            "split": split,
        }
        seeds = dict.fromkeys(config.seeds) if config.method(method).network else [0]
        return [paths.SCORES.format(**names, seed=seed) for seed in seeds]

    def _coverage(self, used: list[tuple[str, str]]) -> list[str]:
        sets = self.project.config.feature_sets
        return sorted({paths.COVERAGE.format(dataset=dataset, backbone=sets[name].frames) for dataset, name in used})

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
