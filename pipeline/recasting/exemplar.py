"""An exemplar: the form to aim at, and the [bracketed] words to keep."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple

from mimicap.pipeline.core.errors import MimicapError
from mimicap.pipeline.recasting import lexicon
from mimicap.pipeline.recasting.chunks import VerbForm, chunks_of
from mimicap.pipeline.recasting.comparison import traits
from mimicap.pipeline.recasting.finish import is_question
from mimicap.pipeline.recasting.form import read_form
from mimicap.pipeline.recasting.inflection import article
from mimicap.pipeline.recasting.search import Flat, Target, flatten
from mimicap.pipeline.recasting.tokens import NOUN_TAGS, Token, pauses, tokens_of
from mimicap.pipeline.text.normalise import words
from mimicap.pipeline.text.trees import Tree, read_tree

_BRACKETED = re.compile(r"\[([^\[\]]*)\]")


class Kept(NamedTuple):
    """Bracketed text. It stands before the chunk that is `number` of its `kind`, or with `inside`, before its head."""

    text: str
    kind: str
    number: int = 0
    inside: bool = False


@dataclass
class Exemplar:
    text: str
    tree: str
    flat: Flat
    target: Target
    kept: list[Kept]


def plain_words(exemplar: str) -> list[str]:
    """The normalised words, with those in brackets. Raises MimicapError if the brackets do not pair."""
    if re.search(r"[\[\]]", _BRACKETED.sub("", exemplar)):
        raise MimicapError(
            f"The exemplar {shorten(exemplar)!r} has a square bracket without its partner, or one pair inside another. "
            "Put each run of words to keep in one pair, as in '[Aerial view of] old town at sunset'."
        )
    return words(exemplar)


def shorten(text: str) -> str:
    return text if len(text) <= 80 else f"{text[:77]}..."


def read_exemplar(text: str, bracketed_tree: str) -> Exemplar:
    tree = read_tree(bracketed_tree)
    tokens = tokens_of(tree, pauses(text))
    spans = []
    for match in _BRACKETED.finditer(text):
        start = len(words(text[: match.start()]))
        if size := len(words(match[1])):
            mark = re.match(r"[,:;]?", text[match.end() :])
            spans.append((range(start, start + size), match[1].strip() + (mark[0] if mark else "")))
    fixed = {at for span, _ in spans for at in span}
    free = [token for at, token in enumerate(tokens) if at not in fixed]
    pruned = _pruned(tree, fixed, count())
    if not pruned:
        raise MimicapError(
            f"The exemplar {shorten(text)!r} has no words outside brackets, so there is no form to follow. "
            "Leave some words outside them."
        )
    form = read_form(free, is_question(text) and 0 not in fixed)
    # A headline need not have a singular noun to show that it goes without articles.
    headline = text[:1].isupper() and text[-1].isalnum() and form.kind == "statement" and not form.lead
    plain_tense = all(slot.verb == VerbForm() for slot in form.slots)
    form.clipped = form.clipped or (headline and plain_tense and not form.articles and not form.determiner)
    kept = [_anchored(words, span.stop - sum(at < span.stop for at in fixed), free) for span, words in spans]
    return Exemplar(text, bracketed_tree, flatten(tree), Target(form, traits(form), flatten(pruned)), kept)


def with_kept(tokens: Sequence[Token], pieces: Sequence[str], kept: Sequence[Kept]) -> list[str]:
    """The candidate's `pieces`, one for each token, with the bracketed words where the exemplar has them."""
    if not kept:
        return list(pieces)
    starts = list(_chunk_starts(tokens))
    before: dict[int, list[str]] = {}
    for entry in kept:
        same = [(start, size) for kind, start, size in starts if kind == entry.kind]
        if entry.kind == "start":
            at = 0
        elif entry.number < len(same):
            start, size = same[entry.number]
            at = start + (_head_offset(tokens[start : start + size]) if entry.inside else 0)
        else:
            at = len(tokens)
        before.setdefault(at, []).extend(entry.text.split())
    joined: list[str] = []
    for at, piece in enumerate([*pieces, ""]):
        added = before.get(at, [])
        if added and joined and joined[-1] in ("a", "an"):
            joined[-1] = article(added[0].lower())
        joined += added
        # After a kept "the" or "this", the candidate's own article would be one too many.
        if not (added and added[-1].lower() in lexicon.ARTICLES | {"this"} and piece in lexicon.ARTICLES):
            joined += [piece] if piece else []
    return joined


def _anchored(text: str, free_before: int, free: Sequence[Token]) -> Kept:
    if not free_before:
        return Kept(text, "start")
    seen: dict[str, int] = {}
    for kind, start, size in _chunk_starts(free):
        if free_before < start + size:
            return Kept(text, kind, seen.get(kind, 0), inside=free_before > start)
        seen[kind] = seen.get(kind, 0) + 1
    return Kept(text, "end")


def _chunk_starts(tokens: Sequence[Token]) -> Iterator[tuple[str, int, int]]:
    at = 0
    for chunk in chunks_of(tokens):
        at = tokens.index(chunk.tokens[0], at)
        yield chunk.kind, at, len(chunk.tokens)
        at += len(chunk.tokens)


def _head_offset(chunk: Sequence[Token]) -> int:
    return next((at for at, token in enumerate(chunk) if token.tag in NOUN_TAGS), len(chunk) - 1)


def _pruned(tree: Tree, dropped: Collection[int], positions: Iterator[int]) -> Tree | None:
    if not tree.children:
        return None if next(positions) in dropped else tree
    children = [kept for child in tree.children if (kept := _pruned(child, dropped, positions))]
    return Tree(tree.label, tuple(children)) if children else None
