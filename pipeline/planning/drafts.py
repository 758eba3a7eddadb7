"""Inputs and settings of the rule that has a vision-language model caption a shard of clips."""

from dataclasses import dataclass
from typing import Any

from mimicap.pipeline.core import paths
from mimicap.pipeline.core.errors import MimicapError
from mimicap.pipeline.methods.family import Drafting
from mimicap.pipeline.planning.project import Input, Project, Wildcards
from mimicap.pipeline.planning.video import VideoPlan


@dataclass(frozen=True)
class DraftPlan:
    project: Project
    video: VideoPlan

    def models(self, wildcards: Wildcards) -> Input:
        names = self._drafting(wildcards).settings.hub_models
        return [self.project.hub_model(name, f"method_settings.{wildcards.method}") for name in names]

    def exemplars(self, wildcards: Wildcards) -> Input:
        return paths.EXEMPLARS.format(dataset=wildcards.dataset) if self._drafting(wildcards).prompted else []

    def settings(self, wildcards: Wildcards) -> dict[str, Any]:
        drafting, shards = self._drafting(wildcards), self.project.dataset(wildcards.dataset).shards
        which = {"split": wildcards.split, "shard": int(wildcards.shard), "shards": shards, "sample": drafting.clips}
        return {"settings": drafting.settings, **which}

    def places(self, wildcards: Wildcards) -> dict[str, Any]:
        return {"replies": paths.REPLIES, **self.video.place_of_videos(wildcards), **self.project.device}

    def fingerprint(self, wildcards: Wildcards) -> list[str]:
        """A sample is drawn from all the videos, so it depends on every shard's."""
        every, shard = self.video.fingerprints(wildcards), int(wildcards.shard)
        return every if self._drafting(wildcards).clips else every[shard : shard + 1]

    def gpus(self, wildcards: Wildcards) -> int:
        return self.project.gpus if self._drafting(wildcards).settings.hub_models else 0

    def _drafting(self, wildcards: Wildcards) -> Drafting:
        config = self.project.config_for(wildcards)
        if drafting := config.needs(
            wildcards.method, config.features_of(wildcards.dataset, wildcards.method)[0]
        ).drafts:
            return drafting
        raise MimicapError(f"the method `{wildcards.method}` asks no vision-language model for drafts.")
