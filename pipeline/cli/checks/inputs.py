"""Checks of a dataset's inputs. They ask the workflow's own planners, so they look where a run would."""

import tempfile
from collections.abc import ItemsView, Iterator
from functools import partial
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from mimicap.pipeline.cli.checks.findings import Finding, attempt
from mimicap.pipeline.core import paths, tables
from mimicap.pipeline.core.downloads import DOWNLOADS
from mimicap.pipeline.core.hub import HUB
from mimicap.pipeline.datasets import annotations, untrained
from mimicap.pipeline.features.backbones import Imported
from mimicap.pipeline.features.coverage import check_coverage
from mimicap.pipeline.planning.project import DEMO, Input, Project
from mimicap.pipeline.planning.runs import RunPlan
from mimicap.pipeline.planning.text import GLOVE, JUDGE, PARSERS, WORD_TABLE, TextPlan
from mimicap.pipeline.planning.video import VideoPlan
from mimicap.pipeline.text import nltk_tagger


class Wildcards(SimpleNamespace):
    """As the planners get them from Snakemake."""

    def get(self, name: str) -> Any:
        return getattr(self, name, None)

    def items(self) -> ItemsView[str, Any]:
        return vars(self).items()


class Inputs:
    def __init__(self, project: Project, dataset: str) -> None:
        self.project, self.dataset, self.config = project, dataset, project.config_of(dataset)
        self.text = TextPlan(project)
        self.video = VideoPlan(project, self.text)
        self.runs = RunPlan(project, self.text, self.video)
        self.methods = {name: self.config.method(name) for name in self.config.methods_of(dataset)}
        self.wildcards = Wildcards(dataset=dataset, **self.text.labels(self.config))

    def findings(self) -> Iterator[Finding]:
        if self.dataset == DEMO:
            yield Finding("ok", "videos", "the demo draws its own, and writes its captions and exemplars")
        else:
            yield from self._dataset()
        parent = self.project.trained_on(self.dataset)
        if parent not in (self.dataset, DEMO) and any(method.trains for method in self.methods.values()):
            for finding in Inputs(self.project, parent)._dataset():
                yield finding._replace(subject=f"{parent} {finding.subject}")
        for name in self._backbones():
            backbone = self.config.backbones.get(name)
            if backbone and not isinstance(backbone, Imported):
                yield attempt(name, partial(self._weights, name, backbone.origin))
        for run in self.runs.of_dataset(self.dataset, "test"):
            needs = self.config.needs(run["method"], run["features"])
            for name in self._hub_models(run["method"], run["features"]):
                yield attempt(run["method"], partial(self._hub_model, run["method"], name))
            if self.runs.trains(run):
                trained = Wildcards(**self.runs.trained_run(run))
                finding = attempt(run["method"], partial(self._initial_model, trained))
                yield from [finding] if finding.detail else []
            if needs.files or needs.checkpoint:
                yield attempt(run["method"], partial(self._files, Wildcards(**run)))
        text, asked = self.text, self.wildcards
        yield attempt(
            "parser", lambda: _file("parser", text.parser(asked), f"{HUB}/stanfordnlp/stanza-en", asked.parser)
        )
        if judge := self.config.judge_parser:
            judging = Wildcards(dataset=self.dataset, parser=judge if judge in PARSERS else JUDGE)
            yield attempt("judge", lambda: _file("judge", text.parser(judging), f"{HUB}/stanfordnlp/stanza-en", judge))
        yield attempt("tagger", lambda: _file("tagger", text.tagger(asked), nltk_tagger.URL, "the parser's own tags"))
        yield attempt("word vectors", self._vectors)
        if self.config.fluency:
            origin = f"{HUB}/{self.config.fluency}"
            yield attempt("fluency", lambda: _file("fluency", text.language_model(asked), origin))

    def _dataset(self) -> Iterator[Finding]:
        with tempfile.TemporaryDirectory() as scratch:
            clips = Path(scratch, "clips")
            yield attempt("annotations", lambda: self._annotations(clips))
            imported = [name for name in self._backbones() if isinstance(self.config.backbones.get(name), Imported)]
            decoded = [name for name in self._backbones() if name not in imported]
            for subject, name in [*(("videos", name) for name in decoded[:1]), *((name, name) for name in imported)]:
                yield attempt(subject, partial(self._videos, subject, name, clips))
        if any(method.has_exemplars for method in self.methods.values()):
            yield attempt("exemplars", self._corpus)

    def write_annotations(self, clips: Path, captions: Path) -> None:
        dataset = self.project.dataset(self.dataset)
        if dataset.has_no_captions:
            untrained.list_videos(self.video.folder(self.dataset), clips, captions)
        else:
            whole = dataset.part_of or self.dataset
            annotations.build(self.text.annotation_files(whole), self.project.dataset(whole).source, clips, captions)
        if dataset.part_of:
            untrained.select(Path(str(self.text.test_ids(self.wildcards))), clips, captions, clips, captions)

    def _annotations(self, clips: Path) -> Finding:
        self.write_annotations(clips, clips.with_name("captions"))
        about = tables.CLIPS.about(clips)
        sizes = ", ".join(f"{count:,} {split}" for split, count in about["clips"].items())
        return Finding("ok", "annotations", f"{sizes} clips, with {about['captions']:,} captions")

    def _videos(self, subject: str, backbone: str, clips: Path) -> Finding:
        asked = Wildcards(dataset=self.dataset, backbone=backbone)
        source, coverage = self.video.source(asked), clips.with_name("coverage")
        if not clips.exists():
            return Finding("warning", subject, f"{source} is there, but cannot be checked without the annotations")
        check_coverage(clips, source, coverage=coverage, **self.video.coverage_settings(asked))
        rows = tables.COVERAGE.read(coverage).to_pylist()
        present = ", ".join(f"{row['split']} {row['clips'] - row['missing']:,} of {row['clips']:,}" for row in rows)
        if any(row["missing"] == row["clips"] for row in rows):
            return Finding("missing", subject, f"{source}: {present}. Each split needs some.")
        return Finding("warning" if any(row["missing"] for row in rows) else "ok", subject, f"{source}: {present}")

    def _corpus(self) -> Finding:
        files = self.text.corpus(self.wildcards)
        return Finding("ok", "exemplars", files[0] + (f" and {len(files) - 1} more" if len(files) > 1 else ""))

    def _backbones(self) -> list[str]:
        runs = self.runs.of_dataset(self.dataset, "test")
        names = [name for run in runs for name in self.runs.backbones_of(run)]
        return list(dict.fromkeys(filter(None, [*names, self.config.similarity])))

    def _weights(self, backbone: str, origin: str) -> Finding:
        weights = self.video.weights(Wildcards(dataset=self.dataset, store=backbone))
        return _file(backbone, weights, origin, "random weights, which are for tests")

    def _hub_models(self, method: str, features: str) -> list[str]:
        """Its own, and those of the methods whose captions it reads and that have no row of their own."""
        needs = self.config.needs(method, features)
        names = [*needs.hub_models, *(needs.drafts.settings.hub_models if needs.drafts else [])]
        for source in (name for name in needs.methods if name not in self.methods):
            names += self._hub_models(source, self.config.features_of(self.dataset, source)[0])
        return names

    def _hub_model(self, method: str, name: str) -> Finding:
        return _file(method, self.project.hub_model(name, f"method_settings.{method}"), f"{HUB}/{name}")

    def _initial_model(self, run: Wildcards) -> Finding:
        """It has no detail for a method that trains from nothing, on a dataset that allows it."""
        return Finding("ok", run.method, str(self.runs.initial_model(run) or ""))

    def _files(self, run: Wildcards) -> Finding:
        return Finding("ok", run.method, ", ".join(self.runs.files(run) or [str(self.runs.model(run))]))

    def _vectors(self) -> Finding:
        source = self.text.vector_source(self.wildcards)
        return _file("word vectors", source, f"{HUB}/{GLOVE['name'] if source == paths.GLOVE else WORD_TABLE}")


def _file(subject: str, path: Input, source: str, without: str = "") -> Finding:
    if str(path).startswith(DOWNLOADS) and not Path(str(path)).exists():
        return Finding("download", subject, f"from {source}. Offline, put it at {path}")
    return Finding("ok", subject, str(path or without))
