"""Tagged words grouped into noun phrases, verb groups and the small words between them."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from mimicap.pipeline.recasting import lexicon
from mimicap.pipeline.recasting.tokens import (
    ADJECTIVE_TAGS,
    DETERMINER_TAGS,
    END,
    FINITE_TAGS,
    NOUN_TAGS,
    VERB_TAGS,
    Token,
)

ChunkKind = Literal["noun", "verb", "preposition", "conjunction", "subordinator", "wh", "there", "adverb", "adjective"]
_IN_NOUN_PHRASE = NOUN_TAGS | ADJECTIVE_TAGS | {"CD", "POS", "FW"}
_BE = lexicon.BE | {"'s"}
_AUXILIARIES = _BE | lexicon.HAVE | lexicon.DO | lexicon.MODALS | {"to", "get", "gets", "got", "getting"}


class VerbForm(NamedTuple):
    """`tense` is "present", "past", a modal, "base", "to", or "none" for a participle. `copula` is a lone "be"."""

    tense: str = "present"
    perfect: bool = False
    progressive: bool = False
    passive: bool = False
    copula: bool = False

    @property
    def finite(self) -> bool:
        return self.tense not in ("base", "to", "none")


class Chunk(NamedTuple):
    kind: ChunkKind
    tokens: tuple[Token, ...]
    form: VerbForm = VerbForm()

    @property
    def words(self) -> str:
        return self.tokens[0].word if len(self.tokens) == 1 else " ".join(token.word for token in self.tokens)


def chunks_of(tokens: Sequence[Token]) -> list[Chunk]:
    padded = [*tokens, END, END]
    chunks: list[Chunk] = []
    at = 0
    while at < len(tokens):
        kind, end = _next_chunk(padded, at)
        group = tuple(padded[at:end])
        if kind == "verb":
            chunks.append(Chunk(kind, group, verb_form(group)))
        elif kind and not (kind == "adverb" and chunks and chunks[-1].kind in ("conjunction", "wh")):
            chunks.append(Chunk(kind, group))
        at = end
    return chunks


def verb_form(group: Sequence[Token]) -> VerbForm:
    verbs = [token for token in group if token.tag != "RB"]
    first = verbs[0]
    if any(verb.word == "to" for verb in verbs[1:]):
        return VerbForm("will")
    if first.word in lexicon.MODALS and (first.tag == "MD" or len(verbs) > 1):
        tense = {"'ll": "will", "wo": "will", "ca": "can", "'d": "would"}.get(first.word, first.word)
    elif first.word in ("was", "were", "did", "had"):
        tense = "past"
    elif first.word in ("have", "do") and len(verbs) > 1:
        tense = "present"
    else:
        tense = {"TO": "to", "VB": "base", "VBD": "past", "VBG": "none", "VBN": "none"}.get(first.tag, "present")
    perfect = any(verb.word in lexicon.HAVE for verb in verbs[:-1])
    progressive = any(verb.tag == "VBG" for verb in verbs)
    last = verbs[-1]
    after_be = len(verbs) > 1 and verbs[-2].word not in lexicon.HAVE | lexicon.DO | lexicon.MODALS
    passive = last.word != "been" and last.tag in ("VBN", "VBD") and (after_be or (tense == "none" and not perfect))
    return VerbForm(tense, perfect and tense != "none", progressive, passive, last.word in _BE and tense != "none")


def _next_chunk(tokens: Sequence[Token], at: int) -> tuple[ChunkKind | None, int]:
    word, tag, _ = tokens[at]
    after = tokens[at + 1]
    if word in ("there", "here") and (tag == "EX" or after.tag in FINITE_TAGS or tokens[at - 1].word in _BE):
        return "there", at + 1
    after_noun = at > 0 and tokens[at - 1].tag in NOUN_TAGS
    if word in lexicon.WH_WORDS or (word == "that" and (tag in ("WDT", "IN") or after_noun)):
        return "wh", at + 1
    if tag in VERB_TAGS or (tag == "TO" and after.tag == "VB"):
        modifies = tag == "VBN" and at == 0 and after.tag in NOUN_TAGS
        return ("noun", _end_of_noun(tokens, at)) if modifies else ("verb", _end_of_verb(tokens, at))
    if tag == "PRP":
        return "noun", at + 1
    if tag in DETERMINER_TAGS or tag in _IN_NOUN_PHRASE:
        end = _end_of_noun(tokens, at)
        return "adjective" if all(token.tag in ADJECTIVE_TAGS for token in tokens[at:end]) else "noun", end
    if tag == "CC":
        return "conjunction", at + 1
    if word in lexicon.SUBORDINATORS and _opens_clause(tokens, at):
        return "subordinator", at + 1
    if tag in ("IN", "TO"):
        if after.word in ("front", "top") and tokens[at + 2].word == "of":
            return "preposition", at + 3
        return "preposition", at + 1
    return "adverb" if tag == "RB" and word not in ("not", "n't") else None, at + 1


def _end_of_verb(tokens: Sequence[Token], at: int) -> int:
    end = at + 1
    while tokens[end - 1].word in _AUXILIARIES:
        ahead = end
        while tokens[ahead].tag == "RB":
            ahead += 1
        if tokens[ahead].tag not in VERB_TAGS - {"VBZ", "MD"}:
            return end + (tokens[end].word in ("not", "n't"))
        end = ahead + 1
        if tokens[ahead].word == "going" and tokens[end].word == "to" and tokens[end + 1].tag == "VB":
            end += 1
    return end


def _end_of_noun(tokens: Sequence[Token], at: int) -> int:
    end = at + 1
    while True:
        before, token, after = tokens[end - 1], tokens[end], tokens[min(end + 1, len(tokens) - 1)]
        if before.tag in NOUN_TAGS:
            joins = not before.pause and token.tag in _IN_NOUN_PHRASE
        else:
            modifies = token.tag in ("VBG", "VBN", "RB", "CC") and after.tag in _IN_NOUN_PHRASE
            modifies = modifies or (before.tag == "DT" and token.tag == "RB" and after.tag == "VBN")
            joins = token.tag in _IN_NOUN_PHRASE or modifies or (before.tag == "PDT" and token.tag == "DT")
        if not joins:
            return end
        end += 1


def _opens_clause(tokens: Sequence[Token], at: int) -> bool:
    """Whether a word such as "after" is followed by a clause, and not by a noun phrase alone."""
    if tokens[at].word not in ("as", "after", "before", "since", "until", "once") or tokens[at + 1].tag == "VBG":
        return True
    end = at + 2 if tokens[at + 1].tag == "PRP" else _end_of_noun(tokens, min(at + 1, len(tokens) - 2))
    return tokens[end].tag in FINITE_TAGS and not tokens[end - 1].pause
