"""The shape of each model family. It imports no torch, so that config can be checked without it."""

from dataclasses import dataclass
from typing import ClassVar, Literal

SLOT_TOKENS = 5  # that describe each of `scaffold`'s slots
STRICT = {"extra": "forbid", "allow_inf_nan": False}


@dataclass(frozen=True)
class Options:
    __pydantic_config__: ClassVar = STRICT

    width: int = 512
    dropout: float = 0.5

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if name.endswith("width") and value < 2:
                raise ValueError(f"{name} must be at least 2")
            if isinstance(value, float) and value < 0:
                raise ValueError(f"{name} must not be negative")
            if name.endswith("dropout") and value >= 1:
                raise ValueError(f"{name} must be below 1")


@dataclass(frozen=True)
class SmcgOptions(Options):
    # How the exemplar reaches the decoder: not at all, joined to its input, or through Eq. 4.
    control: Literal["none", "concatenate", "modulate"] = "modulate"
    syntax: Literal["tree", "tags"] = "tree"
    normalisation: Literal["layer", "batch"] = "layer"
    syntax_embedding_width: int = 256
    attention_width: int = 256
    modulation_width: int = 64
    # Eq. 9's alpha, lambda and eta. A reconstructor with no weight is not built.
    caption_weight: float = 1.0
    video_weight: float = 1.0
    syntax_weight: float = 4.0

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.control == "none" and self.syntax_weight:
            raise ValueError("syntax_weight must be 0 when control is none, since no syntax is read")


@dataclass(frozen=True)
class VctOptions(Options):
    dropout: float = 0.1
    # What gives the words: ConvCap alone, one softmax over all the cues, or Eq. 6's mixture.
    words_from: Literal["convcap", "softmax", "mixture"] = "mixture"
    # Without it there is no L_t or L_c, and the mixture's gate learns unsupervised.
    tagging: bool = True
    # Eq. 8's gamma is diversity_weight * exp(-diversity_decay * epoch), and the decay is Eq. 9's beta.
    diversity_weight: float = 1.0
    diversity_decay: float = 0.5

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.words_from == "softmax" and not self.tagging:
            raise ValueError("words_from: softmax is fed the tags, so it needs tagging")
        if self.words_from == "convcap" and self.tagging:
            raise ValueError("words_from: convcap infers no tags, so tagging must be false")


@dataclass(frozen=True)
class ScaffoldOptions(Options):
    dropout: float = 0.2
    frame_dropout: float = 0.4


@dataclass(frozen=True)
class Steering:
    """How much `scaffold`'s search adds to a word's log-probability. Training does not depend on it."""

    __pydantic_config__: ClassVar = STRICT

    content_bonus: float = 13.0  # times how much the word tells of the video
    common_bonus: float = 0.6  # times log P(word)
    tag_bonus: float = 1.0  # times log P(the slot's tag | word)
    place_bonus: float = 0.7  # times log P(the slot's place | word)
    repeat_penalty: float = 0.0  # times the word's rarity, if it has been said
