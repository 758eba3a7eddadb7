"""Captions that were made elsewhere."""

from collections.abc import Iterator
from pathlib import Path

from mimicap.pipeline.core.errors import MimicapError
from mimicap.pipeline.core.settings import Text
from mimicap.pipeline.datasets.ids import match
from mimicap.pipeline.datasets.predictions import read_predictions
from mimicap.pipeline.methods.family import Family, Needs, Row, Run
from mimicap.pipeline.text.normalise import normalise
from mimicap.pipeline.training.settings import FeatureSet


class Method(Family):
    path: Text

    @property
    def meaning(self) -> str:
        return f"Captions that were made elsewhere, from the file {Path(self.path).name}."

    def needs(self, features: FeatureSet | None) -> Needs:
        return Needs(files=[self.path])

    def predict(self, run: Run) -> Iterator[Row]:
        """A file with no exemplars is scored without. In one with them, each must be one of its clip's draw."""
        path = run.files[self.path]
        rows = captions_in(path, run)
        if not any(row["exemplar"] for row in rows):
            yield from rows
            return
        drawn = {(item["clip_id"], item["exemplar"]): item for item in run.items}
        answered = set()
        for row in rows:
            key = row["clip_id"], normalise(row["exemplar"] or "")
            if key not in drawn or key in answered:
                fault = "is answered twice" if key in answered else "is not one that this clip drew"
                raise MimicapError(
                    f"{path}, clip {row['clip_id']}: the exemplar {key[1][:80]!r} {fault}. Give one caption for each "
                    f"line of `mimicap export {run.dataset}`, made with this project's corpus and settings."
                )
            answered.add(key)
            yield drawn[key] | {"caption": row["caption"]}


def captions_in(path: Path, run: Run) -> list[Row]:
    """Those of the run's clips, from a file in any form that `mimicap score` reads."""
    if not (found := match(read_predictions(path), {item["clip_id"] for item in run.items}).items):
        raise MimicapError(f"{path}: none of its ids is a clip of this split. Check the file, and the split.")
    return [item._asdict() for item in found]
