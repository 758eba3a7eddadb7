"""A vision-language model's own caption."""

from collections.abc import Iterator
from pathlib import Path

from pydantic import PositiveInt

from mimicap.pipeline.drafting.settings import DraftSettings
from mimicap.pipeline.methods.family import Drafting, Family, Needs, Row, Run
from mimicap.pipeline.training.settings import FeatureSet


class Method(Family, DraftSettings):
    prompted: bool = False  # ask the model to copy each exemplar's form
    clips: PositiveInt | None = None  # caption only a sample of this many

    @property
    def draft_settings(self) -> DraftSettings:
        return DraftSettings(**{name: getattr(self, name) for name in DraftSettings.model_fields})

    @property
    def meaning(self) -> str:
        asked = "asked to copy the exemplar's form" if self.prompted else "which is not shown the exemplar"
        return f"The vision-language model {Path(self.model).name}, {asked}."

    def needs(self, features: FeatureSet | None) -> Needs:
        return Needs(drafts=Drafting(self.draft_settings, self.prompted, self.clips))

    def predict(self, run: Run) -> Iterator[Row]:
        """Unprompted, a clip's one draft answers each of its exemplars."""
        drafts = {(row["clip_id"], row["number"]): row for row in run.drafts if row["caption"] is not None}
        for item in run.items:
            if draft := drafts.get((item["clip_id"], item["number"] if self.prompted else 0)):
                yield item | {"caption": draft["caption"], "facts": draft["facts"]}
