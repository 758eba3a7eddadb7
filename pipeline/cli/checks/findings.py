"""What a check found."""

from collections.abc import Callable
from typing import Literal, NamedTuple

from mimicap.pipeline.core.errors import MimicapError


class Finding(NamedTuple):
    """`missing` stops a run, `warning` does not, and `download` is fetched by the run itself."""

    status: Literal["ok", "download", "warning", "missing"]
    subject: str
    detail: str


def attempt(subject: str, check: Callable[[], Finding]) -> Finding:
    """The workflow's own refusals already say what is wrong and how to mend it."""
    try:
        return check()
    except MimicapError as error:
        return Finding("missing", subject, str(error))
