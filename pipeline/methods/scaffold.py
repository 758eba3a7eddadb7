"""The exemplar's tree fixes a slot for each word, and a decoder fills the slots."""

from mimicap.model.options import ScaffoldOptions
from mimicap.pipeline.methods.trained import TrainedFamily


class Method(TrainedFamily):
    model: ScaffoldOptions = ScaffoldOptions()
