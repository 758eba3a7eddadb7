"""A word's lemmas, with no need of its tag."""

from functools import cache


@cache
def lemmas(word: str) -> frozenset[str]:
    """The word itself, and each word that it may be a form of: `leaves` gives `leaf` and `leave` too."""
    from lemminflect import getAllLemmas  # its tables take half a second to load

    return frozenset({word}).union(*getAllLemmas(word).values())
