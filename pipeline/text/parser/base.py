"""What every parser gives, and the limits that they share."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

from mimicap.pipeline.core.limits import MAX_TREE_DEPTH, MAX_WORDS
from mimicap.pipeline.core.progress import progress

CHUNK = 2000
FAILED, TOO_DEEP = "the parser failed on it", f"its tree is more than {MAX_TREE_DEPTH} levels deep"


class Parse(NamedTuple):
    """`tree` is bracketed, and its leaves are the words of `text`. Where there is none, `reason` says why."""

    text: str
    tree: str | None
    reason: str | None = None

    @property
    def is_parsers_fault(self) -> bool:
        """And not the sentence's, for passing one of the limits."""
        return bool(self.reason and self.reason.startswith(FAILED) and TOO_DEEP not in self.reason)


class Parser(ABC):
    """Constituency trees for normalised sentences. `name` is what signatures call it. It never goes online."""

    name: str

    def parse(self, texts: Sequence[str]) -> list[Parse]:
        """A result for each normalised sentence, in order. A repeated sentence is parsed once."""
        found = {text: Parse(text, None, reason) for text in texts if (reason := _refusal(text))}
        # Sorted, so that batches hold sentences of one length and do not depend on the order given.
        todo = sorted(set(texts) - found.keys(), key=lambda text: (text.count(" "), text))
        starts = range(0, len(todo), CHUNK)
        for at in progress(starts, f"batches of {CHUNK:,} sentences parsed", len(starts)):
            found |= {parse.text: parse for parse in self._parse_chunk(todo[at : at + CHUNK])}
        return [found[text] for text in texts]

    @abstractmethod
    def _parse_chunk(self, texts: Sequence[str]) -> list[Parse]:
        """A result for each of these distinct sentences, which are within the limits, in any order."""


def _refusal(text: str) -> str | None:
    if not text.strip():
        return "it has no words"
    if (count := text.count(" ") + 1) > MAX_WORDS:
        return f"it has {count} words, and the limit is {MAX_WORDS}"
    return None
