"""Asks a language model for rewrites. Nothing that it says is trusted: each is checked like the grammar's own."""

import re
from collections.abc import Sequence

from mimicap.pipeline.core.limits import MAX_WORDS
from mimicap.pipeline.recasting.tokens import Token
from mimicap.pipeline.text.normalise import words

PROPOSALS = 3
_LIST_MARK = re.compile(r"^\s*(?:\d+[.)]|[-*\u2022])\s*")


def prompt_for(draft: str, facts: Sequence[str], exemplar: Sequence[Token]) -> str:
    known = "".join(f"Also true: {fact}\n" for fact in facts)
    return (
        "Rewrite the sentence in the grammatical form of the model: the same kind of clause, tense, voice and order "
        "of phrases. Use only the words of the sentence and of what is also true, and take no content from the model. "
        f"Keep the subject. Give {PROPOSALS} rewrites, one a line, and nothing else.\n\n"
        f"Sentence: {draft}\n{known}Model: {' '.join(token.word for token in exemplar)}\n"
    )


def proposals_in(reply: str) -> list[str]:
    lines = [_LIST_MARK.sub("", line) for line in reply.splitlines()]
    # Twice the number asked for leaves room for a preamble, which the checks refuse.
    return [line for line in lines if 0 < len(words(line)) <= MAX_WORDS][: 2 * PROPOSALS]
