"""A draft, rewritten in the exemplar's form."""

import logging
from collections.abc import Callable, Iterator
from pathlib import Path

from mimicap.pipeline.core.limits import MAX_WORDS
from mimicap.pipeline.core.paths import REPLIES
from mimicap.pipeline.core.progress import progress
from mimicap.pipeline.core.settings import Name, Text
from mimicap.pipeline.drafting.settings import DraftSettings
from mimicap.pipeline.methods.family import Family, Needs, Row, Run
from mimicap.pipeline.methods.predictions import captions_in
from mimicap.pipeline.recasting.settings import RecastSettings
from mimicap.pipeline.text.normalise import words
from mimicap.pipeline.text.parser.folder import BUILT_IN
from mimicap.pipeline.training.settings import FeatureSet

log = logging.getLogger(__name__)
ITEMS_AT_ONCE = 1000


class Method(Family, RecastSettings):
    drafts: Name = "vlm"  # another method
    path: Text | None = None  # or a file of captions, in its place
    parser: Text = "general"
    proposer: DraftSettings | None = None  # a language model whose rewritings join the grammar's

    @property
    def meaning(self) -> str:
        source = f"in the file {Path(self.path).name}" if self.path else f"of {self.drafts}"
        helped = ", with a language model's proposals" if self.proposer else ""
        return f"Rewrites the captions {source} in the exemplar's form{helped}."

    def needs(self, features: FeatureSet | None) -> Needs:
        return Needs(
            methods=[] if self.path else [self.drafts],
            files=[name for name in (self.path, self.parser) if name and name not in BUILT_IN],
            hub_models=self.proposer.hub_models[:1] if self.proposer else [],  # without its checker of frames
        )

    def predict(self, run: Run) -> Iterator[Row]:
        from mimicap.pipeline.core.devices import acquire_device
        from mimicap.pipeline.recasting.recaster import Recaster, Request
        from mimicap.pipeline.text.parser.load import load_parser

        drafted = self._with_drafts(run)
        with acquire_device(run.device if self.proposer else "cpu") as device:
            recaster = Recaster(load_parser(run.files.get(self.parser, self.parser)), self, self._ask(run, str(device)))
            starts = range(0, len(drafted), ITEMS_AT_ONCE)
            for start in progress(starts, "thousands of captions", len(starts)):
                pairs = drafted[start : start + ITEMS_AT_ONCE]
                requests = [Request(row["caption"], item["exemplar"], row.get("facts") or ()) for item, row in pairs]
                for (item, _), result in zip(pairs, recaster.recast(requests), strict=True):
                    yield item | {"caption": result.caption, "suitability": result.suitability}

    def _with_drafts(self, run: Run) -> list[tuple[Row, Row]]:
        """Each item that has a draft: the one with its number if there is one, and else its clip's first."""
        rows = captions_in(run.files[self.path], run) if self.path else run.methods[self.drafts]
        drafts = {(row["clip_id"], row["number"]): row for row in rows if 0 < len(words(row["caption"])) <= MAX_WORDS}
        if unusable := len(rows) - len(drafts):
            log.warning(f"{unusable:,} drafts are left out, since they have no words or more than {MAX_WORDS}")
        firsts = {row["clip_id"]: row for row in reversed(drafts.values())}
        items = [item for item in run.items if item["clip_id"] in firsts]
        return [(item, drafts.get((item["clip_id"], item["number"]), firsts[item["clip_id"]])) for item in items]

    def _ask(self, run: Run, device: str) -> Callable[[str], str] | None:
        from mimicap.pipeline.drafting.drafter import Drafter

        return Drafter(self.proposer, device, run.hub_models, Path(REPLIES)).ask if self.proposer else None
