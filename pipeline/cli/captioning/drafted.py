"""Caption videos by recasting a vision-language model's drafts."""

import logging
from collections.abc import Iterator, Sequence
from pathlib import Path

import torch

from mimicap.pipeline.cli.captioning.forms import bundled_forms, most_suited
from mimicap.pipeline.cli.captioning.models import DraftModel
from mimicap.pipeline.cli.captioning.results import Caption, Captioned
from mimicap.pipeline.drafting.drafter import Draft, Drafter
from mimicap.pipeline.drafting.frames import Clip, read_frames
from mimicap.pipeline.recasting.banned import without
from mimicap.pipeline.recasting.finish import finish
from mimicap.pipeline.recasting.recaster import Recaster, Request
from mimicap.pipeline.recasting.settings import RecastSettings
from mimicap.pipeline.text.normalise import normalise
from mimicap.pipeline.text.parser.load import load_parser
from mimicap.pipeline.video.scan import VideoFile

log = logging.getLogger(__name__)
NOTHING_TO_SAY = "Something is happening"


class RecastCaptioner:
    def __init__(
        self, model: DraftModel, like: Sequence[str], parser: Path | None, forms: int, settings: RecastSettings
    ) -> None:
        self.model, self.like, self.others, self.never = model, like, forms, settings.never
        self.recaster = Recaster(load_parser(parser or "general"), settings)
        # A bad exemplar is refused here, before any video is read.
        self.recaster.recast([Request(NOTHING_TO_SAY, exemplar) for exemplar in like])

    def caption(self, videos: Sequence[VideoFile], device: torch.device) -> Iterator[Captioned]:
        settings = self.model.settings
        drafter = Drafter(settings, device, self.model.folders, self.model.replies)
        for clip, frames, problem in read_frames(map(Clip, videos), settings.frames, settings.size):
            name = str(clip.video.path)
            if not frames:
                yield Captioned(name, error=problem)
                continue
            if problem:
                log.warning(f"warning: {name}: {problem}")
            draft = drafter.draft(frames)
            if normalise(draft.caption):
                yield Captioned(name, self._captions(draft))
            else:
                yield Captioned(name, error=f"{settings.model} said nothing about it")

    def _captions(self, draft: Draft) -> list[Caption]:
        plain = finish((without(draft.caption, self.never) or NOTHING_TO_SAY).rstrip(". "), None)
        exemplars = self.like or (bundled_forms()[1] if self.others else [])
        results = self.recaster.recast([Request(draft.caption, exemplar, draft.facts) for exemplar in exemplars])
        captions = [
            Caption(exemplar, result.caption, result.ted, result.sentence, result.form, result.note, plain)
            for exemplar, result in zip(exemplars, results, strict=True)
        ]
        if self.like:
            return captions
        captions = [
            Caption(None, normalise(plain), None, plain, draft=plain),
            *(caption._replace(sentence=finish(caption.sentence, None)) for caption in captions),
        ]
        suitability = [0.0, *(result.suitability for result in results)]
        trees = ["(ROOT)", *(result.tree or "(ROOT)" for result in results)]
        texts = [caption.caption for caption in captions]
        return [captions[at] for at in most_suited(texts, suitability, trees, 1, self.others)]
