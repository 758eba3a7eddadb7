"""What captioning gives for one video."""

from collections.abc import Sequence
from typing import Any, NamedTuple


class Caption(NamedTuple):
    """`caption` is lower case and bare, and `sentence` is finished. The rest is None where it does not apply."""

    exemplar: str | None
    caption: str
    ted: int | None
    sentence: str
    form: str | None = None  # same, partly or plain
    note: str | None = None
    draft: str | None = None


class Captioned(NamedTuple):
    """One video's captions, or the `error` that says why it has none."""

    video: str
    captions: Sequence[Caption] = ()
    error: str | None = None

    def records(self) -> list[dict[str, Any]]:
        rows = [caption._asdict() for caption in self.captions] or [dict.fromkeys(Caption._fields)]
        return [{"video": self.video, **row, "error": self.error} for row in rows]
