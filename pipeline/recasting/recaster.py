"""Rewrites drafts in their exemplars' forms: propose, check, choose."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from mimicap.pipeline.core.errors import MimicapError
from mimicap.pipeline.core.limits import MAX_WORDS
from mimicap.pipeline.recasting.banned import is_clean
from mimicap.pipeline.recasting.comparison import Traits, difference, mismatch, traits
from mimicap.pipeline.recasting.draft import Draft, read_draft, sentences_of
from mimicap.pipeline.recasting.exemplar import Exemplar, plain_words, read_exemplar, shorten, with_kept
from mimicap.pipeline.recasting.finish import finish, is_question
from mimicap.pipeline.recasting.form import read_form
from mimicap.pipeline.recasting.proposals import prompt_for, proposals_in
from mimicap.pipeline.recasting.search import MARGIN, Search, distance, flatten
from mimicap.pipeline.recasting.settings import RecastSettings
from mimicap.pipeline.recasting.tokens import Token, pauses, tokens_of
from mimicap.pipeline.text.normalise import normalise, words
from mimicap.pipeline.text.parser.base import Parser
from mimicap.pipeline.text.trees import read_tree

# How many of the grammar's candidates are parsed for the final choice. Parsing is most of the time taken.
FINALISTS = 5
# Stands in for a draft that cannot be said without a banned word.
_NOTHING_TO_SAY = "Something is happening"
_NO_TREE = "(ROOT)"


class Request(NamedTuple):
    """`facts` are simple sentences about the draft's nouns. So are any sentences of `draft` after its first."""

    draft: str
    exemplar: str
    facts: Sequence[str] = ()


@dataclass(frozen=True)
class Recast:
    """`caption` is normalised, and `sentence` finished. `suitability`, up to 1, is how well form and draft fit."""

    caption: str
    sentence: str
    tree: str | None
    exemplar_tree: str
    ted: int
    form: Literal["same", "partly", "plain"]
    note: str | None
    suitability: float


class _Finalist(NamedTuple):
    """`text` has its commas and names. `cost` is all that counts against it but its tree's distance."""

    text: str
    traits: Traits
    cost: float


class Recaster:
    """`propose` is a language model, prompt in and text out. Its sentences pass the same checks as the grammar's."""

    def __init__(
        self,
        parser: Parser,
        settings: RecastSettings | None = None,
        propose: Callable[[str], str] | None = None,
    ) -> None:
        self.parser, self.settings, self.propose = parser, settings or RecastSettings(), propose

    def recast(self, requests: Sequence[Request]) -> list[Recast]:
        """A result for each request, in order. Each distinct sentence is parsed once, so give many at a time."""
        exemplars = self._read_exemplars({request.exemplar for request in requests})
        drafts = self._read_drafts({(request.draft, tuple(request.facts)) for request in requests})
        pairs = [(drafts[request.draft, tuple(request.facts)], exemplars[request.exemplar]) for request in requests]
        proposed = [self._ask(*pair) for pair in pairs]
        trees = self._parse(text for texts in proposed for text in texts)
        finalists = [
            [*self._by_grammar(*pair), *self._checked(*pair, texts, trees), self._as_drafted(*pair)]
            for pair, texts in zip(pairs, proposed, strict=True)
        ]
        trees = self._parse(finalist.text for group in finalists for finalist in group)
        return [self._choose(*pair, group, trees) for pair, group in zip(pairs, finalists, strict=True)]

    def _parse(self, sentences: Iterable[str]) -> dict[str, str | None]:
        texts = sorted(set(map(normalise, sentences)))
        return {parse.text: parse.tree for parse in self.parser.parse(texts)} if texts else {}

    def _read_exemplars(self, texts: set[str]) -> dict[str, Exemplar]:
        normalised = {text: " ".join(plain_words(text)) for text in sorted(texts)}
        found = {}
        for text, parse in zip(normalised, self.parser.parse(list(normalised.values())), strict=True):
            if not parse.tree:
                raise MimicapError(f"The exemplar {shorten(text)!r} has no tree: {parse.reason}. Give a sentence.")
            found[text] = read_exemplar(text, parse.tree)
        return found

    def _read_drafts(self, keys: set[tuple[str, tuple[str, ...]]]) -> dict[tuple[str, tuple[str, ...]], Draft]:
        for draft, facts in keys:
            if (count := max(len(words(text)) for text in (draft, *facts))) > MAX_WORDS:
                raise MimicapError(
                    f"The draft {shorten(draft)!r} has {count} words, and the limit is {MAX_WORDS}. Shorten it."
                )
            if not words(draft):
                raise MimicapError(f"The draft {shorten(draft)!r} has no words. Give a sentence to recast.")
        sentences = {key: sentences_of(*key, self.settings.never) or [_NOTHING_TO_SAY] for key in keys}
        trees = self._parse(sentence for group in sentences.values() for sentence in group)
        return {key: read_draft(group, trees) for key, group in sentences.items()}

    def _ask(self, draft: Draft, exemplar: Exemplar) -> list[str]:
        if not self.propose or not draft.reading:
            return []
        return proposals_in(self.propose(prompt_for(draft.text, draft.facts, exemplar.target.flat.tokens)))

    def _by_grammar(self, draft: Draft, exemplar: Exemplar) -> list[_Finalist]:
        if not draft.reading:
            return []
        search = Search(draft.reading.scene, draft.reading.content, exemplar.target, self.settings.content_weight)
        finalists: list[_Finalist] = []
        limit = float("inf")
        for candidate in search.run():
            if len(finalists) == FINALISTS or candidate.total > limit:
                break
            if self._passes(draft, candidate.tokens):
                limit = min(limit, candidate.total + MARGIN)
                finalists.append(_Finalist(_text(candidate.tokens, draft, exemplar), candidate.traits, candidate.cost))
        return finalists

    def _checked(
        self, draft: Draft, exemplar: Exemplar, proposals: Sequence[str], trees: dict[str, str | None]
    ) -> list[_Finalist]:
        finalists = []
        for text in proposals:
            tree = trees[normalise(text)]
            tokens = tokens_of(read_tree(tree), pauses(text)) if tree else []
            if tokens and draft.reading and self._passes(draft, tokens):
                found = traits(read_form(tokens, is_question(text)))
                cost = self.settings.content_weight * draft.reading.content.cost(token.word for token in tokens)
                cost += mismatch(exemplar.target.traits, found)
                finalists.append(_Finalist(_text(tokens, draft, exemplar), found, cost))
        return finalists

    def _passes(self, draft: Draft, tokens: Sequence[Token]) -> bool:
        clean = is_clean([token.word for token in tokens], self.settings.never)
        return clean and draft.reading is not None and not draft.reading.checker.fault(tokens)

    def _as_drafted(self, draft: Draft, exemplar: Exemplar) -> _Finalist:
        found = traits(read_form(draft.tokens, is_question(draft.text)))
        cost = mismatch(exemplar.target.traits, found)
        # Bracketed words were written to fit the exemplar's form, and seldom fit another.
        return _Finalist(_text(draft.tokens, draft, exemplar), found, cost * (1 + bool(exemplar.kept)))

    def _choose(
        self, draft: Draft, exemplar: Exemplar, finalists: Sequence[_Finalist], trees: dict[str, str | None]
    ) -> Recast:
        parsed = [trees[normalise(finalist.text)] for finalist in finalists]
        teds = [distance(flatten(read_tree(tree or _NO_TREE)), exemplar.flat) for tree in parsed]
        best, tree, ted = min(zip(finalists, parsed, teds, strict=True), key=lambda entry: entry[0].cost + entry[2])
        caption = normalise(best.text)
        form: Literal["same", "partly", "plain"] = "same"
        if differs := difference(exemplar.target.traits, best.traits):
            form = "plain" if caption == normalise(finalists[-1].text) else "partly"
        note = _note(form, differs, draft, caption)
        size = len(exemplar.flat.labels)
        sentence = finish(best.text, exemplar.text if form != "plain" else _as_statement(exemplar.text, draft.text))
        return Recast(caption, sentence, tree, exemplar.tree, ted, form, note, size / (size + best.cost + ted))


def _note(form: str, differs: str | None, draft: Draft, caption: str) -> str | None:
    """How far the form was followed, and what of the draft was left out."""
    notes = []
    if form == "plain":
        reason = "no rewording fitted it" if draft.reading else "the draft's grammar was not understood"
        notes.append(f"The form was not followed: {reason}.")
    elif form == "partly":
        notes.append(f"The form was only partly followed: the caption {differs}.")
    if draft.reading and (dropped := draft.reading.content.left_out(caption.split())):
        notes.append(f"Left out: {', '.join(draft.spellings.get(word, word) for word in dropped)}.")
    return " ".join(notes) or None


def _as_statement(exemplar: str, draft: str) -> str:
    """The exemplar's capitals, with a question mark only if the draft has one."""
    stem = exemplar.rstrip(".?! ")
    return f"{stem}?" if is_question(draft) else f"{stem}." if is_question(exemplar) else exemplar


def _text(tokens: Sequence[Token], draft: Draft, exemplar: Exemplar) -> str:
    pieces = []
    for token, after in zip(tokens, [*tokens[1:], None], strict=True):
        paused = after is not None and (token.pause or (token.word, after.word) in draft.commas)
        pieces.append(draft.spellings.get(token.word, token.word) + "," * paused)
    return " ".join(with_kept(tokens, pieces, exemplar.kept))
