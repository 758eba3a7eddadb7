"""A checkpoint and its exemplars, ready to caption one video after another."""

import logging
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from mimicap.model.options import Steering
from mimicap.pipeline.cli.captioning.forms import bundled_forms, choose
from mimicap.pipeline.core.errors import MimicapError
from mimicap.pipeline.core.paths import STANZA
from mimicap.pipeline.metrics.ted import tree_distances
from mimicap.pipeline.text.normalise import normalise
from mimicap.pipeline.text.parser.base import Parse, Parser
from mimicap.pipeline.text.parser.folder import BUILT_IN
from mimicap.pipeline.text.parser.load import load_parser
from mimicap.pipeline.training.checkpoint import load_checkpoint
from mimicap.pipeline.training.prompts import Clips, Prompts, describe

log = logging.getLogger(__name__)
# Perplexity likes a repeated word, and people do not.
FOR_READERS = Steering(repeat_penalty=3.0)


class Caption(NamedTuple):
    """`exemplar` is as it was given, and `form` its parse. A model that reads no exemplar has only a `caption`."""

    caption: Parse
    exemplar: str | None = None
    form: Parse | None = None
    ted: int | None = None


class Describer:
    def __init__(self, folder: Path, like: Sequence[str], parser: Path | None, beam: int, forms: int) -> None:
        self.config, self.model = load_checkpoint(folder)
        self.beam, self.others = beam, forms
        self.exemplars, self.plain = list(like), 0
        if not self.config.network.syntax:
            if like:
                raise MimicapError(f"{folder}: this model reads no exemplar. Give it none, or choose another model.")
            return
        if not like:
            plain, varied = bundled_forms()
            self.exemplars, self.plain = plain + varied, len(plain)
        self.parser = _parser(parser, self.config.parser or "", folder)
        self.forms = self.parser.parse(list(map(normalise, self.exemplars)))
        for exemplar, form in zip(self.exemplars, self.forms, strict=True):
            if not form.tree:
                raise MimicapError(
                    f"the exemplar {exemplar[:80]!r} has no tree: {form.reason}. Give an English sentence."
                )

    def __call__(self, clip: Mapping[str, Clips]) -> list[Caption]:
        trees = [str(form.tree) for form in self.forms] if self.exemplars else [""]
        prompts = Prompts(self.config, clip, [""] * len(trees), trees)
        said = describe(self.model, self.config, prompts, self.beam, FOR_READERS)
        if not self.exemplars:
            return [Caption(Parse(said[0]["caption"], None))]
        chosen = choose(said, trees, self.plain, self.others) if self.plain else range(len(trees))
        captions = self.parser.parse([said[at]["caption"] for at in chosen])
        distances = tree_distances([trees[at] for at in chosen], [caption.tree for caption in captions])
        return [
            Caption(caption, self.exemplars[at], self.forms[at], int(ted))
            for at, caption, ted in zip(chosen, captions, distances, strict=True)
        ]


def _parser(given: Path | None, trained_with: str, model: Path) -> Parser:
    """The one that the model was trained with, unless another is given."""
    name, _, digest = trained_with.rpartition("-")
    if given is None and name not in BUILT_IN and not Path(STANZA).is_dir():
        raise MimicapError(
            f"{model}: it was trained on trees from the parser `{trained_with}`, which is not in {STANZA}. "
            "Give that parser's folder as `parser`, or give `bundled` or `general`."
        )
    parser = load_parser(given or (name if name in BUILT_IN else STANZA))
    if parser.name.rpartition("-")[2] != digest:
        log.warning(f"warning: {model} was trained on trees from `{trained_with}`, and these are from `{parser.name}`")
    return parser
