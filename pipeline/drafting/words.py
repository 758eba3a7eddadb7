"""As much grammar as a one-clause caption needs, read from its function words."""

import re

ARTICLES = frozenset({"a", "an", "the"})
COPULAS = frozenset({"is", "are"})
# A caption can end before any of these. `of` is not among them: "a piece" is no thing.
PHRASE_STARTS = frozenset(
    {
        *("about", "above", "across", "against", "along", "and", "around", "as", "at", "behind", "beside", "between"),
        *("by", "during", "for", "from", "in", "inside", "into", "near", "next", "on", "onto", "over", "that"),
        *("through", "to", "towards", "under", "using", "while", "with"),
    }
)
DETERMINERS = ARTICLES | {"another", "her", "his", "its", "some", "their"}
FUNCTION_WORDS = DETERMINERS | COPULAS | PHRASE_STARTS | {"of"}
# These are not the head of their phrase: "in front of a wall", "a piece of paper".
MEASURES = frozenset({"front", "top", "middle", "side", "group", "piece", "pair", "couple", "bunch", "game"})
COLOURS = frozenset(
    {"black", "blue", "brown", "gray", "green", "grey", "orange", "pink", "purple", "red", "silver", "white", "yellow"}
)
# A sentence that ends in one of these was cut short, as at the comma of "a large, round table".
UNFINISHED = FUNCTION_WORDS | (COLOURS - {"orange"}) | {"dark", "large", "long", "small", "what", "wooden"}


def content_words(sentence: str) -> set[str]:
    return set(sentence.lower().split()) - FUNCTION_WORDS


def is_progressive(sentence: str) -> bool:
    return bool(re.search(r" (is|are) \w+ing\b", sentence))


def shortenings(sentence: str) -> list[str]:
    """The sentence, unless it was cut off, and each beginning of it that ends between phrases after the verb.

    The verb keeps the phrase after it, since "a man is putting" says too little.
    """
    words = sentence.split()
    verb = next((index + 1 for index, word in enumerate(words) if word in COPULAS), len(words))
    ends = [index for index in range(verb + 2, len(words)) if words[index] in PHRASE_STARTS]
    whole = [words[:end] for end in [len(words), *ends] if end]
    return [" ".join(kept) for kept in whole if _can_end(kept)]


def nouns(sentence: str) -> list[str]:
    """The last word of the subject, and of each later phrase that has a determiner."""
    words = sentence.lower().split()
    found: list[str] = []
    phrase: list[str] | None = []
    for word in [*words, "is"]:
        participle = word.endswith("ing") and bool(phrase) and not found
        if word in FUNCTION_WORDS or participle:
            if phrase and not (word == "of" and phrase[-1] in MEASURES):
                found.append(phrase[-1])
            phrase = [] if word in DETERMINERS or word == "of" else None
        elif phrase is not None:
            phrase.append(word)
    return list(dict.fromkeys(found))


def _can_end(words: list[str]) -> bool:
    dangling_verb = words[-1].endswith("ing") and words[-2:-1] in (["and"], ["while"])
    open_quote = "".join(words).count('"') % 2 == 1
    return not (words[-1].lower() in UNFINISHED or words[-1].endswith("?") or dangling_verb or open_quote)
