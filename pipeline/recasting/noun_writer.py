"""Writes noun phrases and prepositional phrases as trees."""

from collections.abc import Sequence
from functools import cache

from mimicap.pipeline.recasting import lexicon
from mimicap.pipeline.recasting.choices import Choices
from mimicap.pipeline.recasting.form import Form
from mimicap.pipeline.recasting.inflection import article
from mimicap.pipeline.recasting.scene import Entity, Phrase, Scene
from mimicap.pipeline.recasting.tokens import Token
from mimicap.pipeline.text.trees import Tree

_PADDING = 7.0
_AS_SUBJECT = {"him": "he", "her": "she", "them": "they", "us": "we", "me": "i"}
_AS_OBJECT = {subject: other for other, subject in _AS_SUBJECT.items()}


@cache
def leaf(tag: str, word: str) -> Tree:
    return Tree(tag, word=word)


def node(label: str, *children: Tree) -> Tree:
    return Tree(label, children)


def stock_phrase(preposition: str, determiner: str, noun: str) -> Tree:
    before = [leaf("DT", determiner)] if determiner else []
    return node("PP", leaf("IN", preposition), node("NP", *before, leaf("NN", noun)))


COMMA = leaf(",", ",")


class NounWriter:
    """Writes one sentence, left to right. `said` holds the entities and phrases that it has used."""

    def __init__(self, scene: Scene, form: Form, choices: Choices) -> None:
        self.scene, self.form, self.choices = scene, form, choices
        self.said: set[Entity | Phrase] = set()
        self.clipped = False
        self.framed = False

    def topic(self, entity: Entity, modifiers: Sequence[Tree] = (), *, indefinite: bool = False) -> Tree:
        """The first noun phrase of a clause, which takes the exemplar's determiner where that is true."""
        own = entity.determiner.word if entity.determiner else ""
        wanted = self.form.determiner
        if own in lexicon.ARTICLES and self.form.clipped and _can_lose_article(entity):
            self.clipped = self.choices.whether("clipped", usually=not (self.framed and self.form.articles))
            self.choices.awkwardness += 2 * (self.clipped and entity.head in lexicon.GROUPS and bool(entity.of))
        elif entity.plural and self.form.clipped and not self.form.articles and not entity.determiner:
            self.clipped = True
        common = entity.nouns[0].tag not in ("NNP", "PRP", "CD") and entity.head not in lexicon.PRONOUNS
        possessed = any(token.tag == "POS" for token in entity.nouns)
        determiner = None
        if self.clipped and own in lexicon.ARTICLES and _can_lose_article(entity):
            determiner = ""
        elif common and not possessed and not entity.partner and entity.head not in lexicon.QUANTITIES:
            if indefinite and own == "the":
                determiner = "" if entity.plural or entity.head in lexicon.MASS_NOUNS else "a"
            elif not indefinite and own in ("a", "an", "") and wanted in ("the", "this", "these", "that"):
                pointing = "these" if entity.plural and not entity.of else "this"
                determiner = "the" if wanted == "the" else pointing
            elif not own and entity.plural and wanted and self.choices.whether("some"):
                self.choices.awkwardness += 0.5
                determiner = "some"
        return self.noun_phrase(entity, modifiers, determiner, subject=True)

    def noun_phrase(
        self, entity: Entity, modifiers: Sequence[Tree] = (), determiner: str | None = None, *, subject: bool = False
    ) -> Tree:
        """`modifiers` follow the noun and its own phrases. A second mention is a pronoun."""
        if entity in self.said and not subject:
            return node("NP", leaf("PRP", "them" if entity.plural else "it"))
        self.said.add(entity)
        if entity.is_pronoun:
            case = _AS_SUBJECT if subject and not self.form.lead else _AS_OBJECT
            tree = node("NP", leaf("PRP", case.get(entity.head, entity.head)))
        else:
            tree = self._plain_noun_phrase(entity, determiner)
        after = []
        if entity.of:
            after.append(node("PP", leaf("IN", "of"), self.noun_phrase(entity.of)))
        after += self.phrases(entity.phrases)
        if entity.partner:
            first = node("NP", tree, *after) if after else tree
            partner = self.noun_phrase(entity.partner, subject=subject)
            tree, after = node("NP", first, leaf("CC", entity.conjunction), partner), []
        return with_modifiers(tree, [*after, *modifiers])

    def phrases(self, phrases: Sequence[Phrase]) -> list[Tree]:
        """Those that are kept. A phrase may describe the noun of the one before it, and then goes if that goes."""
        kept: list[Tree] = []
        cut = False
        for phrase in phrases:
            free = phrase.role in ("place", "tool") or not phrase.drafted
            if phrase in self.said or (cut and not free):
                cut = True
            elif phrase.required or self.choices.whether(phrase, usually=phrase.drafted):
                kept += self.phrase(phrase)
            else:
                cut = True
        return kept

    def phrase(self, phrase: Phrase, *, moved: bool = False) -> tuple[Tree, ...]:
        self.said.add(phrase)
        if not phrase.entity or (phrase.trees and self.choices.whether((phrase, "adverb"), usually=not moved)):
            return phrase.trees
        tree = self.noun_phrase(phrase.entity)
        first, *more = (phrase.static if moved and phrase.static else phrase.preposition).split()
        if len(more) == 2:
            inner = node("NP", node("NP", leaf("NN", more[0])), node("PP", leaf("IN", more[1]), tree))
            return (node("PP", leaf("IN", first), inner),)
        for word in reversed([first, *more]):
            tree = node("PP", leaf("TO" if word == "to" else "IN", word), tree)
        return (tree,)

    def padding(self) -> list[Tree]:
        """A last phrase that is true of anything in a video. It costs more than it gains, unless content is cheap."""
        if self.framed or self.form.lead == "video" or not self.choices.whether("padding"):
            return []
        self.choices.padding += _PADDING
        return [stock_phrase("in", "this", "video")]

    def _plain_noun_phrase(self, entity: Entity, determiner: str | None) -> Tree:
        adjectives: Sequence[Token] = ()
        if entity.adjectives and self.choices.whether((entity, "adjectives"), usually=True):
            adjectives = entity.adjectives
        elif entity.known and self.choices.whether((entity, "adjectives")):
            adjectives = entity.known
        words = [leaf(token.tag, token.word) for token in (*adjectives, *entity.nouns)]
        tag = "DT"
        if determiner is None and entity.determiner:
            determiner, tag = entity.determiner.word, entity.determiner.tag
            headline = not self.form.articles
            terse = self.clipped and (headline or self.form.kind == "fragment")
            if terse and determiner in lexicon.ARTICLES and _can_lose_article(entity):
                clip = self.choices.whether((entity, "clipped"), usually=headline)
                self.choices.awkwardness += 0.6 * (clip != headline)
                determiner = "" if clip else determiner
        if determiner in ("a", "an"):
            determiner = article(words[0].word)
        if determiner:
            words.insert(0, leaf(tag, determiner))
        for at, word in enumerate(words[:-1]):
            if word.label == "POS":
                return node("NP", node("NP", *words[: at + 1]), *words[at + 1 :])
        return Tree("NP", tuple(words))


def with_modifiers(noun: Tree, modifiers: Sequence[Tree]) -> Tree:
    return node("NP", noun, *modifiers) if modifiers else noun


def _can_lose_article(entity: Entity) -> bool:
    named = entity.nouns[-1].tag.startswith("NN") and entity.nouns[0].word not in ("few", "same", "other")
    return named and entity.head not in lexicon.QUANTITIES - {"couple"}
