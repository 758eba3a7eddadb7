"""Inputs and settings of the rules that extract and pack features."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from mimicap.pipeline.config import check_name
from mimicap.pipeline.core import paths
from mimicap.pipeline.core.content import Hashes
from mimicap.pipeline.core.errors import MimicapError
from mimicap.pipeline.datasets.annotations import segments
from mimicap.pipeline.datasets.matching import match_videos
from mimicap.pipeline.features.backbones import Backbone, Imported
from mimicap.pipeline.features.imports import imported_fingerprints
from mimicap.pipeline.planning.project import DEMO, Input, Project, Wildcards
from mimicap.pipeline.planning.text import TextPlan
from mimicap.pipeline.video.scan import VideoFile, fingerprint, scan, shard_of, split_into_shards

LOCAL_MAPS_A_CLIP = 4
Ranges = dict[str, list[tuple[float, float]]]


@dataclass(frozen=True)
class VideoPlan:
    project: Project
    text: TextPlan
    # A folder is scanned, and annotations are read, once however many shards ask.
    _fingerprints: dict[tuple[str, Path], list[str]] = field(default_factory=dict)
    _videos: dict[Path, list[VideoFile]] = field(default_factory=dict)
    _segments: dict[str, Ranges] = field(default_factory=dict)

    def backbone(self, wildcards: Wildcards) -> Backbone:
        name = wildcards.store.partition(".")[0]
        check_name("backbone", name, self.project.config.backbones)
        return self.project.config.backbones[name]

    def imported(self, wildcards: Wildcards) -> Imported | None:
        """None too for a job that reads the videos with no backbone."""
        backbone = self.project.config.backbones.get(wildcards.get("store") or wildcards.get("backbone"))
        return backbone if isinstance(backbone, Imported) else None

    def source(self, wildcards: Wildcards) -> Path:
        """The folder of videos, or the published features that stand in for them."""
        if imported := self.imported(wildcards):
            return self.project.locate(
                imported.path.replace("{dataset}", self.project.holder_of_videos(wildcards.dataset)),
                "the backbone's path",
            )
        return self.folder(wildcards.dataset)

    def folder(self, dataset: str) -> Path:
        name = self.project.holder_of_videos(dataset)
        if name == DEMO:
            return Path(paths.DEMO_VIDEOS)
        videos = self.project.dataset(name).videos or self.project.in_data(name, "videos")
        return self.project.locate(videos, f"datasets.{name}.videos")

    def drawn_videos(self, wildcards: Wildcards) -> Input:
        """Only the demo's videos are a rule's output. Any others are watched by their fingerprints."""
        return paths.DEMO_VIDEOS if self.project.holder_of_videos(wildcards.dataset) == DEMO else []

    def place_of_videos(self, wildcards: Wildcards) -> dict[str, Any]:
        return {"folder": self.folder(wildcards.dataset)}

    def folder_and_device(self, wildcards: Wildcards) -> dict[str, Any]:
        return self.place_of_videos(wildcards) | self.project.device | {"kept": paths.KEPT}

    def weights(self, wildcards: Wildcards) -> Input:
        return self._weights(self.backbone(wildcards))

    def similarity_weights(self, wildcards: Wildcards) -> Input:
        return self._weights(self.project.config.backbones[self._similarity])

    def similarity_pack(self, wildcards: Wildcards) -> Input:
        return paths.PACK.format(dataset=wildcards.dataset, pack=self._similarity)

    def similarity_settings(self, wildcards: Wildcards) -> dict[str, Any]:
        return {"clips": self.project.config_for(wildcards).fluency_clips}

    @property
    def _similarity(self) -> str:
        if not self.project.config.similarity:
            raise MimicapError("no image-text model is set. Add `--config similarity=siglip`.")
        return self.project.config.similarity

    def _weights(self, backbone: Backbone) -> Input:
        if isinstance(backbone, Imported) or not (file := backbone.weights_file()):
            return []
        return file if file.startswith(paths.DOWNLOADS) else str(self.project.locate(file, "the backbone's weights"))

    def shard_settings(self, wildcards: Wildcards) -> dict[str, Any]:
        shards = self.project.dataset(wildcards.dataset).shards
        if int(wildcards.shard) >= shards:
            raise MimicapError(f"the dataset `{wildcards.dataset}` has only {shards} shards, numbered from 000.")
        return {"shard": int(wildcards.shard), "shards": shards, "backbone": self.backbone(wildcards)}

    def local_settings(self, wildcards: Wildcards) -> dict[str, Any]:
        """Local maps are drawn for each clip, so a shard is redone if its own clips' time ranges change."""
        settings = self.shard_settings(wildcards)
        ranges = self._ranges(wildcards).items()
        own = {video: times for video, times in ranges if shard_of(video, settings["shards"]) == settings["shard"]}
        return {**settings, "segments": own, "seed": 0}

    def place_of_source(self, wildcards: Wildcards) -> dict[str, Any]:
        return {"source": self.source(wildcards)}

    def fingerprint(self, wildcards: Wildcards) -> str:
        return self.fingerprints(wildcards)[int(wildcards.shard)]

    def fingerprints(self, wildcards: Wildcards) -> list[str]:
        shards, source = self.project.dataset(wildcards.dataset).shards, self.source(wildcards)
        if source == Path(paths.DEMO_VIDEOS):  # they may not exist yet, and are an input in any case
            return [""] * shards
        if (key := (wildcards.dataset, source)) not in self._fingerprints:
            if self.imported(wildcards):
                self._fingerprints[key] = imported_fingerprints(source, shards)
            else:
                self._fingerprints[key] = list(map(fingerprint, split_into_shards(self.videos_in(source), shards)))
        return self._fingerprints[key]

    def videos_in(self, folder: Path) -> list[VideoFile]:
        """A video that was only touched or copied has the date that it had before, and so reruns nothing."""
        if folder not in self._videos:
            with Hashes() as hashes:
                self._videos[folder] = [
                    video._replace(mtime=hashes.first_mtime(folder, video.name, video.size, video.mtime))
                    for video in scan(folder)
                ]
        return self._videos[folder]

    def names(self, imported: bool) -> str:
        """A pattern for the backbones that are imported, or for the others."""
        backbones = self.project.config.backbones.items()
        return "|".join(name for name, each in backbones if isinstance(each, Imported) == imported) or "(?!)"

    def coverage_settings(self, wildcards: Wildcards) -> dict[str, Any]:
        tolerated = 1 if self.project.config.allow_missing else self.project.dataset(wildcards.dataset).max_missing
        return {"imported": bool(self.imported(wildcards)), "max_missing": tolerated}

    def packed_shards(self, pattern: str) -> Callable[[Wildcards], Input]:
        def files(wildcards: Wildcards) -> Input:
            holder = self.project.holder_of_videos(wildcards.dataset)
            return self.shards(pattern, holder, store=wildcards.pack.removesuffix(".mean"))

        return files

    def pack_settings(self, wildcards: Wildcards) -> dict[str, Any]:
        rows = {"": self.project.dataset(wildcards.dataset).frames, "local": LOCAL_MAPS_A_CLIP, "mean": None}
        return {"rows": rows[wildcards.pack.partition(".")[2]]}

    def download(self, wildcards: Wildcards) -> dict[str, Any]:
        for backbone in self.project.config.backbones.values():
            if not isinstance(backbone, Imported) and backbone.weights_file() == f"{paths.DOWNLOADS}/{wildcards.file}":
                return {"backbone": backbone}
        raise MimicapError(f"{paths.DOWNLOADS}/{wildcards.file}: no backbone in the config has these weights.")

    def shards(self, pattern: str, dataset: str, **names: str) -> list[str]:
        shards = range(self.project.dataset(dataset).shards)
        return [pattern.format(dataset=dataset, shard=f"{shard:03}", **names) for shard in shards]

    def _ranges(self, wildcards: Wildcards) -> Ranges:
        """Each video's clips, under the name of its file. A dataset of whole videos is not read, to save time."""
        name = self.project.dataset(wildcards.dataset).part_of or wildcards.dataset
        source = self.project.dataset(name).source
        if name == DEMO or source.form in ("msrvtt", "msvd") or self.project.dataset(name).has_no_captions:
            return {}
        if name not in self._segments:
            ranges = segments(self.text.annotation_files(name), source)
            files = match_videos(ranges, [video.video_id for video in self.videos_in(self.source(wildcards))])
            self._segments[name] = {file: ranges[video] for video, file in files.items()}
        return self._segments[name]
