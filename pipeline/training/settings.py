"""What a method is made of: a network, how it is trained, and which features it reads."""

from typing import Annotated, Literal

from pydantic import Field, PositiveFloat, PositiveInt

from mimicap.model.options import ScaffoldOptions, SmcgOptions, VctOptions
from mimicap.pipeline.core.settings import Settings
from mimicap.pipeline.features.backbones import Backbone


class FeatureSet(Settings):
    frames: str  # a backbone
    motion: str = "attention"  # a backbone, or `attention` or `lstm` over the frame features
    local: Literal["maps", "self-attention"] = "maps"

    @property
    def motion_backbone(self) -> str | None:
        return None if self.motion in ("attention", "lstm") else self.motion


class FeatureConfig(Settings):
    """How a video becomes a network's input. `backbones` is keyed by kind: frames, motion or local."""

    backbones: dict[str, Backbone]
    frames: int
    motion_lstm: bool = False


class Training(Settings):
    optimiser: Literal["adam", "rmsprop"] = "adam"
    learning_rate: PositiveFloat = 1e-4
    schedule: Literal["constant", "decay"] = "constant"
    epochs: PositiveInt = 50
    max_steps: PositiveInt | None = None
    batch_size: PositiveInt = 64
    captions_together: PositiveInt = 4
    length_buckets: bool = True
    max_gradient_norm: PositiveFloat = 25.0
    min_word_count: PositiveInt = 2
    validation_exemplars: PositiveInt = 4


class SmcgNetwork(Settings):
    family: Literal["smcg"]
    model: SmcgOptions = SmcgOptions()

    @property
    def syntax(self) -> Literal["tree", "tags"] | None:
        """What the network reads of an exemplar."""
        return None if self.model.control == "none" else self.model.syntax

    @property
    def learns_tags(self) -> bool:
        return False

    def packs(self, features: FeatureSet) -> dict[str, str]:
        """The pack behind each kind of video feature that the network reads."""
        return {"frames": features.frames}


class VctNetwork(Settings):
    family: Literal["vct"]
    model: VctOptions = VctOptions()

    @property
    def syntax(self) -> None:
        return None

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


class ScaffoldNetwork(Settings):
    family: Literal["scaffold"]
    model: ScaffoldOptions = ScaffoldOptions()

    @property
    def syntax(self) -> Literal["slots"]:
        return "slots"

    @property
    def learns_tags(self) -> bool:
        return False

    def packs(self, features: FeatureSet) -> dict[str, str]:
        return {"frames": features.frames}


FamilyName = Literal["smcg", "vct", "scaffold"]
Network = Annotated[SmcgNetwork | VctNetwork | ScaffoldNetwork, Field(discriminator="family")]
