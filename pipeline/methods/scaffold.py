"""The exemplar's tree fixes a slot for each word, and a decoder fills the slots."""

from mimicap.model.options import ScaffoldOptions
from mimicap.pipeline.methods.trained import TrainedFamily


class Method(TrainedFamily):
    model: ScaffoldOptions = ScaffoldOptions()

    @property
    def meaning(self) -> str:
        return "Keeps the exemplar's tree, and fills the place of each of its words with a word for the video."
