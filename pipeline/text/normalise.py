"""The one normaliser: every caption, exemplar and prediction passes through it before it is counted or parsed."""

import re
import unicodedata

_CLITIC = r"'(?:s|re|ve|ll|d|m)"
_RUN = r"[^\W_]+"
# A clitic that stands alone, or letters and digits joined by hyphens, apostrophes or a number's separators.
_TOKEN = re.compile(rf"{_CLITIC}(?![^\W_]|[-'][^\W_])|{_RUN}(?:(?:[-']|(?<=\d)[.,:](?=\d)){_RUN})*")
_ENDS_IN_CLITIC = re.compile(rf"(.*[^\W_])(n't|{_CLITIC})")
_APOSTROPHES = str.maketrans("\u2018\u2019\u02bc`", "''''")


def words(sentence: str) -> list[str]:
    """Lower-case words in Penn Treebank style (`do n't`, `dog 's`), with no punctuation, symbols or emoji."""
    if not sentence.isascii():
        sentence = unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", sentence).lower())
    tokens = _TOKEN.findall(sentence := sentence.lower().translate(_APOSTROPHES))
    return [part for token in tokens for part in _split_clitics(token)] if "'" in sentence else tokens


def normalise(sentence: str) -> str:
    """The words, joined by single spaces. Normalising twice changes nothing."""
    return " ".join(words(sentence))


def _split_clitics(token: str) -> list[str]:
    clitics: list[str] = []
    while match := _ENDS_IN_CLITIC.fullmatch(token):
        token = match[1]
        clitics.insert(0, match[2])
    return [token, *clitics]
