"""What a user can set about recasting."""

from pydantic import Field

from mimicap.pipeline.core.settings import Settings

CONTENT_WEIGHT = 1.0


class RecastSettings(Settings):
    content_weight: float = Field(CONTENT_WEIGHT, ge=0)
    """What it costs, in tree edits, to drop a word of the draft or to add one. Lower follows the form further."""

    never: list[str] = Field(default_factory=list)
    """Words that no caption may hold, in any inflection."""
