"""VCT (Hou et al. 2019): tags first, and then words from a mixture of visual cues."""

from mimicap.model.options import VctOptions
from mimicap.pipeline.methods.trained import TrainedFamily


class Method(TrainedFamily):
    has_exemplars = False

    model: VctOptions = VctOptions()

    @property
    def meaning(self) -> str:
        model = self.model
        if model.words_from == "convcap":
            return "ConvCap, the convolutional captioner that VCT builds on. It is given no exemplar."
        tags = "part-of-speech tags first, then words" if model.tagging else "with no tagging, words"
        cues = "a mixture of" if model.words_from == "mixture" else "one softmax over all its"
        return f"VCT (Hou et al. 2019): {tags} from {cues} visual cues. It is given no exemplar."
