"""Checks of a dataset's inputs. They ask the workflow's own planners, so they look where a run would."""

import importlib.util
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from mimicap.pipeline.cli.checks.findings import Finding, attempt
from mimicap.pipeline.core import paths, tables
from mimicap.pipeline.core.downloads import DOWNLOADS
from mimicap.pipeline.datasets import annotations
from mimicap.pipeline.datasets.matching import check_coverage
from mimicap.pipeline.features.weights import origin
from mimicap.pipeline.planning.project import DEMO, Files, Project
from mimicap.pipeline.planning.text import TextPlan
from mimicap.pipeline.planning.video import VideoPlan
from mimicap.pipeline.text import nltk_tagger
from mimicap.pipeline.text.vector_downloads import GLOVE, WORD_TABLE

HUB = "https://huggingface.co"


class _Wildcards(SimpleNamespace):
    def get(self, name: str) -> Any:
        return getattr(self, name, None)


class Inputs:
    def __init__(self, project: Project, dataset: str) -> None:
        self.project, self.dataset, self.config = project, dataset, project.config_of(dataset)
        self.text = TextPlan(project)
        self.video = VideoPlan(project, self.text)
        self.methods = {name: self.config.method(name) for name in self.config.methods_of(dataset)}
        self.wildcards = _Wildcards(dataset=dataset, **self.text.labels(self.config))

    def findings(self) -> Iterator[Finding]:
        if self.dataset == DEMO:
            yield Finding("ok", "videos", "the demo draws its own, and writes its captions and exemplars")
        else:
            yield from self._dataset()
        for name in self._backbones():
            if self.config.backbones[name].kind != "imported":
                yield attempt(name, partial(self._weights, name))
        text, asked = self.text, self.wildcards
        yield attempt("parser", lambda: _file("parser", text.parser(asked), f"{HUB}/stanfordnlp/stanza-en", "bundled"))
        yield attempt("tagger", lambda: _file("tagger", text.tagger(asked), nltk_tagger.URL, "the parser's own tags"))
        yield attempt("word vectors", self._vectors)
        if self.config.fluency:
            yield attempt("fluency", self._language_model)

    def _dataset(self) -> Iterator[Finding]:
        with tempfile.TemporaryDirectory() as scratch:
            clips = Path(scratch, "clips")
            yield attempt("annotations", lambda: self._annotations(clips))
            imported = [name for name in self._backbones() if self.config.backbones[name].kind == "imported"]
            decoded = [name for name in self._backbones() if name not in imported]
            for subject, name in [*(("videos", name) for name in decoded[:1]), *((name, name) for name in imported)]:
                yield attempt(subject, partial(self._videos, subject, name, clips))
        if any(method.has_exemplars for method in self.methods.values()):
            yield attempt("exemplars", self._corpus)

    def _annotations(self, clips: Path) -> Finding:
        files = self.text.annotation_files(self.dataset)
        annotations.build(files, self.project.dataset(self.dataset).source, clips, clips.with_name("captions"))
        about = tables.CLIPS.about(clips)
        sizes = ", ".join(f"{count:,} {split}" for split, count in about["clips"].items())
        return Finding("ok", "annotations", f"{sizes} clips, with {about['captions']:,} captions")

    def _videos(self, subject: str, backbone: str, clips: Path) -> Finding:
        asked = _Wildcards(dataset=self.dataset, backbone=backbone)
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
        files = self.text.corpus(self.wildcards)["sources"]
        return Finding("ok", "exemplars", files[0] + (f" and {len(files) - 1} more" if len(files) > 1 else ""))

    def _backbones(self) -> list[str]:
        names = []
        for name, method in self.methods.items():
            for features in map(self.config.feature_sets.__getitem__, self.config.features_of(self.dataset, name)):
                packs = method.network.packs(features).values() if method.network else [features.frames]
                names += [pack.partition(".")[0] for pack in packs]
        return list(dict.fromkeys(names))

    def _weights(self, backbone: str) -> Finding:
        files = self.video.shard_inputs(_Wildcards(dataset=self.dataset, store=backbone))
        files.pop("folder", None)
        return _file(backbone, files, origin(self.config.backbones[backbone]), "random weights, which are for tests")

    def _vectors(self) -> Finding:
        source = self.text.vector_inputs(self.wildcards)["source"]
        return _file("word vectors", {"source": source}, f"{HUB}/{GLOVE if source == paths.GLOVE else WORD_TABLE}")

    def _language_model(self) -> Finding:
        if not importlib.util.find_spec("transformers"):
            return Finding("missing", "fluency", "it needs transformers. Run `pip install transformers`.")
        return _file("fluency", self.text.language_model(self.wildcards), f"{HUB}/{self.config.fluency}")


def _file(subject: str, files: Files, source: str, without: str = "") -> Finding:
    """`files` is a rule's one input, or empty where it needs none."""
    path = str(next(iter(files.values()), ""))
    if path.startswith(DOWNLOADS) and not Path(path).exists():
        return Finding("download", subject, f"from {source}. Offline, put it at {path}")
    return Finding("ok", subject, path or without)
