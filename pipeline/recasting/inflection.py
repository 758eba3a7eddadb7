"""Word forms, from lemminflect."""

import re
from functools import cache

import lemminflect

from mimicap.pipeline.recasting.lexicon import BE

# Where lemminflect's first spelling belongs to another sense, or is missing.
_VERB_FORMS = {("lie", "VBN"): "lain", ("ski", "VBG"): "skiing", ("sing", "VBG"): "singing"}
_VERB_LEMMAS = {"singing": "sing", "swinging": "swing", "'s": "be", "'ve": "have", "skiing": "ski", "skis": "ski"}
_VOWEL_SOUND = re.compile(
    r"(?!uni(?![mnd])|unid[i]|u[bcfklrstv][aeiou]|ukr|eu|ew|one\b|once)[aeiou]"
    r"|hour|honest|hono|heir|8|1[18](?!\d)|[fhlmnrsx](?:-|$)|(?:suv|mri|fbi|nba|nfl|lcd|hd|mma|rv|mp\d|xbox)\b"
)


@cache
def verb_lemma(word: str, tag: str = "") -> str:
    if word in BE:
        return "be"
    if word in _VERB_LEMMAS:
        return _VERB_LEMMAS[word]
    lemmas = lemminflect.getLemma(word, "VERB") or (word,)
    # "lay" and "saw" are each a base form and another verb's past.
    fitting = [lemma for lemma in lemmas if tag and word in lemminflect.getInflection(lemma, tag)]
    return (fitting or lemmas)[0] or word


@cache
def singular(noun: str) -> str:
    return (lemminflect.getAllLemmas(noun, "NOUN").get("NOUN") or (noun,))[0]


@cache
def inflect(verb: str, tag: str) -> str:
    return _VERB_FORMS.get((verb, tag)) or (lemminflect.getInflection(verb, tag) or (verb,))[0]


@cache
def verb_tags(word: str) -> frozenset[str]:
    """The tags that the dictionary allows `word` as a verb."""
    lemmas = lemminflect.getAllLemmas(word, "VERB").get("VERB", ())
    tags = ("VB", "VBP", "VBZ", "VBD", "VBN", "VBG")
    return frozenset(tag for lemma in lemmas for tag in tags if word in lemminflect.getInflection(lemma, tag))


@cache
def parts_of_speech(word: str) -> frozenset[str]:
    """Of NOUN, VERB, ADJ and ADV, those under which the dictionary lists `word`."""
    return frozenset(lemminflect.getAllLemmas(word))


@cache
def inflected_forms(word: str) -> frozenset[str]:
    """`word` in every inflection: "knives" gives knife, knives, knifed and so on."""
    lemmas = {lemma for found in lemminflect.getAllLemmas(word).values() for lemma in found}
    tables = [lemminflect.getAllInflections(lemma) for lemma in lemmas]
    if not lemmas:
        lemmas = {word, *lemminflect.getLemma(word, "NOUN")}
        tables = [lemminflect.getAllInflectionsOOV(lemma, kind) for lemma in lemmas for kind in ("NOUN", "VERB")]
    forms = {word, *lemmas, *(form for table in tables for spellings in table.values() for form in spellings)}
    if forms & {"person", "people"}:
        forms |= {"person", "persons", "people"}
    return frozenset(forms - {""})


@cache
def article(next_word: str) -> str:
    """The indefinite article, by the sound that `next_word` begins with."""
    return "an" if _VOWEL_SOUND.match(next_word) else "a"
