"""SMCG (Yuan et al. 2020): an LSTM whose cell is modulated by the exemplar's tree."""

from mimicap.model.options import SmcgOptions
from mimicap.pipeline.methods.trained import TrainedFamily
from mimicap.pipeline.training.networks import SmcgNetwork


class Method(TrainedFamily):
    model: SmcgOptions = SmcgOptions()

    @property
    def network(self) -> SmcgNetwork:
        return SmcgNetwork(family="smcg", model=self.model)
