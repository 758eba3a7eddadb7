"""The one exception that users are meant to see."""


class MimicapError(Exception):
    """Something the user can put right. The message names the file, the cause and the fix.

    Commands and workflow jobs print it without a traceback.
    """
