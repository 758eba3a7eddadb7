"""VCT (Hou et al. 2019): tags first, and then words from a mixture of visual cues."""

from mimicap.model.options import VctOptions
from mimicap.pipeline.methods.trained import TrainedFamily
from mimicap.pipeline.training.networks import VctNetwork


class Method(TrainedFamily):
    has_exemplars = False

    model: VctOptions = VctOptions()

    @property
    def network(self) -> VctNetwork:
        return VctNetwork(family="vct", model=self.model)
