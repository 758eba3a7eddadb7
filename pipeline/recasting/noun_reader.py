"""Reads noun phrases and prepositional phrases off tagged words."""

from collections.abc import Sequence

from mimicap.pipeline.recasting import lexicon
from mimicap.pipeline.recasting.inflection import singular
from mimicap.pipeline.recasting.scene import Entity, Phrase
from mimicap.pipeline.recasting.tokens import (
    ADJECTIVE_TAGS,
    DETERMINER_TAGS,
    END,
    FINITE_TAGS,
    NOUN_TAGS,
    Token,
    is_animate,
)

_MODIFIER_TAGS = NOUN_TAGS | ADJECTIVE_TAGS | {"CD"}
_COMPOUNDS = [compound.split() for compound in lexicon.COMPOUND_PREPOSITIONS]


class NounReader:
    """A cursor over `tokens`. A method that finds nothing returns None, and leaves the cursor where it was."""

    def __init__(self, tokens: Sequence[Token]) -> None:
        self.tokens = tokens
        self.at = 0
        # Until the clause has a finite verb, the next one is its own: "a man wearing a hat and a coat is talking".
        self.awaits_verb = False

    def peek(self, ahead: int = 0) -> Token:
        at = self.at + ahead
        return self.tokens[at] if 0 <= at < len(self.tokens) else END

    def take(self) -> Token:
        self.at += 1
        return self.peek(-1)

    def entity(self, *, before_verb: bool = False) -> Entity | None:
        """A noun phrase with its "of" and "and". After the verb, "and a dog barks" begins a new clause."""
        entity = self._simple_entity()
        if not entity:
            return None
        start = self.at
        if self.peek().word == "of":
            self.take()
            entity.of = self.entity(before_verb=before_verb)
            if not entity.of:
                self.at = start
            elif entity.head in lexicon.QUANTITIES:
                entity.plural = entity.of.plural
        start = self.at
        if self.peek().word in ("and", "or"):
            conjunction = self.take().word
            partner = self.entity(before_verb=before_verb)
            if partner and (before_verb or not self._begins_clause(entity, partner)):
                entity.conjunction, entity.partner = conjunction, partner
                entity.plural = conjunction == "and" or partner.plural
            else:
                self.at = start
        return entity

    def prepositional_phrase(self, *, before_verb: bool = False) -> Phrase | None:
        start = self.at
        preposition = self._preposition()
        entity = self.entity(before_verb=before_verb) if preposition else None
        if not entity or (not before_verb and preposition in lexicon.SUBORDINATORS and self.peek().tag in FINITE_TAGS):
            self.at = start
            return None
        worn = entity.is_a(lexicon.CLOTHES) or (preposition == "in" and entity.head in lexicon.COLOURS)
        if worn and preposition in ("in", "with"):
            keep_adjectives(entity)
            return Phrase("clothing", preposition, entity)
        within = preposition in lexicon.STATIC_PREPOSITIONS and entity.is_a(lexicon.PLACES)
        beside = preposition in ("at", "in front of", "behind") and entity.is_a(lexicon.FURNITURE)
        if (within or beside) and not entity.refers_back:
            return Phrase("place", preposition, entity)
        return Phrase("other", preposition, entity)

    def _begins_clause(self, entity: Entity, partner: Entity) -> bool:
        if self.peek().tag in FINITE_TAGS:
            return not self.awaits_verb or (is_animate(partner.head) and not is_animate(entity.head))
        return self.peek().tag == "VBG" and is_animate(partner.head) and not is_animate(entity.head)

    def _preposition(self) -> str:
        for compound in _COMPOUNDS:
            if [self.peek(ahead).word for ahead in range(len(compound))] == compound:
                self.at += len(compound)
                return " ".join(compound)
        token = self.peek()
        if token.tag in ("IN", "TO") and token.word not in ("while", "that", "because", "if"):
            return self.take().word
        return ""

    def _simple_entity(self) -> Entity | None:
        start, first = self.at, self.peek()
        if first.tag == "PRP":
            return Entity(None, [], [self.take()], first.word in ("they", "we", "you", "i", "them", "us"))
        determiner = self.take() if first.tag in DETERMINER_TAGS else None
        run: list[Token] = []
        while self._continues(run, determiner):
            run.append(self.take())
        while len(run) > 1 and run[-1].tag not in NOUN_TAGS and any(token.tag in NOUN_TAGS for token in run):
            if run[-1].tag == "CD":
                break
            run.pop()
            self.at -= 1
        named = run and (run[-1].tag in NOUN_TAGS | {"CD"} or (determiner and run[-1].tag in ADJECTIVE_TAGS))
        if not named and not (run and run[-1].word in lexicon.COLOURS and self.peek(-len(run) - 1).word == "in"):
            self.at = start
            return None
        count = _count_plain_adjectives(run)
        head = run[-1]
        plural = head.tag in ("NNS", "NNPS") or (head.tag == "CD" and len(run) == 1 and head.word != "one")
        if determiner and determiner.word in ("a", "an") and not any(t.word in ("few", "'s") for t in run):
            plural = False
        elif run[0].tag == "CD" and run[0].word not in ("one", "1") and not determiner:
            plural = plural or singular(head.word) != head.word or len(run) == 2
        if run[0].tag == "CD" and not determiner and len(run) > 1:
            determiner, run = run[0], run[1:]
            count = _count_plain_adjectives(run)
        return Entity(determiner, run[:count], run[count:], plural)

    def _continues(self, run: Sequence[Token], determiner: Token | None) -> bool:
        token, after = self.peek(), self.peek(1)
        has_noun = bool(run) and run[-1].tag in NOUN_TAGS
        if has_noun and run[-1].pause and not any(self.peek(n).word == "and" for n in (1, 2, 3)):
            return False
        if token.tag in _MODIFIER_TAGS:
            return True
        if token.tag == "POS":
            return bool(run)
        if token.tag == "DT":
            return not run and determiner is not None and determiner.word in ("all", "both", "half", "such")
        if has_noun:
            return False
        if token.tag in ("VBG", "VBN"):
            return bool(determiner or run or token.tag == "VBN") and after.tag in _MODIFIER_TAGS
        if token.tag == "RB":
            return bool(determiner) and after.tag in ADJECTIVE_TAGS | {"VBN"}
        return token.tag == "CC" and bool(run) and run[-1].tag in ADJECTIVE_TAGS and after.tag in _MODIFIER_TAGS


def keep_adjectives(garment: Entity) -> None:
    """To be "in a shirt" says nothing, so a garment keeps its colour."""
    garment.nouns[:0], garment.adjectives = garment.adjectives, []
    if garment.partner:
        keep_adjectives(garment.partner)


def _count_plain_adjectives(run: Sequence[Token]) -> int:
    """How many words at the start of a noun phrase it can do without."""
    count = 0
    if singular(run[-1].word) in ("area", "setting", "surface", "background", "object", "hair", "color", "place"):
        return 0
    while count < len(run) - 1 and (run[count].word in lexicon.PLAIN_ADJECTIVES or run[count].word in ("and", "very")):
        count += 1
    if count and (run[count - 1].word in ("and", "very") or run[count].word in lexicon.COLOURS | {"and"}):
        return 0
    # In "orange juice" and "a red carpet event" the colour is part of a name.
    if count and (run[count - 1].word == "orange" or any(token.tag in ("POS", "NNP") for token in run)):
        return 0
    return count
