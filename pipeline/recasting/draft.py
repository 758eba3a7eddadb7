"""A draft and its facts, read once for all the exemplars that it is recast in."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

from mimicap.pipeline.recasting.banned import without
from mimicap.pipeline.recasting.checks import Checker
from mimicap.pipeline.recasting.content import Content
from mimicap.pipeline.recasting.facts import build_scene
from mimicap.pipeline.recasting.finish import is_question, spellings
from mimicap.pipeline.recasting.reader import read_clauses
from mimicap.pipeline.recasting.scene import Scene
from mimicap.pipeline.recasting.tokens import Token, pauses, tokens_of
from mimicap.pipeline.text.normalise import normalise, words
from mimicap.pipeline.text.trees import read_tree

# A full stop after an initial or a title ends no sentence.
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!\b[A-Z]\.)(?<!\b(?:Mr|Ms|Dr|St|Mt)\.)(?<!\bMrs\.)\s+|\n")
MAX_FACTS = 20


@dataclass
class Reading:
    scene: Scene
    content: Content
    checker: Checker


@dataclass
class Draft:
    """`reading` is None where the sentence is not understood. `commas` are the pairs of words with one between."""

    text: str
    facts: Sequence[str]
    tokens: list[Token]
    spellings: dict[str, str]
    commas: set[tuple[str, str]]
    reading: Reading | None


def sentences_of(draft: str, facts: Sequence[str], never: Collection[str]) -> list[str]:
    """The main sentence and then the facts, without banned words. A sentence that needs one is passed over."""
    given = [part for text in (draft, *facts) for part in _SENTENCE_END.split(text) if words(part)]
    cleaned = [without(sentence, never) for sentence in given[: MAX_FACTS + 1]]
    return [sentence for sentence in cleaned if sentence]


def read_draft(sentences: Sequence[str], trees: Mapping[str, str | None]) -> Draft:
    main, *facts = sentences
    parsed = [(text, read_tree(tree)) for text in sentences if (tree := trees[normalise(text)])]
    tagged = [tokens_of(tree, pauses(text)) for text, tree in parsed]
    names = [token.word for tokens in tagged for token in tokens if token.tag in ("NNP", "NNPS")]
    spelt = spellings(sentences, names)
    if not trees[normalise(main)]:
        return Draft(main, facts, [Token(word, "NN") for word in words(main)], spelt, set(), None)
    tagged = [[_as_name(token, spelt) for token in tokens] for tokens in tagged]
    tokens = tagged[0]
    commas = {(token.word, after.word) for token, after in pairwise(tokens) if token.pause}
    clauses = [
        [] if is_question(text) else read_clauses(tree, tokens)
        for (text, tree), tokens in zip(parsed, tagged, strict=True)
    ]
    if not clauses[0]:
        return Draft(main, facts, tokens, spelt, commas, None)
    scene = build_scene(clauses[0], [clause for fact in clauses[1:] for clause in fact])
    content = Content(scene, tokens, [token for fact in tagged[1:] for token in fact])
    return Draft(main, facts, tokens, spelt, commas, Reading(scene, content, Checker(scene, tagged)))


def _as_name(token: Token, spelt: Mapping[str, str]) -> Token:
    """The parser sees no capitals, so it cannot tell "Rose" from "rose"."""
    return token._replace(tag="NNP") if token.tag == "NN" and spelt.get(token.word, "")[:1].isupper() else token
