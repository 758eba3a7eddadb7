"""What each job of the workflow costs: the speed of a few batches, times the size of its work."""

import math
from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np
import torch

from mimicap.model.options import Steering
from mimicap.pipeline.cli.checks.inputs import Wildcards
from mimicap.pipeline.cli.estimate import captions
from mimicap.pipeline.cli.estimate.backbones import Extraction, time_backbone, time_import
from mimicap.pipeline.cli.estimate.dataset import Dataset, Row
from mimicap.pipeline.cli.estimate.jobs import Job
from mimicap.pipeline.cli.estimate.networks import ClipShape, Untrained
from mimicap.pipeline.cli.estimate.timing import seconds_each, start_up
from mimicap.pipeline.config import Config
from mimicap.pipeline.core import hub, paths
from mimicap.pipeline.core.downloads import DOWNLOADS
from mimicap.pipeline.datasets.splits import sample_of
from mimicap.pipeline.features.backbones import Hub, Imported
from mimicap.pipeline.methods import recast
from mimicap.pipeline.methods.families import FAMILIES
from mimicap.pipeline.methods.trained import TrainedFamily
from mimicap.pipeline.planning.project import Project
from mimicap.pipeline.training.examples import Caption
from mimicap.pipeline.training.vocabulary import commonest
from mimicap.pipeline.video.scan import shard_of

T = TypeVar("T")
STEPS, PATIENCE = 7, 2.0
# These take little more than their start.
SHORT = {"demo", "demo_videos", "demo_annotations", "demo_corpus", "annotations", "select_clips", "list_videos"}
SHORT |= {"check_coverage", "draw_exemplars", "tag_captions", "tag_predictions", "select_vectors"}
SHORT |= {"table", "paper_table"}


class Cost(NamedTuple):
    seconds: float
    bytes: float = 0


class Costs:
    """A method for each rule. Jobs that do alike work share one measurement."""

    def __init__(self, project: Project, card: torch.device, scratch: Path) -> None:
        self.project, self.card, self.scratch = project, card, scratch
        self._known: dict[Hashable, Any] = {}

    def of(self, job: Job) -> Cost | None:
        """None for a job that cannot be timed, such as a download, a request to a server, or a user's own code."""
        torch.set_num_threads(job.threads)
        rules = {
            **dict.fromkeys(["extract", "extract_local", "import_features"], self.extract),
            **dict.fromkeys(["parse_captions", "parse_exemplars", "parse_predictions"], self.parse),
            **dict.fromkeys(["fluency", "similarity"], self.judge),
            "judge_predictions": self.parse,
            "filter_corpus": self.filter_corpus,
            "pack": self.pack,
            "draft": self.draft,
            "train": self.train,
            "predict": self.predict,
            "score": self.score,
        }
        if job.rule in rules:
            return rules[job.rule](job)
        return Cost(start_up()) if job.rule in SHORT else None

    def filter_corpus(self, job: Job) -> Cost:
        corpus, seconds = self._dataset(job).corpus
        return Cost(start_up() + seconds, corpus.stat().st_size)

    def extract(self, job: Job) -> Cost:
        dataset, store, shard = self._dataset(job), job.wildcards.store, int(job.wildcards.shard)
        clips, shards = dataset.present(store.partition(".")[0]), self.project.dataset(dataset.name).shards
        names = {clip["video_id"] for clip in clips}
        if job.rule != "import_features":
            names = {video.video_id for video in dataset.videos}
        if not (videos := sum(shard_of(name, shards) == shard for name in names)):
            return Cost(start_up())
        rate = self._extraction(job, store)
        rows = videos * rate.rows_a_video * (max(len(clips) / len(names), 1) if job.rule == "extract_local" else 1)
        decoding, network = videos * rate.decoding_a_video, rows * rate.network_a_row
        seconds = max(decoding / job.threads, network) if self._device(job).type == "cuda" else decoding + network
        return Cost(rate.a_job + seconds, rows * rate.row_bytes)

    def pack(self, job: Job) -> Cost:
        name = job.wildcards.pack
        rate = self._extraction(job, name.removesuffix(".mean"))
        return Cost(start_up("training.train"), sum(self._rows(job, name)) * rate.row_bytes)

    def parse(self, job: Job) -> Cost | None:
        dataset = self._dataset(job)
        label = job.wildcards.get("parser") or dataset.inputs.text.labels(self._config(job))["parser"]
        source = str(dataset.inputs.text.parser(Wildcards(dataset=dataset.name, parser=label)) or label)
        if source == paths.STANZA and not Path(source).exists():
            return None
        sample: Sequence[Caption]
        if job.rule == "parse_captions":
            sample, count = dataset.captions, len(set(dataset.texts_of(dataset.clips, "train", "val")))
        elif job.rule == "parse_exemplars":
            sample, count = dataset.exemplars, len(dataset.drawn)
        else:
            sample, count = self._distinct_captions(job)
        a_job, each, size = self._once(
            ("parse", source, id(sample)), lambda: captions.time_parser(source, sample, self._device(job), self.scratch)
        )
        return Cost(a_job + count * each, count * size)

    def draft(self, job: Job) -> Cost | None:
        dataset, names = self._dataset(job), job.wildcards
        drafting = self._config(job).method(names.method).needs(None).drafts
        if not drafting or drafting.settings.endpoint:
            return None
        if not (clips := self._clips(job)):
            return Cost(start_up())
        count = len(sample_of([clip["clip_id"] for clip in clips], drafting.clips))
        forms = dataset.drawn[: dataset.config.exemplars.per_clip] if drafting.prompted else None
        folders = {name: self._hub_model(name) for name in drafting.settings.hub_models}
        a_job, each = self._once(
            ("draft", dataset.name, names.method),
            lambda: captions.time_drafts(drafting.settings, folders, dataset.videos, forms, self._device(job)),
        )
        return Cost(a_job + each * count / self.project.dataset(dataset.name).shards)

    def train(self, job: Job) -> Cost:
        dataset, method = self._dataset(job), self._trained(job)
        training, clips = method.training, dataset.present(self._packs(job)["frames"])
        examples = len(dataset.texts_of(clips, "train"))
        if treebank := dataset.inputs.runs.treebank(job.wildcards):
            examples += len(Path(str(treebank)).read_bytes().splitlines())
        steps_an_epoch = max(math.ceil(examples / training.batch_size), 1)
        epochs = min(training.epochs, (training.max_steps or math.inf) / steps_an_epoch)
        an_example = self._once(
            ("train", *self._run(job)), lambda: seconds_each(self._network(job).steps(training), PATIENCE, STEPS)
        )
        a_clip = training.validation_exemplars if method.network.syntax else 1
        validated = a_clip * sum(clip["split"] == "val" for clip in clips)
        validation = validated * self._search(job, dataset.captions, 1, a_clip)
        seconds = epochs * examples * an_example + math.ceil(epochs) * validation
        return Cost(start_up("training.train") + seconds, self._network(job).bytes)

    def predict(self, job: Job) -> Cost | None:
        dataset, method = self._dataset(job), self._config(job).method(job.wildcards.method)
        if isinstance(method, TrainedFamily):
            sample, count = self._distinct_captions(job)
            each = self._search(job, sample, method.beam, dataset.config.exemplars.per_clip, method.steering)
            return Cost(start_up("training.train") + count * each)
        if isinstance(method, recast.Method):
            if method.proposer:
                return None
            each = self._once(
                ("recast", dataset.name, job.wildcards.method),
                lambda: captions.time_recasting(method, dataset.captions, dataset.exemplars),
            )
            return Cost(start_up("training.train") + self._items(job) * each)
        return Cost(start_up()) if method.family in FAMILIES else None

    def judge(self, job: Job) -> Cost:
        """A language model or an image-text model reads the captions."""
        config, (sample, count) = self._config(job), self._distinct_captions(job)
        clips = max(len(self._clips(job)), 1)
        count = round(count * min((config.fluency_clips or clips) / clips, 1))
        if job.rule == "fluency":
            measure = partial(captions.time_fluency, self._hub_model(str(config.fluency)))
        else:
            backbone = config.backbones[str(config.similarity)]
            assert isinstance(backbone, Hub)
            (width,) = self._extraction(job, str(config.similarity)).shape
            measure = partial(captions.time_similarity, backbone.ensure_weights(), width)
        a_job, each = self._once((job.rule, id(sample)), lambda: measure(sample, self._device(job)))
        return Cost(a_job + count * each)

    def score(self, job: Job) -> Cost:
        dataset = self._dataset(job)
        sample = dataset.exemplars if self._config(job).method(job.wildcards.method).has_exemplars else dataset.captions
        a_clip = dataset.config.exemplars.per_clip
        references = {clip: texts or [sample[0].text] for clip, texts in dataset.texts.items()}
        a_job, each, size = self._once(
            ("score", dataset.name), lambda: captions.time_scoring(sample, references, a_clip, self.scratch)
        )
        return Cost(a_job + self._items(job) * each, self._items(job) * size)

    def _extraction(self, job: Job, store: str) -> Extraction:
        dataset, (name, _, local) = self._dataset(job), store.partition(".")
        backbone = dataset.config.backbones[name]

        def measure() -> Extraction:
            if isinstance(backbone, Imported):
                source = dataset.inputs.video.source(Wildcards(dataset=dataset.name, backbone=name))
                return time_import(backbone, source, self.scratch)
            return time_backbone(backbone, dataset.videos, bool(local), self.card)

        return self._once(("extract", self.project.holder_of_videos(dataset.name), store), measure)

    def _rows(self, job: Job, pack: str) -> list[float]:
        """How many a pack holds of each clip."""
        dataset, rate = self._dataset(job), self._extraction(job, pack.removesuffix(".mean"))
        most = dataset.inputs.video.pack_settings(Wildcards(dataset=dataset.name, pack=pack))["rows"] or 1
        clips = dataset.present(pack.partition(".")[0])
        return [most if pack.endswith(".local") else rate.rows_of(clip, most) for clip in clips]

    def _network(self, job: Job) -> Untrained:
        def build() -> Untrained:
            method, packs = self._trained(job), self._packs(job)
            shapes = {
                # A batch is padded to its longest clip.
                kind: ClipShape(
                    math.ceil(np.quantile(self._rows(job, pack) or [1], 0.9)),
                    self._extraction(job, pack.removesuffix(".mean")).shape,
                )
                for kind, pack in packs.items()
            }
            learnt = self._dataset(job, self.project.trained_on(job.wildcards.dataset))
            texts = learnt.texts_of(learnt.present(packs["frames"]), "train")
            words = commonest(map(str.split, texts), method.training.min_word_count)
            lstm = (
                method.network.reads_motion and self._config(job).feature_sets[job.wildcards.features].motion == "lstm"
            )
            return Untrained(method.network, shapes, words, learnt.captions, self._device(job), lstm)

        return self._once(("network", *self._run(job)), build)

    def _search(
        self, job: Job, sample: Sequence[Caption], beam: int, a_clip: int, steering: Steering | None = None
    ) -> float:
        trees = [caption.tree for caption in sample]
        return self._once(
            ("search", *self._run(job), id(sample), beam, steering is None),
            lambda: seconds_each(self._network(job).searches(trees, beam, a_clip, steering), patience=0),
        )

    def _distinct_captions(self, job: Job) -> tuple[Sequence[Caption], int]:
        """Sentences like those that a run will write, and how many different ones it will."""
        dataset, method = self._dataset(job), self._config(job).method(job.wildcards.method)
        drafts = self._config(job).needs(job.wildcards.method, job.wildcards.features).drafts
        one_a_clip = (drafts and not drafts.prompted) or (
            isinstance(method, TrainedFamily) and not method.network.syntax
        )
        if one_a_clip or not method.has_exemplars:
            return dataset.captions, len(self._clips(job))
        copies = method.family == "exemplar"
        return dataset.exemplars, min(self._items(job), len(dataset.drawn)) if copies else self._items(job)

    def _items(self, job: Job) -> int:
        config = self._config(job)
        a_clip = config.exemplars.per_clip if config.method(job.wildcards.method).has_exemplars else 1
        drafts = config.needs(job.wildcards.method, job.wildcards.features).drafts
        return a_clip * min(len(self._clips(job)), (drafts and drafts.clips) or len(self._dataset(job).clips))

    def _clips(self, job: Job) -> list[Row]:
        """Those of the job's split that its method can see."""
        dataset, names = self._dataset(job), dict(job.wildcards.items())
        seen = dataset.inputs.runs.backbones_of({"features": paths.NO_FEATURES} | names)[:1]
        clips = self._once(("clips", dataset.name, *seen), lambda: dataset.present(*seen) if seen else dataset.clips)
        return [clip for clip in clips if clip["split"] == names["split"]]

    def _hub_model(self, name: str) -> Path:
        folder = self.project.hub_model(name, "model")
        return hub.cached(name) if folder.startswith(DOWNLOADS) and not Path(folder).exists() else Path(folder)

    def _dataset(self, job: Job, other: str | None = None) -> Dataset:
        name = other or job.wildcards.dataset
        return self._once(("dataset", name), lambda: Dataset(self.project, name, self.scratch / name))

    def _config(self, job: Job) -> Config:
        return self.project.config_for(job.wildcards)

    def _trained(self, job: Job) -> TrainedFamily:
        method = self._config(job).method(job.wildcards.method)
        assert isinstance(method, TrainedFamily)
        return method

    def _packs(self, job: Job) -> Mapping[str, str]:
        return self._config(job).needs(job.wildcards.method, job.wildcards.features).packs

    def _run(self, job: Job) -> list[str]:
        """Without its seed, which changes no cost."""
        return [job.wildcards.get(name) for name in ("dataset", "preset", "features", "method")]

    def _device(self, job: Job) -> torch.device:
        return self.card if job.on_card else torch.device("cpu")

    def _once(self, key: Hashable, measure: Callable[[], T]) -> T:
        if key not in self._known:
            self._known[key] = measure()
        return self._known[key]
