"""Progress as plain log lines, which read as well in a job's log file as on a terminal."""

import logging
import time
from collections.abc import Iterable, Iterator
from datetime import timedelta
from typing import TypeVar

T = TypeVar("T")
log = logging.getLogger(__name__)
SECONDS_BETWEEN_LINES = 20
# Set in jobs' environment while the workflow keeps a live line on the terminal, and the code that wipes that line.
LIVE_LINE, CLEAR_LINE = "MIMICAP_LIVE_LINE", "\r\x1b[K"


def progress(items: Iterable[T], what: str, total: int | None = None) -> Iterator[T]:
    """Yield `items`, and now and then log how many of `what` are done. Short work logs nothing."""
    began = spoke = time.monotonic()
    for done, item in enumerate(items, 1):
        yield item
        now = time.monotonic()
        if now - spoke >= SECONDS_BETWEEN_LINES:
            spoke = now
            if total:
                left = timedelta(seconds=round((now - began) / done * (total - done)))
                log.info(f"{what}: {done:,} of {total:,}, {left} left")
            else:
                log.info(f"{what}: {done:,}")
