"""A sentence as tagged words, with the tagger's commonest slips put right."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from mimicap.pipeline.recasting import lexicon
from mimicap.pipeline.recasting.inflection import parts_of_speech, singular, verb_lemma, verb_tags
from mimicap.pipeline.text.normalise import words
from mimicap.pipeline.text.trees import Tree

NOUN_TAGS = frozenset({"NN", "NNS", "NNP", "NNPS"})
FINITE_TAGS = frozenset({"VBZ", "VBP", "VBD", "MD"})
VERB_TAGS = FINITE_TAGS | {"VB", "VBG", "VBN"}
DETERMINER_TAGS = frozenset({"DT", "PRP$", "PDT"})
ADJECTIVE_TAGS = frozenset({"JJ", "JJR", "JJS"})


class Token(NamedTuple):
    """`pause` is whether a comma, colon or dash follows the word."""

    word: str
    tag: str
    pause: bool = False


END = Token("", "")


def pauses(sentence: str) -> set[int]:
    """The positions, among the normalised words, of those that a comma, colon or dash follows."""
    found, count = set(), 0
    for piece in sentence.split():
        count += len(words(piece))
        if piece.rstrip("\"')]").endswith((",", ":", ";", "-", "\u2013", "\u2014")):
            found.add(count - 1)
    return found


def tokens_of(tree: Tree, paused: Collection[int] = ()) -> list[Token]:
    tokens = [Token(leaf.word or "", leaf.label, at in paused) for at, leaf in enumerate(tree.leaves())]
    for at, token in enumerate(tokens):
        before = tokens[at - 1] if at else END
        after = tokens[at + 1] if at + 1 < len(tokens) else END
        tag = _local_tag(before, token, after)
        # "is flying a kite and laughing": the second verb is like the first.
        parallel = before.word == "and" and any(earlier.tag == "VBG" for earlier in tokens[:at])
        if parallel and tag == "NN" and after.tag not in NOUN_TAGS and _is_participle(token.word):
            tag = "VBG"
        parallel = before.word == "and" and any(earlier.tag == "VBZ" for earlier in tokens[:at])
        if parallel and tag == "NNS" and token.word.removesuffix("s") in lexicon.COMPLETE_VERBS:
            tag = "VBZ"
        graded = at > 1 and before.tag == "RB" and tokens[at - 2].word in lexicon.ARTICLES
        if graded and tag in ("VBD", "VBN"):
            tag = "JJ"
        tokens[at] = token._replace(tag=tag)
    if _opens_with_modifier(tokens):
        tokens[0] = tokens[0]._replace(tag="JJ")
    if not any(token.tag in VERB_TAGS for token in tokens):
        _find_verb(tokens)
    return tokens


def is_person(noun: str) -> bool:
    one = singular(noun)
    by_ending = one.endswith(("man", "person", "ician", "arian")) or (one.endswith("ist") and len(one) > 6)
    return noun in lexicon.PEOPLE or one in lexicon.PEOPLE or (by_ending and one not in ("ottoman", "playlist"))


def is_animate(noun: str) -> bool:
    return is_person(noun) or singular(noun) in lexicon.ANIMALS


def _opens_with_modifier(tokens: Sequence[Token]) -> bool:
    """As in "smiling woman" and "fishing boats", but not in "making pasta" or "holding flowers, she bows"."""
    if len(tokens) < 2 or tokens[0].tag != "VBG" or tokens[1].tag not in NOUN_TAGS | ADJECTIVE_TAGS:
        return False
    acts = verb_lemma(tokens[0].word) in lexicon.HANDLING_VERBS | lexicon.PLACING_VERBS | lexicon.SEEING_VERBS
    return not acts and not any(token.pause for token in tokens[:4])


def _is_participle(word: str) -> bool:
    return "VBG" in verb_tags(word) and word not in lexicon.ING_NOUNS


def _local_tag(before: Token, token: Token, after: Token) -> str:
    word, tag = token.word, token.tag
    if word in lexicon.ARTICLES and after.word:
        return "DT"
    if word in lexicon.PLURALS:
        return "NNS"
    if word in ("is", "has", "does"):
        return "VBZ"
    if word == "are":
        return "VBP"
    if word == "while" and before.word != "a":
        return "IN"
    if word in ("in", "on", "at", "with") and after.tag in DETERMINER_TAGS:
        return "IN"
    if word in ("close-up", "closeup", "time-lapse") or ((word, after.word) == ("up", "of") and before.word == "close"):
        return "NN"
    if (word, after.word) == ("close", "up") and before.tag in ("", "DT", "JJ"):
        return "JJ"
    if word == "'s" and before.word in ("let", "here", "there", "it", "that", "he", "she", "what", "who"):
        return "PRP" if before.word == "let" else "VBZ"
    possible = verb_tags(word)
    if tag in VERB_TAGS - {"MD"} and possible and tag not in possible and word not in lexicon.BE:
        tag = next(known for known in ("VBZ", "VBG", "VBP", "VBN", "VBD", "VB") if known in possible)
    opens_object = after.tag in DETERMINER_TAGS or after.word in ("it", "them")
    if tag in NOUN_TAGS | ADJECTIVE_TAGS and _is_participle(word):
        after_doer = before.tag in NOUN_TAGS and is_animate(before.word)
        if before.word in lexicon.BE or after_doer or (opens_object and before.tag in NOUN_TAGS | {"CC"}):
            return "VBG"
    if tag == "NNS" and "VBZ" in possible and not token.pause:
        after_doer = before.tag == "NN" and is_animate(before.word) and not is_animate(word) and before.word != "baby"
        if (after_doer and after.tag not in VERB_TAGS) or (before.tag == "CC" and opens_object):
            return "VBZ"
    if tag == "VBD" and "VBN" in possible and (after.word == "by" or before.word in lexicon.BE | lexicon.HAVE):
        return "VBN"
    if tag in FINITE_TAGS | {"VB"} and before.word in lexicon.ARTICLES:
        return "NNS" if tag == "VBZ" else "JJ" if tag == "VBD" else "NN"
    if tag == "VBG" and before.word in lexicon.ARTICLES and after.tag not in NOUN_TAGS | ADJECTIVE_TAGS:
        return "NN"
    if tag in VERB_TAGS - {"MD"} and not possible and "NOUN" in parts_of_speech(word) and not word.endswith("ing"):
        return "NN" if singular(word) == word else "NNS"
    return tag


def _find_verb(tokens: list[Token]) -> None:
    """Taggers take the verb of a headline for a noun. It is the word that could not be part of the noun before it."""
    for at in range(1, len(tokens)):
        before, token = tokens[at - 1], tokens[at]
        if before.tag not in NOUN_TAGS or token.tag not in NOUN_TAGS | ADJECTIVE_TAGS or before.pause:
            continue
        after = tokens[at + 1].word if at + 1 < len(tokens) else ""
        if _is_participle(token.word) and after not in ("room", "board", "pool", "machine", "pan", "lot", "table"):
            tokens[at] = token._replace(tag="VBG")
            return
        possible = verb_tags(token.word)
        if before.tag == "NNS" and "VBP" in possible and at + 1 < len(tokens):
            tokens[at] = token._replace(tag="VBP")
            return
        if before.tag != "NNS" and "VBZ" in possible and _ends_compound(tokens, at):
            tokens[at] = token._replace(tag="VBZ")
            return


def _ends_compound(tokens: Sequence[Token], at: int) -> bool:
    """Whether a plural at `at` would clash with "a" before it, or run into another noun phrase."""
    start = at - 1
    while start and tokens[start].tag in NOUN_TAGS | ADJECTIVE_TAGS:
        start -= 1
    after = tokens[at + 1] if at + 1 < len(tokens) and not tokens[at].pause else END
    return tokens[start].word in ("a", "an") or after.tag in DETERMINER_TAGS | ADJECTIVE_TAGS | {"NN", "RP"}
