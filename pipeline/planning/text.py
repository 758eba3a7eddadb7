"""Inputs and settings of the rules that read annotations and exemplars, and parse them."""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mimicap.pipeline.config import Config
from mimicap.pipeline.core import paths
from mimicap.pipeline.core.errors import MimicapError
from mimicap.pipeline.datasets.annotations import annotation_files
from mimicap.pipeline.planning.project import DEMO, Input, Project, Wildcards
from mimicap.pipeline.text.parser.folder import BUILT_IN, parser_name

SMALL_LANGUAGE_MODEL = "distilbert/distilgpt2"
WORD_TABLE = "sentence-transformers/all-MiniLM-L6-v2"
GLOVE = {"name": "stanfordnlp/glove", "file": "glove.840B.300d.zip", "otherwise": "Or set `vectors: hub`."}
PARSERS = (*BUILT_IN, "stanza")
JUDGE = "judge"  # what paths call a folder that is given as `judge_parser`
_parser_name = functools.cache(parser_name)


@dataclass(frozen=True)
class TextPlan:
    project: Project

    def annotation_files(self, name: str) -> list[Path]:
        dataset = self.project.dataset(name)
        if name == DEMO:
            return [Path(paths.DEMO_ANNOTATIONS)]
        folder = self.project.in_data(name)
        if dataset.annotations:
            folder = self.project.locate(dataset.annotations, f"datasets.{name}.annotations")
            if folder.is_file():
                return [folder]
        if dataset.source.form == "table":
            raise MimicapError(f"the dataset `{name}` has no captions. Set its `annotations` to a CSV file.")
        return annotation_files(dataset.source.form, folder)

    def annotations(self, wildcards: Wildcards) -> Input:
        dataset = self.project.dataset(wildcards.dataset)
        if dataset.part_of or dataset.has_no_captions:  # another rule makes its clips
            return []
        return list(map(str, self.annotation_files(wildcards.dataset)))

    def test_ids(self, wildcards: Wildcards) -> Input:
        name = wildcards.dataset
        return str(self.project.locate(str(self.project.dataset(name).test_ids), f"datasets.{name}.test_ids"))

    def of_the_whole(self, pattern: str) -> Callable[[Wildcards], Input]:
        return lambda wildcards: pattern.format(dataset=self.project.dataset(wildcards.dataset).part_of)

    def source(self, wildcards: Wildcards) -> dict[str, Any]:
        return {"source": self.project.dataset(wildcards.dataset).source}

    def corpus(self, wildcards: Wildcards) -> Input:
        if wildcards.dataset == DEMO:
            return [paths.DEMO_CORPUS]
        try:
            corpus = self.project.locate(self.project.config.exemplars.corpus, "exemplars.corpus")
        except MimicapError as error:
            raise MimicapError(f"{error} Any text file with a sentence a line will do as exemplars.") from None
        files = [corpus] if corpus.is_file() else sorted(corpus.glob("[!.]*"))
        if not (sources := [str(file) for file in files if file.is_file()]):
            raise MimicapError(f"{corpus}: it holds no files. Put a text file there, with a sentence a line.")
        return sources

    def parser(self, wildcards: Wildcards) -> Input:
        """One of ours is no input, or installing mimicap again would rerun everything."""
        label, config = self._label("parser", wildcards), self.project.config
        if label in BUILT_IN:
            return []
        if label == "stanza":
            return paths.STANZA
        if label == JUDGE and config.judge_parser:
            return str(self.project.locate(config.judge_parser, "judge_parser"))
        return str(self.project.locate(config.parser, "parser"))

    def parser_fingerprint(self, wildcards: Wildcards) -> str:
        return "" if self.parser(wildcards) else _parser_name(BUILT_IN[self._label("parser", wildcards)])

    def parser_device(self, wildcards: Wildcards) -> dict[str, str]:
        """Our own parsers are too small to gain from a GPU, and are passed by name."""
        if self.parser(wildcards):
            return self.project.device
        return {"device": "cpu", "parser": self._label("parser", wildcards)}

    def judged(self, wildcards: Wildcards) -> Input:
        """The judge's trees of a run's exemplars and captions."""
        if not (judge := self.project.config.judge_parser):
            return []
        names = dict(wildcards.items()) | {"parser": judge if judge in PARSERS else JUDGE}
        return [pattern.format_map(names) for pattern in (paths.EXEMPLAR_PARSES, paths.JUDGED_PARSES)]

    def parser_gpus(self, wildcards: Wildcards) -> int:
        return self.project.gpus if self.parser(wildcards) else 0

    def treebank(self, part: str) -> Callable[[Wildcards], str]:
        return lambda _: str(self.project.locate(self.project.in_data("treebank", f"{part}.mrg"), "data"))

    def tagger(self, wildcards: Wildcards) -> Input:
        if self._label("tagger", wildcards) == "parser":
            return []
        own = self.project.in_data("nltk_data", "taggers", Path(paths.NLTK_TAGGER).name)
        return str(own) if own.is_dir() else paths.NLTK_TAGGER

    def vector_texts(self, wildcards: Wildcards) -> Input:
        """Vectors are kept for the words of the captions, and with `-exemplars` after the label for theirs too."""
        texts = [paths.CAPTIONS, paths.EXEMPLARS] if wildcards.vectors.endswith("-exemplars") else [paths.CAPTIONS]
        return [text.format(dataset=wildcards.dataset) for text in texts]

    def vector_source(self, wildcards: Wildcards) -> Input:
        match self._label("vectors", wildcards).removesuffix("-exemplars"):
            case "hub":
                return self.word_table(wildcards)
            case "glove":
                return self._own_glove() or paths.GLOVE
        return str(self.project.locate(self.project.config.vectors, "vectors"))

    def word_table(self, wildcards: Wildcards) -> Input:
        return self.project.hub_model(WORD_TABLE, "vectors", paths.WORD_TABLE)

    def language_model(self, wildcards: Wildcards) -> Input:
        if not (name := self.project.config.fluency):
            raise MimicapError(f"no language model is set. Add `--config fluency={SMALL_LANGUAGE_MODEL}`.")
        return self.project.hub_model(name, "fluency", paths.LANGUAGE_MODEL)

    def fluency_settings(self, wildcards: Wildcards) -> dict[str, Any]:
        config = self.project.config_for(wildcards)
        return {"name": Path(config.fluency or "").name, "clips": config.fluency_clips}

    def labels(self, config: Config) -> dict[str, str]:
        """What paths call the config's parser, tagger and word vectors."""
        vectors = config.vectors
        if vectors == "auto":
            vectors = "glove" if self._own_glove() or Path(paths.GLOVE).exists() else "hub"
        return {
            "parser": config.parser if config.parser in PARSERS else "custom",
            "tagger": config.tagger,
            "vectors": vectors if vectors in ("glove", "hub") else "custom",
        }

    def path(self, pattern: str, wildcards: Wildcards) -> str:
        return pattern.format_map(self.labels(self.project.config_for(wildcards)) | dict(wildcards.items()))

    def _label(self, kind: str, wildcards: Wildcards) -> str:
        return wildcards.get(kind) or self.labels(self.project.config_for(wildcards))[kind]

    def _own_glove(self) -> str | None:
        """The largest, where there are several."""
        files = self.project.in_data("vectors").glob("glove*")
        return max(map(str, filter(Path.is_file, files)), key=lambda file: Path(file).stat().st_size, default=None)
