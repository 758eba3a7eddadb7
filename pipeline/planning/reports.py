"""Inputs and settings of the rules that write a report and run the human study."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mimicap.pipeline.core import paths
from mimicap.pipeline.core.errors import MimicapError
from mimicap.pipeline.planning.project import DEMO, Files, Wildcards
from mimicap.pipeline.planning.runs import RunPlan
from mimicap.pipeline.planning.video import VideoPlan


@dataclass(frozen=True)
class PagePlan:
    runs: RunPlan
    video: VideoPlan

    def report_inputs(self, wildcards: Wildcards) -> Files:
        dataset, config = wildcards.dataset, self.runs.project.config_for(wildcards)
        runs = self.runs.of_dataset(dataset, "test")
        trained = [run for run in runs if config.method(run["method"]).network]
        packs = dict.fromkeys(config.feature_sets[run["features"]].frames for run in runs)
        files: Files = {
            "scores": [paths.SCORES.format(**run) for run in runs],
            "predictions": [paths.PREDICTIONS.format(**run) for run in runs],
            "parses": [paths.PREDICTION_PARSES.format(**run) for run in runs],
            "histories": [paths.HISTORY.format(**run) for run in trained],
            "packs": [paths.PACK.format(dataset=dataset, pack=pack) for pack in packs],
        }
        if any(config.method(run["method"]).has_exemplars for run in runs):
            files["exemplar_parses"] = paths.EXEMPLAR_PARSES.format(dataset=dataset, **self.runs.text.labels(config))
        if any(config.backbones[pack].kind != "imported" for pack in packs):
            files["previews"] = paths.PREVIEWS.format(dataset=dataset)
        return files

    def video_inputs(self, wildcards: Wildcards) -> Files:
        return {"folder": paths.DEMO_VIDEOS} if wildcards.dataset == DEMO else {}

    def video_folder(self, wildcards: Wildcards) -> dict[str, Any]:
        return {"folder": self.video.folder(wildcards.dataset)}

    def video_fingerprints(self, wildcards: Wildcards) -> list[str]:
        return self.video.fingerprints_of(wildcards.dataset, self.video.folder(wildcards.dataset))

    def kit_inputs(self, wildcards: Wildcards) -> Files:
        """Each method's first feature set and first seed."""
        config, predictions = self.runs.project.config_for(wildcards), []
        for name in dict.fromkeys(config.study.methods):
            if not config.method(name).has_exemplars:
                raise MimicapError(
                    f"`{name}` is given no exemplars, so its syntax has no grade. Take it out of `study.methods`."
                )
            first = self.runs.of_method(
                wildcards.dataset, name, config.features_of(wildcards.dataset, name)[0], "test"
            )[0]
            predictions.append(paths.PREDICTIONS.format(**first))
        return {"predictions": predictions, **self.video_inputs(wildcards)}

    def grades(self, wildcards: Wildcards) -> Files:
        folder = Path(self.runs.project.config.study.grades.replace("{dataset}", wildcards.dataset))
        if not (files := sorted(map(str, folder.glob("[!.]*.json")))):
            raise MimicapError(f"{folder}: there are no grades here. Put the .json files that the raters saved in it.")
        return {"grades": files}
