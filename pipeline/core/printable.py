"""Users' text, made safe to print on one line."""

import logging
import re

# Control characters, line and paragraph separators, bidi embeddings, overrides and isolates, and the surrogates that
# stand for a file name's undecodable bytes. Joiners and direction marks stay: emoji, Persian and Hebrew need them.
UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    r"""`text` with whatever would steer a terminal shown as an escape, such as `\x1b`, `\n` or `\u202e`."""
    return UNPRINTABLE.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def printable_lines(text: str) -> str:
    """Like `printable`, for text whose line breaks are meant."""
    return "\n".join(map(printable, text.split("\n")))


class PrintableFormatter(logging.Formatter):
    """Lays a record out as `layout` does, and shows its control characters as escapes."""

    def __init__(self, layout: logging.Formatter | None = None) -> None:
        super().__init__()
        self.layout = layout or logging.Formatter()

    def format(self, record: logging.LogRecord) -> str:
        return printable_lines(self.layout.format(record))
