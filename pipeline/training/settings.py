"""Which features a network reads, and how it is trained."""

from typing import Annotated, Literal

from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt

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
    schedule: Literal["constant", "decay", "step"] = "constant"
    epochs: PositiveInt = 50
    max_steps: PositiveInt | None = None
    batch_size: PositiveInt = 64
    captions_together: PositiveInt = 4
    length_buckets: bool = True
    max_gradient_norm: PositiveFloat = 25.0
    min_word_count: PositiveInt = 2
    validation_exemplars: PositiveInt = 4
    weight_decay: NonNegativeFloat = 0.0
    drop_connect: Annotated[float, Field(ge=0, lt=1)] = 0.0  # of the recurrent weights
    # The `step` schedule multiplies the rate by `step_factor` after each `step_epochs`.
    step_factor: Annotated[float, Field(gt=0, le=1)] = 0.8
    step_epochs: PositiveInt = 10
    precision: Literal["auto", "float32"] = "auto"  # `auto` is bfloat16 on a card or CPU that has it
    compile: bool = False

    @property
    def bfloat16(self) -> bool:
        return self.precision == "auto"

    def resume_key(self) -> str:
        """Without the later settings that are unset, so that a run begun before they existed is still resumed."""
        later = {"weight_decay", "drop_connect", "step_factor", "step_epochs", "precision", "compile"}
        return self.model_dump_json(exclude=later - self.model_dump(exclude_defaults=True).keys())
