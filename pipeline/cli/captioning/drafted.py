"""Caption videos by recasting a vision-language model's drafts."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np
import torch

from mimicap.pipeline.cli.captioning.forms import bundled_forms, most_suited
from mimicap.pipeline.cli.captioning.models import DraftModel
from mimicap.pipeline.cli.captioning.results import Caption, Described
from mimicap.pipeline.drafting.drafter import Draft, Drafter
from mimicap.pipeline.drafting.frames import excerpt_frames
from mimicap.pipeline.recasting.banned import without
from mimicap.pipeline.recasting.finish import finish
from mimicap.pipeline.recasting.recaster import Recaster, Request
from mimicap.pipeline.recasting.settings import RecastSettings
from mimicap.pipeline.text.normalise import normalise
from mimicap.pipeline.text.parser.load import load_parser
from mimicap.pipeline.video.decoders import Decoded, Decoders
from mimicap.pipeline.video.excerpt import Excerpt

NOTHING_TO_SAY = "Something is happening"


class RecastCaptioner:
    def __init__(
        self, model: DraftModel, parser: Path | None, forms: int, settings: RecastSettings, device: torch.device
    ) -> None:
        self.others, self.never = forms, settings.never
        self.recaster = Recaster(load_parser(parser or "general"), settings)
        self.drafter = Drafter(model.settings, device, model.folders, model.replies)

    def caption(self, excerpts: Iterable[Excerpt], like: Sequence[str], decoders: Decoders) -> Iterator[Described]:
        # A bad exemplar is refused here, before any video is read.
        self.recaster.recast([Request(NOTHING_TO_SAY, exemplar) for exemplar in like])
        seen = excerpt_frames(excerpts, self.drafter.settings.frames, self.drafter.settings.size, decoders)
        return (self._describe(frames, decoded, like) for frames, decoded in seen)

    def _describe(self, frames: Sequence[np.ndarray], decoded: Decoded, like: Sequence[str]) -> Described:
        if not frames:
            return Described([], decoded.problem, decoded.duration)
        draft = self.drafter.draft(frames)
        if not normalise(draft.caption):
            return Described([], f"{self.drafter.settings.model} said nothing about it", decoded.duration)
        return Described(self._captions(draft, like), decoded.problem, decoded.duration)

    def _captions(self, draft: Draft, like: Sequence[str]) -> list[Caption]:
        plain = finish((without(draft.caption, self.never) or NOTHING_TO_SAY).rstrip(". "), None)
        exemplars = like or (bundled_forms()[1] if self.others else [])
        results = self.recaster.recast([Request(draft.caption, exemplar, draft.facts) for exemplar in exemplars])
        captions = [
            Caption(exemplar, result.caption, result.ted, result.sentence, result.form, result.note, plain)
            for exemplar, result in zip(exemplars, results, strict=True)
        ]
        if like:
            return captions
        captions = [
            Caption(None, normalise(plain), None, plain, draft=plain),
            *(caption._replace(sentence=finish(caption.sentence, None)) for caption in captions),
        ]
        suitability = [0.0, *(result.suitability for result in results)]
        trees = ["(ROOT)", *(result.tree or "(ROOT)" for result in results)]
        texts = [caption.caption for caption in captions]
        return [captions[at] for at in most_suited(texts, suitability, trees, 1, self.others)]
