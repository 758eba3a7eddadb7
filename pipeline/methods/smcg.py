"""SMCG (Yuan et al. 2020): an LSTM whose cell is modulated by the exemplar's tree."""

from mimicap.model.options import SmcgOptions
from mimicap.pipeline.methods.trained import TrainedFamily


class Method(TrainedFamily):
    model: SmcgOptions = SmcgOptions()

    @property
    def meaning(self) -> str:
        model = self.model
        syntax = "tree" if model.syntax == "tree" else "part-of-speech tags"
        line = {
            "none": "An LSTM captioner that ignores the exemplar",
            "concatenate": f"An LSTM captioner with the exemplar's {syntax} joined to its input",
            "modulate": f"SMCG (Yuan et al. 2020): an LSTM whose cell is modulated by the exemplar's {syntax}",
        }[model.control]
        if model.normalisation == "batch":
            line += ", with batch normalisation"
        weights = {"the video": model.video_weight, "the syntax": model.syntax_weight}
        rebuilt = " and ".join(name for name, weight in weights.items() if weight)
        return f"{line}. It also learns to reconstruct {rebuilt}." if rebuilt else f"{line}."
