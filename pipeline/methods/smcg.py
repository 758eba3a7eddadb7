"""SMCG (Yuan et al. 2020): an LSTM whose cell is modulated by the exemplar's tree."""

from mimicap.model.options import SmcgOptions
from mimicap.pipeline.methods.trained import TrainedFamily


class Method(TrainedFamily):
    model: SmcgOptions = SmcgOptions()
