"""Words that no caption may hold: anyone's race or ethnicity, and whatever else the user bans."""

import re
from collections.abc import Collection, Sequence

from mimicap.pipeline.recasting import lexicon
from mimicap.pipeline.recasting.inflection import (
    article,
    inflected_forms,
    parts_of_speech,
    singular,
    verb_lemma,
    verb_tags,
)
from mimicap.pipeline.text.normalise import words

__all__ = ["COLOUR_WORDS", "ETHNICITY_WORDS", "ORIGIN_WORDS", "PERSON_NOUNS", "inflected_forms", "is_clean", "without"]

# Words that name an ethnicity wherever they stand.
ETHNICITY_WORDS = lexicon.word_set(
    """caucasian caucasians hispanic hispanics latino latinos latina latinas oriental orientals african-american
    african-americans afro-american asian-american asians africans indians arabs mexicans europeans americans koreans
    jews blacks negro biracial multiracial mixed-race dark-skinned light-skinned fair-skinned brown-skinned
    white-skinned black-skinned aborigine aborigines gypsy gypsies"""
)
# Words that do so of a person, and not of food, an elephant or a flag.
ORIGIN_WORDS = lexicon.word_set(
    """asian african indian arab arabic arabian chinese japanese korean vietnamese thai filipino filipina indonesian
    malaysian pakistani bangladeshi nepali tamil punjabi bengali persian iranian iraqi afghan turkish syrian egyptian
    nigerian kenyan ethiopian somali jamaican haitian mexican brazilian cuban colombian latin spanish italian french
    german russian ukrainian polish greek dutch swedish irish scottish british english european american canadian
    australian jewish israeli palestinian aboriginal indigenous native tribal ethnic middle-eastern desi"""
)
COLOUR_WORDS = lexicon.word_set("black white brown yellow colored coloured")
PERSON_NOUNS = frozenset(form for noun in lexicon.PEOPLE for form in (noun, f"{noun}s")) | lexicon.word_set(
    """men women children ladies babies gentlemen families wives businessmen policemen actresses waitresses coaches
    skin complexion descent ethnicity"""
)

_REGIONS = lexicon.word_set("south north east west southeast middle eastern dark light fair skinned")
_DETERMINERS = lexicon.ARTICLES | lexicon.word_set("his her their its my our your this these some two three four five")
_JOINERS = lexicon.PREPOSITIONS | lexicon.word_set("and or who that which while as")
_STOPS = _JOINERS | lexicon.BE | lexicon.HAVE | _DETERMINERS
_PIECE = re.compile(r"\w+(?:['\u2019-]\w+)*|\S")


def is_clean(caption: Sequence[str], never: Collection[str]) -> bool:
    """Whether normalised words name no ethnicity and no banned word."""
    return not _ethnic(caption) and not _banned(caption, never)


def without(text: str, never: Collection[str] = ()) -> str | None:
    """`text` with no one's ethnicity and none of `never`. None if it cannot be said without them.

    A modifier is dropped, and so is a prepositional phrase. Another noun becomes "someone" or "something".
    """
    pieces = _PIECE.findall(text)
    edited = False
    while True:
        lower = [re.sub("['\u2019]s$", "", piece.lower()) for piece in pieces]
        ethnic, banned = _ethnic(lower), _banned(lower, never)
        if not ethnic and not banned:
            break
        changed = _without_ethnicity(pieces, lower, ethnic[0]) if ethnic else _without_word(pieces, lower, banned[0])
        if not changed or changed == pieces:
            return None
        pieces, edited = changed, True
    if not edited:
        return text
    for at, piece in enumerate(pieces[:-1]):
        if piece.lower() in ("a", "an"):
            pieces[at] = piece[0] + article(pieces[at + 1].lower())[1:]
    return re.sub(r" (?=[.,;:!?%)])|(?<=[($]) ", "", " ".join(pieces))


def _ethnic(caption: Sequence[str]) -> list[int]:
    found = []
    for at, word in enumerate(caption):
        if (
            word in ETHNICITY_WORDS
            or (word == "skinned" and caption[at - 1] in COLOUR_WORDS | _REGIONS)
            or (word in ("dark", "light", "fair", "pale", "darker") and "skin" in caption[at + 1 : at + 2])
        ):
            found.append(at)
        elif word in ORIGIN_WORDS or word in COLOUR_WORDS or (word == "eastern" and caption[at - 1] == "middle"):
            found += [at] if _describes_person(caption, at) else []
    return found


def _describes_person(caption: Sequence[str], at: int) -> bool:
    colour = caption[at] in COLOUR_WORDS
    end = at + 1
    while end < len(caption) and caption[end] not in PERSON_NOUNS and _stands_before_noun(caption[end], colour):
        end += 1
    after = caption[end] if end < len(caption) else ""
    if after in PERSON_NOUNS:
        following = caption[end + 1] if end + 1 < len(caption) else ""
        return singular(following) not in lexicon.ANIMALS and singular(after) != "fan"
    if after.isalpha() and after not in _STOPS and not verb_tags(after) & {"VBZ", "VBG"}:
        return False
    before = caption[at - 1] if at else ""
    if before in lexicon.BE | {"looks", "look"}:
        return at > 1 and caption[at - 2] in (PERSON_NOUNS - {"fan"}) | {"he", "she", "who"}
    # "An Asian is cooking", but not "a man in a white" or "speaking in Spanish".
    return not colour and before in ("a", "an") and (not after or after in _STOPS or after.endswith("ing"))


def _stands_before_noun(word: str, after_colour: bool) -> bool:
    if word in ORIGIN_WORDS | COLOUR_WORDS | {"and", "teenage", "middle-aged", "looking"}:
        return True
    if word in lexicon.PLAIN_ADJECTIVES:
        return True
    # "A Chinese news anchor" is a person, but the colour in "a white shirt man" is the shirt's.
    noun = (word.isalpha() and word not in _STOPS and not word.endswith(("ing", "s"))) or word == "news"
    return noun and not (after_colour and (singular(word) in lexicon.CLOTHES or word in ("hair", "haired")))


def _banned(caption: Sequence[str], never: Collection[str]) -> list[int]:
    found = []
    for entry in never:
        parts = words(entry)
        if not parts:
            continue
        endings = inflected_forms(parts[-1])
        for at, word in enumerate(caption):
            matches = word in endings or any(part in endings for part in word.split("-"))
            if matches and at >= len(parts) - 1 and list(caption[at - len(parts) + 1 : at]) == parts[:-1]:
                found.append(at)
    return sorted(found)


def _without_ethnicity(pieces: list[str], lower: Sequence[str], at: int) -> list[str] | None:
    start, end = at, at + 1
    while start and lower[start - 1] in _REGIONS | ORIGIN_WORDS | COLOUR_WORDS:
        start -= 1
    while end < len(lower) and lower[end] in ORIGIN_WORDS | COLOUR_WORDS | {"looking"}:
        end += 1
    after = lower[end] if end < len(lower) else ""
    if after in ("skin", "complexion", "descent", "ethnicity"):
        start -= bool(start) and lower[start - 1] in lexicon.ARTICLES
        described = start > 1 and lower[start - 1] in ("with", "of")
        return pieces[: start - 1] + pieces[end + 1 :] if described else None
    if start and lower[start - 1] in lexicon.BE | {"looks", "look"} and after not in PERSON_NOUNS:
        return None
    if after == "and" and end + 1 < len(lower) and lower[end + 1] in ORIGIN_WORDS | COLOUR_WORDS:
        return pieces[:start] + pieces[end + 1 :]
    plural = lower[at].endswith("s")
    if not plural and (after in PERSON_NOUNS or (after.isalpha() and after not in _STOPS and not _is_verb(after))):
        return pieces[:start] + pieces[end:]
    return [*pieces[:start], "people" if plural else "person", *pieces[end:]]


def _is_verb(word: str) -> bool:
    return word not in PERSON_NOUNS and (word in lexicon.BE or bool(verb_tags(word) & {"VBZ", "VBG", "VBD"}))


def _without_word(pieces: list[str], lower: Sequence[str], at: int) -> list[str] | None:
    word = lower[at]
    before = lower[at - 1] if at else ""
    after = lower[at + 1] if at + 1 < len(lower) else ""
    kinds = parts_of_speech(word)
    if kinds == {"ADV"} or (word.endswith("ly") and "ADV" in kinds):
        return pieces[:at] + pieces[at + 1 :]
    after_noun = before.isalpha() and before not in _STOPS and before not in lexicon.PLAIN_ADJECTIVES
    inflected = bool(verb_tags(word) & {"VBZ", "VBG", "VBD", "VBN"}) or before in PERSON_NOUNS
    if word in _STOPS or before in lexicon.BE or (inflected and after_noun and not _has_verb(lower[:at])):
        return None
    before_noun = after.isalpha() and after not in _STOPS and parts_of_speech(after) != {"ADV"}
    if before_noun and (not _is_verb(after) or word in lexicon.PLAIN_ADJECTIVES):
        return pieces[:at] + pieces[at + 1 :]
    if after == "and" and word in lexicon.PLAIN_ADJECTIVES and before not in lexicon.PREPOSITIONS:
        return pieces[:at] + pieces[at + 2 :]
    if inflected and before in ("and", "while") and _has_verb(lower[:at]) and word.endswith("ing"):
        return pieces[: at - 1]
    return _without_noun(pieces, lower, at)


def _has_verb(before: Sequence[str]) -> bool:
    return any(word in lexicon.BE or word.endswith("ing") for word in before)


def _without_noun(pieces: list[str], lower: Sequence[str], at: int) -> list[str] | None:
    start = at
    while start and lower[start - 1].isalpha() and lower[start - 1] not in _STOPS and not _is_verb(lower[start - 1]):
        start -= 1
    start -= bool(start) and lower[start - 1] in _DETERMINERS
    before = lower[start - 1] if start else ""
    rest = pieces[at + 1 :]
    verb = lower[start - 2] if start > 1 and _is_verb(lower[start - 2]) else ""
    governed = before == "of" or (verb and verb_lemma(verb) not in lexicon.COMPLETE_VERBS)
    if before in lexicon.PREPOSITIONS | {"and"} and not governed and (not rest or rest[0] != "of") and start > 1:
        return pieces[: start - 1] + rest
    plural = singular(lower[at]) != lower[at] or lower[at] == "people"
    person = lower[at] in PERSON_NOUNS
    if plural and lower[at] != "people" and (person or not start):
        return [*pieces[:start], "some", "people" if person else "things", *rest]
    if plural and not start:
        return ["they", *rest]
    possessive = "'s" if pieces[at].lower() != lower[at] else ""
    rest = rest[1:] if rest[:1] == ["of"] else [("someone" if person else "something") + possessive, *rest]
    return pieces[:start] + rest
