"""VCT (Hou et al. 2019): tags first, and then words from a mixture of visual cues."""

from mimicap.model.options import VctOptions
from mimicap.pipeline.methods.trained import TrainedFamily


class Method(TrainedFamily):
    has_exemplars = False

    model: VctOptions = VctOptions()
