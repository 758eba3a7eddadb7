"""Caption videos with a model that the workflow trained."""

import logging
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import torch

from mimicap.pipeline.cli.captioning.forms import bundled_forms, most_suited
from mimicap.pipeline.cli.captioning.models import TrainedModel
from mimicap.pipeline.cli.captioning.results import Caption, Described
from mimicap.pipeline.cli.captioning.viewer import Viewer
from mimicap.pipeline.core.errors import MimicapError
from mimicap.pipeline.core.paths import STANZA
from mimicap.pipeline.metrics.ted import tree_distances
from mimicap.pipeline.recasting.banned import without
from mimicap.pipeline.recasting.finish import finish
from mimicap.pipeline.text.normalise import normalise
from mimicap.pipeline.text.parser.base import Parser
from mimicap.pipeline.text.parser.folder import BUILT_IN
from mimicap.pipeline.text.parser.load import load_parser
from mimicap.pipeline.training.checkpoint import load_checkpoint
from mimicap.pipeline.training.prompts import Clips, Prompts, describe
from mimicap.pipeline.video.decoders import Decoders
from mimicap.pipeline.video.excerpt import Excerpt

log = logging.getLogger(__name__)
PARTLY = "The form was only partly followed: the caption's grammar is not quite the exemplar's."
NOTHING_TO_SAY = "something is happening"


class Forms(NamedTuple):
    """Exemplars and their trees. If they are the bundled ones, the first `plain` of them are plain."""

    exemplars: Sequence[str]
    trees: Sequence[str]
    plain: int = 0


class TrainedCaptioner:
    def __init__(
        self,
        model: TrainedModel,
        parser: Path | None,
        beam: int,
        forms: int,
        never: Sequence[str],
        device: torch.device,
    ) -> None:
        self.folder, self.steering = model
        self.config, self.network = load_checkpoint(self.folder)
        self.network.to(device)
        self.beam, self.others, self.never, self.device = beam, forms, never, device
        if self.config.network.syntax:
            self.parser = _parser(parser, self.config.parser or "", self.folder)

    def caption(self, excerpts: Iterable[Excerpt], like: Sequence[str], decoders: Decoders) -> Iterator[Described]:
        forms = self._forms(like)
        return (
            Described(self._captions(clip, forms) if clip else [], decoded.problem, decoded.duration)
            for clip, decoded in self._viewer.view(excerpts, decoders)
        )

    @cached_property
    def _viewer(self) -> Viewer:
        """Its backbones may have to be downloaded, which a bad exemplar should not wait for."""
        return Viewer(self.config, self.folder, self.device)

    @cached_property
    def _bundled(self) -> Forms:
        plain, varied = bundled_forms()
        return self._forms(plain + varied if self.others else plain)._replace(plain=len(plain))

    def _forms(self, like: Sequence[str]) -> Forms:
        if not self.config.network.syntax:
            if like:
                raise MimicapError(
                    f"{self.folder}: this model reads no exemplar. Give it none, or choose another model."
                )
            return Forms([], [""])
        if not like:
            return self._bundled
        parses = self.parser.parse(list(map(normalise, like)))
        for exemplar, parse in zip(like, parses, strict=True):
            if not parse.tree:
                raise MimicapError(
                    f"the exemplar {exemplar[:80]!r} has no tree: {parse.reason}. Give an English sentence."
                )
        return Forms(like, [str(parse.tree) for parse in parses])

    def _captions(self, clip: Mapping[str, Clips], forms: Forms) -> list[Caption]:
        exemplars, trees, plain = forms
        prompts = Prompts(self.config, clip, [""] * len(trees), trees)
        found = describe(self.network, self.config, prompts, self.beam, self.steering)
        texts = [normalise(without(row["caption"], self.never) or NOTHING_TO_SAY) for row in found]
        if not exemplars:
            return [Caption(None, texts[0], None, finish(texts[0], None))]
        chosen: Sequence[int] = range(len(texts))
        if plain:
            chosen = most_suited(texts, [row["suitability"] for row in found], trees, plain, self.others)
        parses = self.parser.parse([texts[at] for at in chosen])
        distances = tree_distances([trees[at] for at in chosen], [parse.tree for parse in parses])
        captions = []
        for at, ted in zip(chosen, distances, strict=True):
            sentence = finish(texts[at], None if plain else exemplars[at])
            form, note = ("partly", PARTLY) if ted else ("same", None)
            captions.append(Caption(exemplars[at], texts[at], int(ted), sentence, form, note))
        return captions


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
