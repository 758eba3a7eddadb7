"""The baseline that answers with the exemplar itself."""

from typing import Any

from pydantic import Field

from mimicap.pipeline.methods.family import Family, Row, Run


class Method(Family):
    # It has SMCG's settings, but uses only the features, so that it is scored on the same clips.
    section = "smcg"
    ranked = False

    model: Any = Field(None, exclude=True)
    training: Any = Field(None, exclude=True)
    beam: Any = Field(None, exclude=True)
    steering: Any = Field(None, exclude=True)

    @property
    def meaning(self) -> str:
        return "Only copies the exemplar, and never sees the video: perfect form, and meaning no better than chance."

    def predict(self, run: Run) -> list[Row]:
        return [item | {"caption": item["exemplar"]} for item in run.items]
