"""The baseline that answers with the exemplar itself."""

from pydantic import ConfigDict

from mimicap.pipeline.methods.family import Family, Row, Run


class Method(Family):
    # It takes SMCG's features, and no more of that section, so that it is scored on the same clips.
    model_config = ConfigDict(extra="ignore")
    section = "smcg"

    def predict(self, run: Run) -> list[Row]:
        return [item | {"caption": item["exemplar"]} for item in run.items]
