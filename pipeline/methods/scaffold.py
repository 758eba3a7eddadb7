"""The exemplar's tree fixes a slot for each word, and a decoder fills the slots."""

from mimicap.model.options import ScaffoldOptions
from mimicap.pipeline.methods.trained import TrainedFamily
from mimicap.pipeline.training.networks import ScaffoldNetwork


class Method(TrainedFamily):
    model: ScaffoldOptions = ScaffoldOptions()

    @property
    def network(self) -> ScaffoldNetwork:
        return ScaffoldNetwork(family="scaffold", model=self.model)
