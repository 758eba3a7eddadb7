"""Turns bare words into a finished sentence, with an exemplar's capitals and punctuation."""

import re
from collections.abc import Sequence

from mimicap.pipeline.recasting import lexicon
from mimicap.pipeline.recasting.inflection import parts_of_speech
from mimicap.pipeline.text.normalise import words

_CLITIC = re.compile(r" (?=(?:n't|'(?:s|re|ve|ll|d|m))\b)")
_ENDING = re.compile(r"([.?!\u2026]*)[\s\"'\u201d\u2019)\]]*$")
_MINOR_WORDS = lexicon.ARTICLES | lexicon.word_set("and or but as at by for in of on to with from into")
_OPENERS = lexicon.PREPOSITIONS | lexicon.SUBORDINATORS
_SUBJECT_STARTS = lexicon.ARTICLES | lexicon.word_set("he she they we it someone people there two three some")
_POINTERS = lexicon.WH_WORDS | lexicon.word_set(
    "this that these those here his her their its our your many several each every both all four five six seven eight"
)


def finish(caption: str, exemplar: str | None) -> str:
    """With no exemplar, the sentence gets a capital and a full stop. Capitals and commas that it has are kept."""
    pieces = ["I" if piece == "i" else piece for piece in caption.split()]
    if not pieces:
        return ""
    model = "A sentence." if exemplar is None else exemplar.replace("[", "").replace("]", "").strip()
    if not any(piece.endswith((",", ":")) for piece in pieces):
        _add_comma(pieces, model)
    pieces = _CLITIC.sub("", " ".join(pieces)).rstrip(",:").split()
    if model.isupper() and len(model.split()) > 1:
        pieces = [piece.upper() for piece in pieces]
    elif is_title_case(model):
        inner = range(1, len(pieces) - 1)
        pieces = [p if at in inner and p in _MINOR_WORDS else _capitalised(p) for at, p in enumerate(pieces)]
    elif not next((letter for letter in model if letter.isalnum()), "A").islower():
        pieces[0] = _capitalised(pieces[0])
    return " ".join(pieces) + _ending(model, pieces[0].lower().rstrip(","))


def is_title_case(sentence: str) -> bool:
    major = [word for word in sentence.split() if word[0].isalpha() and word.lower() not in _MINOR_WORDS | _OPENERS]
    return len(major) > 1 and all(word[0].isupper() for word in major)


def is_question(sentence: str) -> bool:
    match = _ENDING.search(sentence[-20:])
    return bool(match and "?" in match[1])


def spellings(sentences: Sequence[str], names: Sequence[str] = ()) -> dict[str, str]:
    """How the sentences write their names and symbols, as "Paris" and "$5", by normalised word.

    A capital on a first word counts only if the word is among `names`, or is in no dictionary.
    """
    found = {}
    for sentence in sentences:
        shouts = sentence.isupper() or is_title_case(sentence)
        for at, piece in enumerate(sentence.split()):
            piece = re.sub("['\u2019]s$", "", piece.strip(".,;:!?\"'()[]\u201c\u201d\u2018\u2019"))
            if len(parts := words(piece)) != 1 or piece == parts[0] or not piece.isprintable():
                continue
            word = parts[0]
            if word in _MINOR_WORDS:
                continue
            common = parts_of_speech(word) or word in _OPENERS | _SUBJECT_STARTS | lexicon.PRONOUNS | _POINTERS
            is_name = word in names and not (word in lexicon.PEOPLE or shouts)
            if piece.lower() != word or (not shouts and at) or is_name or (not common and not shouts and len(word) > 2):
                found[word] = piece
    return found


def _capitalised(word: str) -> str:
    return word[0].upper() + word[1:] if word[1:] == word[1:].lower() else word


def _ending(model: str, first_word: str) -> str:
    match = _ENDING.search(model[-20:])
    marks = match[1][-3:] if match else ""
    asks = first_word in lexicon.WH_WORDS | lexicon.BE | lexicon.DO | lexicon.HAVE | lexicon.MODALS
    return "." if "?" in marks and not asks else marks


def _add_comma(pieces: list[str], model: str) -> None:
    """After an opening phrase, where the exemplar has a comma and the caption opens as it does."""
    opening, comma, rest = model.partition(", ")
    first = pieces[0].lower()
    if not comma or not words(opening) or not words(rest):
        return
    if len(words(opening)) == 1 and (first.endswith("ly") or first in ("here", "now", "then", "today")):
        pieces[0] += ","
    elif first in _OPENERS or first.endswith(("ing", "ed")):
        for at in range(2, len(pieces) - 1):
            before = pieces[at - 1].lower()
            if pieces[at].lower() in _SUBJECT_STARTS and before not in _OPENERS | _MINOR_WORDS:
                pieces[at - 1] += ","
                return
