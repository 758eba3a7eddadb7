"""What every candidate must pass, whoever proposed it."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from mimicap.pipeline.recasting import lexicon
from mimicap.pipeline.recasting.chunks import Chunk, chunks_of
from mimicap.pipeline.recasting.inflection import article, inflected_forms, singular, verb_lemma
from mimicap.pipeline.recasting.scene import Action, Entity, Scene
from mimicap.pipeline.recasting.tokens import ADJECTIVE_TAGS, NOUN_TAGS, Token, is_animate

_GRAMMAR_WORDS = (lexicon.BE | lexicon.HAVE | lexicon.DO | lexicon.WH_WORDS | lexicon.ARTICLES) | lexicon.word_set(
    "will can could to of by and while as that this these some there here it they them we you"
)
_PRONOUNS = {"he": lexicon.MEN, "him": lexicon.MEN, "his": lexicon.MEN, "she": lexicon.WOMEN, "her": lexicon.WOMEN}
# Wordings that are true of any video. A verb is given with the words that may follow it, if only some may.
_STOCK_NOUNS = lexicon.word_set("video view shot footage clip scene screen camera")
_STOCK_VERBS = {
    "see": (),
    "show": (),
    "watch": (),
    "meet": (),
    "film": (),
    "appear": (),
    "look": ("at",),
    "catch": ("on",),
}
_STOCK_PHRASES = {("in", "video"), ("in", "clip"), ("in", "scene"), ("on", "screen"), ("on", "camera")}


class Checker:
    """Judges candidates against one scene. `sentences` are its draft and facts."""

    def __init__(self, scene: Scene, sentences: Sequence[Sequence[Token]]) -> None:
        self.scene = scene
        said = {token.word for sentence in sentences for token in sentence}
        self.verbs = [*scene.actions, *(action for clause in scene.others for action in clause.actions)]
        self.words = set(_GRAMMAR_WORDS | _STOCK_NOUNS | said) | {"in", "on", "with", "at", "front"}
        self.words.update(word for word, nouns in _PRONOUNS.items() if nouns & said)
        for verb in (*_STOCK_VERBS, "roll", *(action.verb for action in self.verbs)):
            self.words |= inflected_forms(verb)
        if any(action.verb == "wear" for action in self.verbs):
            self.words.add("dressed")
        self.negated = scene.main.negated
        self.words |= {"not"} if self.negated else set()
        chunked = [chunks_of(sentence) for sentence in sentences]
        self.placings = {pair for chunks in chunked for pair in _placings(chunks)} | _STOCK_PHRASES
        self.descriptions = {pair for chunks in chunked for pair in _descriptions(chunks)}
        for entity in scene.entities():
            self.descriptions.update((token.word, entity.head) for token in (*entity.adjectives, *entity.known))
            self.descriptions.update((token.word, entity.head) for token in entity.nouns)
            self.words.update(token.word for token in entity.nouns)
            for phrase in entity.phrases:
                self.placings.update([(phrase.preposition, phrase.entity.head)] if phrase.entity else [])
        for action in self.verbs:
            for phrase in action.phrases:
                noun = phrase.entity.head if phrase.entity else ""
                self.placings.update([(phrase.preposition, noun), (phrase.static, noun)])
            if action.object and action.verb == "wear":
                self.placings.add(("in", action.object.head))
        self.placings.update((p.preposition, p.entity.head) for p in scene.belongings if p.entity)

    def fault(self, tokens: Sequence[Token]) -> str | None:
        """The first thing that is wrong with a candidate, or None."""
        words = [token.word for token in tokens]
        if new := [word for word in words if word not in self.words]:
            return f'it adds "{new[0]}"'
        if self.scene.subject.core.head not in words and not self.scene.subject.is_pronoun:
            return "it loses the subject"
        if self.negated and not {"not", "n't"}.intersection(words):
            return "it loses the negation"
        chunks = chunks_of(tokens)
        for pair in _placings(chunks):
            if pair not in self.placings:
                return f'it adds "{pair[0]} {pair[1]}"'
        for pair in _descriptions(chunks):
            if pair not in self.descriptions and pair[1] not in _STOCK_NOUNS:
                return f'it adds "{pair[0]} {pair[1]}"'
        return self._fault_in_roles(chunks) or _fault_in_agreement(tokens, chunks)

    def _fault_in_roles(self, chunks: Sequence[Chunk]) -> str | None:
        doers = dict.fromkeys(self.scene.actions, self.scene.subject)
        doers |= {action: clause.subject for clause in self.scene.others for action in clause.actions}
        for at, chunk in enumerate(chunks):
            if chunk.kind != "verb":
                continue
            word = chunk.tokens[-1].word
            if word in lexicon.BE | lexicon.HAVE | lexicon.DO:
                if self._equates(chunks, at):
                    return f'it adds "{word} {chunks[at + 1].words}"'
                continue
            actions = [action for action in doers if word in inflected_forms(action.verb)]
            stock = next((verb for verb in _STOCK_VERBS if word in inflected_forms(verb)), None)
            after = chunks[at + 1].words if at + 1 < len(chunks) else ""
            if stock and (not _STOCK_VERBS[stock] or after in _STOCK_VERBS[stock]) and self._presents(chunks, at):
                continue
            if word in inflected_forms("roll") and at and chunks[at - 1].tokens[-1].word == "camera":
                continue
            if (
                actions
                and not self._is_quoted(word)
                and not any(_keeps_roles(chunks, at, action, doers[action]) for action in actions)
            ):
                return f'it changes who does what in "{word}"'
            if not actions and (stock or word in inflected_forms("roll")) and not self._is_quoted(word):
                return f'it adds "{word}"'
        return None

    def _equates(self, chunks: Sequence[Chunk], at: int) -> bool:
        """Whether "is" or "has" stands between the subject and a noun, where the scene does not put it."""
        between = 0 < at < len(chunks) - 1 and chunks[at - 1].kind == chunks[at + 1].kind == "noun"
        if not between or not _mentions(chunks[:at], self.scene.subject):
            return False
        word = chunks[at].tokens[-1].word
        verb = verb_lemma(word)
        stated = any(action.verb == verb and _mentions(chunks[at + 1 : at + 2], action.object) for action in self.verbs)
        return not stated and not self._is_quoted(word)

    def _presents(self, chunks: Sequence[Chunk], at: int) -> bool:
        """Whether a verb such as "see" or "show" has the viewer or the video for its subject, and so states nothing."""
        word = chunks[at].tokens[-1].word
        if chunks[at].form.passive:
            return not any(chunk.words == "by" for chunk in chunks[at + 1 : at + 2])
        nouns = [chunk.tokens[-1].word for chunk in chunks[:at] if chunk.kind == "noun"]
        return word.startswith("appear") or not nouns or nouns[-1] in _STOCK_NOUNS | {"we", "you"}

    def _is_quoted(self, word: str) -> bool:
        """Whether `word` is in a part of the draft that was kept as it came."""
        trees = [tree for action in self.verbs for phrase in action.phrases for tree in phrase.trees]
        return any(leaf.word == word for tree in trees for leaf in tree.leaves())


def _placings(chunks: Sequence[Chunk]) -> Iterator[tuple[str, str]]:
    """Each preposition with its noun, but for those of "video of", "look at" and a passive's "by"."""
    for at, (chunk, after) in enumerate(pairwise(chunks)):
        if chunk.kind != "preposition" or after.kind != "noun" or chunk.tokens[-1].pause:
            continue
        before = chunks[at - 1].tokens[-1].word if at else ""
        presents = (chunk.words == "of" and before in _STOCK_NOUNS) or (at == 1 and before.startswith("look"))
        agent = chunk.words == "by" and any(earlier.form.passive for earlier in chunks[:at])
        if not presents and not agent:
            yield chunk.words, after.tokens[-1].word


def _descriptions(chunks: Sequence[Chunk]) -> Iterator[tuple[str, str]]:
    """Each adjective or number with its noun."""
    for chunk in chunks:
        if chunk.kind == "noun":
            tags = ADJECTIVE_TAGS | {"CD"}
            yield from ((token.word, chunk.tokens[-1].word) for token in chunk.tokens[:-1] if token.tag in tags)


def _mentions(chunks: Sequence[Chunk], entity: Entity | None) -> list[int]:
    if not entity:
        return []
    heads = {entity.head, entity.core.head}
    return [at for at, chunk in enumerate(chunks) if any(token.word in heads for token in chunk.tokens)]


def _modified_noun(chunks: Sequence[Chunk], at: int) -> str | None:
    """The noun that the verb at `at` describes, as a participle or in a relative clause."""
    relative = at > 1 and chunks[at - 1].kind == "wh"
    before = chunks[at - 1 - relative] if at else None
    if not before or before.kind != "noun" or before.tokens[-1].pause:
        return None
    return before.tokens[-1].word if relative or chunks[at].form.tense == "none" else None


def _keeps_roles(chunks: Sequence[Chunk], at: int, action: Action, doer: Entity) -> bool:
    """Whether the verb at `at` has the doer and the object that `action` has."""
    doers, objects = _mentions(chunks, doer), _mentions(chunks, action.object)
    if doer.is_pronoun or not doers:
        return doer.is_pronoun
    # In "has the man cut it", the participle stands apart from its auxiliary.
    perfect = len(chunks[at].tokens) == 1 and any(chunk.words in lexicon.HAVE for chunk in chunks[:2])
    if chunks[at].form.passive and not action.passive and not (perfect and min(doers) < at):
        by_doer = any(place > at and chunks[place - 1].words == "by" for place in doers)
        return (by_doer and any(place < at for place in objects)) or (not action.object and min(doers) < at)
    modified = _modified_noun(chunks, at)
    own = [doer, doer.core, doer.partner, *(phrase.entity for phrase in doer.phrases)]
    if modified and is_animate(modified) and all(not entity or entity.head != modified for entity in own):
        return False
    if action.passive and not chunks[at].form.passive and chunks[at].tokens[-1].tag != "VBN":
        return False
    stands_first = not any(chunk.kind == "noun" for chunk in chunks[:at]) or chunks[0].kind == "preposition"
    follows = at + 1 in doers and at + 1 not in objects
    if min(doers) > at and (not stands_first or (follows and action.object)):
        return False
    if not action.object:
        return True
    rest = [chunk for chunk in chunks[at + 1 :] if chunk.kind != "adverb" and chunk.words != action.particle]
    if rest and rest[0].kind == "noun":
        return rest[0].words in ("it", "them") or bool(_mentions(rest[:1], action.object))
    # With no object after the verb, it must have been asked about, or named before the doer.
    return chunks[0].words in ("what", "who") or any(place < min(doers) for place in objects)


def _fault_in_agreement(tokens: Sequence[Token], chunks: Sequence[Chunk]) -> str | None:
    for token, after in pairwise(tokens):
        if token.word in ("a", "an") and token.tag == "DT" and token.word != article(after.word):
            return f'"{token.word} {after.word}" has the wrong article'
    for chunk in chunks:
        first, words = chunk.tokens[0].word, chunk.words.split()
        counted = "few" in words or "'s" in words or any(token.tag == "CD" for token in chunk.tokens)
        if chunk.kind == "noun" and first in ("a", "an", "this") and _is_plural(chunk) and not counted:
            return f'"{chunk.words}" does not agree in number'
    for subject, verb in _subjects_and_verbs(chunks):
        word, tag, _ = verb.tokens[0]
        wants_plural = word in ("are", "were") or tag == "VBP"
        wants_singular = word == "was" or tag == "VBZ"
        head = subject.tokens[-1]
        known = head.tag in NOUN_TAGS and head.word not in lexicon.GROUPS | lexicon.QUANTITIES
        if known and (wants_singular if _is_plural(subject) else wants_plural and subject.tokens[0].tag != "CD"):
            return f'"{subject.words} {word}" does not agree in number'
    return None


def _is_plural(noun: Chunk) -> bool:
    word, tag, _ = noun.tokens[-1]
    return word in lexicon.PLURALS or (tag in ("NNS", "NNPS") and singular(word) != word)


def _subjects_and_verbs(chunks: Sequence[Chunk]) -> Iterator[tuple[Chunk, Chunk]]:
    """The first finite verb with its subject, where that is plain to see."""
    at = next((at for at, chunk in enumerate(chunks) if chunk.kind == "verb" and chunk.form.finite), None)
    if at is None or any(chunk.kind == "conjunction" for chunk in chunks[: at + 3]):
        return
    inverted = at == 0 or (at == 1 and chunks[0].kind == "there")
    if inverted and at + 1 < len(chunks) and chunks[at + 1].kind == "noun":
        yield chunks[at + 1], chunks[at]
    elif at and chunks[0].kind == "noun" and not any(chunk.kind == "wh" for chunk in chunks[1 : at - 1]):
        governed = all(chunks[place - 1].kind != "noun" for place in range(1, at) if chunks[place].kind == "noun")
        if governed and (at == 1 or chunks[at - 1].kind != "wh" or at == 2):
            yield chunks[0], chunks[at]
