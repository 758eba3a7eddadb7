"""The networks that training knows: what each reads and learns, and how it is built."""

from typing import TYPE_CHECKING, Annotated, ClassVar, Literal

from pydantic import Field

from mimicap.model.options import ScaffoldOptions, SmcgOptions, VctOptions
from mimicap.pipeline.core.settings import Settings
from mimicap.pipeline.text.tagset import GROUP_OF_TAG
from mimicap.pipeline.training.settings import FeatureSet

if TYPE_CHECKING:  # a config is checked without torch, so each `build` imports its own model
    from mimicap.model.captioner import Captioner
    from mimicap.pipeline.training.checkpoint import ModelConfig


class NetworkKind(Settings):
    reads_motion: ClassVar[bool] = False
    learns_from_treebank: ClassVar[bool] = False
    # One that cannot ignore its exemplar, and whose CIDEr is mostly a matter of steering.
    chosen_on_likelihood: ClassVar[bool] = False

    @property
    def syntax(self) -> Literal["tree", "tags", "slots"] | None:
        """What the network reads of an exemplar."""
        return None

    @property
    def learns_tags(self) -> bool:
        return False

    def packs(self, features: FeatureSet) -> dict[str, str]:
        """The pack behind each kind of video feature that the network reads."""
        return {"frames": features.frames}


class SmcgNetwork(NetworkKind):
    family: Literal["smcg"]
    model: SmcgOptions = SmcgOptions()

    @property
    def syntax(self) -> Literal["tree", "tags"] | None:
        return None if self.model.control == "none" else self.model.syntax

    def build(self, config: "ModelConfig") -> "Captioner":
        from mimicap.model.smcg.generator import Smcg

        return Smcg(self.model, config.widths, len(config.words), len(config.syntax_tokens))


class VctNetwork(NetworkKind):
    reads_motion = True

    family: Literal["vct"]
    model: VctOptions = VctOptions()

    @property
    def learns_tags(self) -> bool:
        return self.model.tagging

    def packs(self, features: FeatureSet) -> dict[str, str]:
        packs = {"frames": features.frames}
        if features.local == "maps":
            packs["local"] = f"{features.frames}.local"
        if features.motion_backbone and self.model.words_from != "convcap":
            packs["motion"] = f"{features.motion_backbone}.mean"
        return packs

    def build(self, config: "ModelConfig") -> "Captioner":
        from mimicap.model.vct.translator import Vct

        return Vct(self.model, config.widths, len(config.words), GROUP_OF_TAG, config.viewing.motion_lstm)


class ScaffoldNetwork(NetworkKind):
    learns_from_treebank = chosen_on_likelihood = True

    family: Literal["scaffold"]
    model: ScaffoldOptions = ScaffoldOptions()

    @property
    def syntax(self) -> Literal["slots"]:
        return "slots"

    def build(self, config: "ModelConfig") -> "Captioner":
        from mimicap.model.scaffold.filler import Scaffold

        return Scaffold(self.model, config.widths, len(config.words), len(config.syntax_tokens))


Network = Annotated[SmcgNetwork | VctNetwork | ScaffoldNetwork, Field(discriminator="family")]
