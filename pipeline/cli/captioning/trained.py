"""Caption videos with a model that the workflow trained."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import torch

from mimicap.pipeline.cli.captioning.forms import bundled_forms, most_suited
from mimicap.pipeline.cli.captioning.models import TrainedModel
from mimicap.pipeline.cli.captioning.results import Caption, Captioned
from mimicap.pipeline.cli.captioning.viewer import view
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
from mimicap.pipeline.video.scan import VideoFile

log = logging.getLogger(__name__)
PARTLY = "The form was only partly followed: the caption's grammar is not quite the exemplar's."
NOTHING_TO_SAY = "something is happening"


class TrainedCaptioner:
    def __init__(
        self, model: TrainedModel, like: Sequence[str], parser: Path | None, beam: int, forms: int, never: Sequence[str]
    ) -> None:
        self.folder, self.steering = model
        self.config, self.network = load_checkpoint(self.folder)
        self.beam, self.others, self.never = beam, forms, never
        self.exemplars, self.plain, self.trees = list(like), 0, [""]
        if not self.config.network.syntax:
            if like:
                raise MimicapError(
                    f"{self.folder}: this model reads no exemplar. Give it none, or choose another model."
                )
            return
        if not like:
            plain, varied = bundled_forms()
            self.exemplars, self.plain = plain + varied, len(plain)
        self.parser = _parser(parser, self.config.parser or "", self.folder)
        parses = self.parser.parse(list(map(normalise, self.exemplars)))
        for exemplar, parse in zip(self.exemplars, parses, strict=True):
            if not parse.tree:
                raise MimicapError(
                    f"the exemplar {exemplar[:80]!r} has no tree: {parse.reason}. Give an English sentence."
                )
        self.trees = [str(parse.tree) for parse in parses]

    def caption(self, videos: Sequence[VideoFile], device: torch.device) -> Iterator[Captioned]:
        self.network.to(device)
        for video, seen in zip(videos, view(videos, self.config, self.folder, device), strict=True):
            name = str(video.path)
            yield Captioned(name, error=seen) if isinstance(seen, str) else Captioned(name, self._captions(seen))

    def _captions(self, clip: Mapping[str, Clips]) -> list[Caption]:
        prompts = Prompts(self.config, clip, [""] * len(self.trees), self.trees)
        found = describe(self.network, self.config, prompts, self.beam, self.steering)
        texts = [normalise(without(row["caption"], self.never) or NOTHING_TO_SAY) for row in found]
        if not self.exemplars:
            return [Caption(None, texts[0], None, finish(texts[0], None))]
        chosen: Sequence[int] = range(len(texts))
        if self.plain:
            chosen = most_suited(texts, [row["suitability"] for row in found], self.trees, self.plain, self.others)
        parses = self.parser.parse([texts[at] for at in chosen])
        distances = tree_distances([self.trees[at] for at in chosen], [parse.tree for parse in parses])
        captions = []
        for at, ted in zip(chosen, distances, strict=True):
            sentence = finish(texts[at], None if self.plain else self.exemplars[at])
            form, note = ("partly", PARTLY) if ted else ("same", None)
            captions.append(Caption(self.exemplars[at], texts[at], int(ted), sentence, form, note))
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
