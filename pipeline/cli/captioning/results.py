"""What captioning gives for one video, or for one part of it."""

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


class Described(NamedTuple):
    """A model's captions of an excerpt. `problem` says why there are none, or what damage was met."""

    captions: Sequence[Caption]
    problem: str | None
    duration: float


class Captioned(NamedTuple):
    """The captions of scene number `scene` of a video's `scenes`, or the `error` that says why it has none."""

    video: str
    captions: Sequence[Caption] = ()
    error: str | None = None
    start: float | None = None
    end: float | None = None
    scene: int = 1
    scenes: int = 1

    def records(self) -> list[dict[str, Any]]:
        rows = [caption._asdict() for caption in self.captions] or [dict.fromkeys(Caption._fields)]
        return [{"video": self.video, **row, "error": self.error, "start": self.start, "end": self.end} for row in rows]
