"""The one exception that users are meant to see, and the words for faults that can come anywhere."""

import errno
import sys
from collections.abc import Iterator
from types import TracebackType

from mimicap.pipeline.core.printable import printable_lines

INTERRUPTED = "stopped by Ctrl-C. What was finished is kept, so run the same command to go on."
LESS_MEMORY = (
    "Run fewer jobs at once with `--cores`, lower the method's `training.batch_size`, or close other programs. "
    "Then run the same command to go on."
)


class MimicapError(Exception):
    """Something the user can put right. The message names the file, the cause and the fix.

    Commands and workflow jobs print it without a traceback.
    """

    def __str__(self) -> str:
        return printable_lines(super().__str__())


def causes(error: BaseException | None) -> Iterator[BaseException]:
    """`error`, and each exception that led to it."""
    while error:
        yield error
        error = error.__cause__ or error.__context__


def is_out_of_room(error: BaseException) -> bool:
    return isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def no_room(place: object) -> MimicapError:
    return MimicapError(f"{place}: there is no room to write it. Free some disk space and run the same command again.")


def plain_interrupt(kind: type[BaseException], error: BaseException, traceback: TracebackType | None) -> None:
    """A `sys.excepthook` that answers Ctrl-C with one line."""
    if isinstance(error, KeyboardInterrupt):
        print(f"\nerror: {INTERRUPTED}", file=sys.stderr)
    else:
        sys.__excepthook__(kind, error, traceback)
