"""What the config may say about a dataset's annotations, and about the demo."""

from typing import Literal, Self

from pydantic import Field, model_validator

from mimicap.pipeline.core.settings import Settings

Form = Literal["msrvtt", "msvd", "activitynet", "table"]


class Source(Settings):
    """The shares are of training videos, held out only for a split that the annotations lack."""

    form: Form = "table"
    val_share: float = Field(0.1, gt=0, lt=1)
    test_share: float = Field(0.1, gt=0, lt=1)
    seed: int = 0

    @model_validator(mode="after")
    def _leave_some_for_training(self) -> Self:
        if self.val_share + self.test_share >= 1:
            raise ValueError("val_share and test_share must add up to less than 1")
        return self


class Demo(Settings):
    """How many clips each split has, and how many captions a clip."""

    train: int = Field(192, ge=1)
    val: int = Field(24, ge=1)
    test: int = Field(36, ge=1)
    captions: int = Field(12, ge=1)
    seed: int = 0
