"""Inputs and settings of the rules that train, predict, score and tabulate."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from mimicap.pipeline.core import paths
from mimicap.pipeline.core.errors import MimicapError
from mimicap.pipeline.methods import predictions
from mimicap.pipeline.methods.family import Family, Needs
from mimicap.pipeline.methods.trained import TrainedFamily
from mimicap.pipeline.planning.project import Input, Project, Wildcards
from mimicap.pipeline.planning.text import TextPlan
from mimicap.pipeline.planning.video import VideoPlan
from mimicap.pipeline.report.papers import PAPER_TABLES
from mimicap.pipeline.training.settings import FeatureConfig

# The wildcards of one run's paths, and a split.
Run = dict[str, str]


@dataclass(frozen=True)
class RunPlan:
    project: Project
    text: TextPlan
    video: VideoPlan
    # The tables that this invocation was asked for, each with its runs' scores.
    tables: dict[str, list[str]] = field(default_factory=dict)

    def method(self, wildcards: Wildcards) -> Family:
        return self.project.config_for(wildcards).method(wildcards.method)

    def needs(self, wildcards: Wildcards) -> Needs:
        config = self.project.config_for(wildcards)
        needs = config.needs(wildcards.method, wildcards.features)
        if "local" in needs.packs and not config.backbones[needs.packs["frames"]].has_local_maps:
            raise MimicapError(
                f"the feature set `{wildcards.features}` has no local maps, since its backbone gives none. "
                "Set its `local` to `self-attention`."
            )
        return needs

    def when(self, condition: Callable[[Wildcards], bool], pattern: str) -> Callable[[Wildcards], Input]:
        """An input that only some runs have."""
        return lambda wildcards: self.text.path(pattern, wildcards) if condition(wildcards) else []

    def model(self, wildcards: Wildcards) -> Input:
        if checkpoint := self.needs(wildcards).checkpoint:
            return self._weights_in(checkpoint, wildcards)
        if not self.method(wildcards).trains:
            return []
        return paths.MODEL.format_map(self.trained_run(dict(wildcards.items())))

    def initial_model(self, wildcards: Wildcards) -> Input:
        folder = self._trained(wildcards).fine_tune
        return self._weights_in(folder, wildcards) if folder else []

    def trained_run(self, run: Run) -> Run:
        """The run whose model this one uses. One that has its own, or has begun to train one, keeps to that."""
        run = run | {"dataset": self.project.trained_on(run["dataset"])}
        model = Path(paths.MODEL.format_map(run))
        if model.exists() or model.with_name(paths.RESUME).exists():
            return run
        config = self.project.config_of(run["dataset"], run["preset"])
        return run | {"method": config.first_trained_alike(run["method"])}

    def training_data(self, wildcards: Wildcards) -> Input:
        """What `load_features` reads, for a method that trains itself."""
        needs, dataset = self.needs(wildcards), self.project.trained_on(wildcards.dataset)
        packs = [paths.PACK.format(dataset=dataset, pack=pack) for pack in needs.packs.values()]
        return [paths.CAPTIONS.format(dataset=dataset), *packs] if needs.references else []

    def has_exemplars(self, wildcards: Wildcards) -> bool:
        return self.method(wildcards).has_exemplars

    def learns_syntax(self, wildcards: Wildcards) -> bool:
        return bool(self._trained(wildcards).network.syntax)

    def learns_tags(self, wildcards: Wildcards) -> bool:
        return self._trained(wildcards).network.learns_tags

    def judged(self, wildcards: Wildcards) -> Input:
        return self.text.judged(wildcards) if self.has_exemplars(wildcards) else []

    def pack(self, kind: str) -> Callable[[Wildcards], Input]:
        def path(wildcards: Wildcards) -> Input:
            pack = self.needs(wildcards).packs.get(kind)
            return paths.PACK.format(dataset=wildcards.dataset, pack=pack) if pack else []

        return path

    def treebank(self, wildcards: Wildcards) -> Input:
        treebank = self._trained(wildcards).network.learns_from_treebank and self.project.config.treebank
        return str(self.project.locate(treebank, "treebank")) if treebank else []

    def train_settings(self, wildcards: Wildcards) -> dict[str, Any]:
        method, config = self._trained(wildcards), self.project.config_for(wildcards)
        packs = self.needs(wildcards).packs
        viewing = FeatureConfig(
            backbones={kind: config.backbones[pack.partition(".")[0]] for kind, pack in packs.items()},
            frames=self.project.dataset(wildcards.dataset).frames,
            motion_lstm=method.network.reads_motion and config.feature_sets[wildcards.features].motion == "lstm",
        )
        return {"network": method.network, "training": method.training, "viewing": viewing, "seed": int(wildcards.seed)}

    def train_places(self, wildcards: Wildcards) -> dict[str, Any]:
        saving = {"save_every": self.project.config.save_every, "kept": paths.KEPT}
        return {"dataset": wildcards.dataset, **saving, **self.project.device}

    def drafts(self, wildcards: Wildcards) -> Input:
        if not self.needs(wildcards).drafts:
            return []
        return self.video.shards(paths.DRAFTS, wildcards.dataset, method=wildcards.method, split=wildcards.split)

    def drawn_videos(self, wildcards: Wildcards) -> Input:
        return self.video.drawn_videos(wildcards) if self.needs(wildcards).videos else []

    def hub_models(self, wildcards: Wildcards) -> list[str]:
        key = f"method_settings.{wildcards.method}"
        return [self.project.hub_model(name, key) for name in self.needs(wildcards).hub_models]

    def files(self, wildcards: Wildcards) -> list[str]:
        names = [
            name.replace("{dataset}", wildcards.dataset).replace("{split}", wildcards.split)
            for name in self.needs(wildcards).files
        ]
        return [str(self.project.locate(name, f"method_settings.{wildcards.method}")) for name in names]

    def other_predictions(self, wildcards: Wildcards) -> list[str]:
        runs = [self.first_run(wildcards.dataset, name, wildcards.split) for name in self.needs(wildcards).methods]
        return [paths.PREDICTIONS.format(**run) for run in runs]

    def predict_settings(self, wildcards: Wildcards) -> dict[str, Any]:
        about = {name: wildcards.get(name) for name in ("preset", "features", "method", "split")}
        return {"about": {**about, "seed": int(wildcards.seed)}, "settings": self.method(wildcards)}

    def predict_places(self, wildcards: Wildcards) -> dict[str, Any]:
        """Each input under the name by which the method asked for it."""
        needs = self.needs(wildcards)
        return {
            "hub_models": dict(zip(needs.hub_models, self.hub_models(wildcards), strict=True)),
            "files": dict(zip(needs.files, self.files(wildcards), strict=True)),
            "methods": dict(zip(needs.methods, self.other_predictions(wildcards), strict=True)),
            "videos": self.video.folder(wildcards.dataset) if needs.videos else None,
            "dataset": wildcards.dataset,
            "trained_on": self.project.trained_on(wildcards.dataset),
            **self.project.device,
        }

    def predict_fingerprint(self, wildcards: Wildcards) -> list[str]:
        return self.video.fingerprints(wildcards) if self.needs(wildcards).videos else []

    def table_scores(self, wildcards: Wildcards) -> Input:
        runs = self.of_dataset(wildcards.dataset, "val" if wildcards.suffix else "test")
        self.tables[wildcards.dataset + wildcards.suffix] = scores = [paths.SCORES.format(**run) for run in runs]
        return list(scores)

    def table_checks(self, wildcards: Wildcards) -> list[str]:
        """The coverage of each source of a dataset's table, or of a paper's."""
        runs = self._of_paper(wildcards.name) if wildcards.get("name") else self.of_dataset(wildcards.dataset, "test")
        runs += [self.trained_run(run) for run in runs if self.trains(run)]
        return sorted({paths.COVERAGE.format(**run, backbone=b) for run in runs for b in self.backbones_of(run)[:1]})

    def table_settings(self, wildcards: Wildcards) -> dict[str, Any]:
        return {
            "dataset": wildcards.dataset,
            "label": self.project.dataset(wildcards.dataset).label or wildcards.dataset,
        }

    def imported_methods(self, wildcards: Wildcards) -> dict[str, Any]:
        config = self.project.config_of(wildcards.dataset)
        methods = config.methods_of(wildcards.dataset)
        return {"imported": [name for name in methods if isinstance(config.method(name), predictions.Method)]}

    def paper_table_scores(self, wildcards: Wildcards) -> Input:
        self.tables[wildcards.name] = scores = [paths.SCORES.format(**run) for run in self._of_paper(wildcards.name)]
        return list(scores)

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
        seeded = config.method(method).seeded and not config.needs(method, features).checkpoint
        seeds = dict.fromkeys(config.seeds) if seeded else [0]
        return [names | {"seed": str(seed)} for seed in seeds]

    def trains(self, run: Run) -> bool:
        return self.project.config_of(run["dataset"]).method(run["method"]).trains

    def first_run(self, dataset: str, method: str, split: str) -> Run:
        """With the method's first feature set and first seed."""
        features = self.project.config_of(dataset).features_of(dataset, method)[0]
        return self.of_method(dataset, method, features, split)[0]

    def backbones_of(self, run: Run) -> list[str]:
        """What a run sees its clips through, the frames' backbone first. NO_FEATURES stands for the videos."""
        needs = self.project.config_of(run["dataset"]).needs(run["method"], run["features"])
        names = [pack.partition(".")[0] for pack in needs.packs.values()]
        if needs.videos or needs.drafts:
            names.append(paths.NO_FEATURES)
        for source in needs.methods:
            names += self.backbones_of(self.first_run(run["dataset"], source, run["split"]))
        return names

    def _of_paper(self, name: str) -> list[Run]:
        return [
            run for row in PAPER_TABLES[name] for run in self.of_method(row.dataset, row.method, row.features, "test")
        ]

    def _weights_in(self, given: str, wildcards: Wildcards) -> str:
        """The file and not its folder, which may be a rule's output: Snakemake would make that again."""
        folder = self.project.locate(given, f"method_settings.{wildcards.method}")
        weights = (folder / "model" if (folder / "model").is_dir() else folder) / paths.WEIGHTS
        return str(self.project.locate(weights, f"method_settings.{wildcards.method}"))

    def _trained(self, wildcards: Wildcards) -> TrainedFamily:
        if not isinstance(method := self.method(wildcards), TrainedFamily) or not method.trains:
            raise MimicapError(f"the method `{wildcards.method}` has no model to train.")
        if self.project.dataset(wildcards.dataset).has_no_captions:
            raise MimicapError(
                f"the dataset `{wildcards.dataset}` has no captions to train `{wildcards.method}` on. Set its "
                "`annotations` to a CSV file, or its `trained_on` to a dataset that has them."
            )
        return method
