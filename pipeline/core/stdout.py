"""Standard output, which may be a file on a full disk."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from mimicap.pipeline.core.errors import is_out_of_room, no_room


@contextmanager
def writing_to_stdout() -> Iterator[None]:
    """Flush it at the end. Files are written through `atomic`, so a full disk that gets here is standard output's."""
    try:
        try:
            yield
        finally:
            sys.stdout.flush()
    except OSError as error:
        if not (is_out_of_room(error) or isinstance(error, BrokenPipeError)):
            raise
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python would flush it again as it exits
        if is_out_of_room(error):
            raise no_room(error.filename or "standard output") from error
