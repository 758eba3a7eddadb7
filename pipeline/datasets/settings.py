"""What the config may say about a dataset's annotations, and about the demo."""

from typing import Literal, Self

from pydantic import Field, model_validator

from mimicap.pipeline.core.settings import Settings, Text

Form = Literal["msrvtt", "msvd", "activitynet", "table"]


class Columns(Settings):
    """The name of each column that has none of ours. "" leaves an optional one unread."""

    video: Text | None = None
    caption: Text | None = None
    split: str | None = None
    start: str | None = None
    end: str | None = None
    times: str | None = None
    video_duration: str | None = None


class Source(Settings):
    """The shares are of training videos, held out only for a split that the annotations lack."""

    form: Form = "table"
    val_share: float = Field(0.1, gt=0, lt=1)
    test_share: float = Field(0.1, gt=0, lt=1)
    seed: int = 0
    columns: Columns = Columns()

    @model_validator(mode="after")
    def _name_columns_only_in_a_table(self) -> Self:
        if self.form != "table" and self.columns != Columns():
            raise ValueError("columns can be named only where the form is table")
        return self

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
