"""Reads who does what off a parsed sentence. It goes by the tags, which slip less often than the brackets."""

from collections.abc import Iterator, Sequence

from mimicap.pipeline.recasting import lexicon
from mimicap.pipeline.recasting.inflection import inflect, verb_lemma, verb_tags
from mimicap.pipeline.recasting.noun_reader import NounReader
from mimicap.pipeline.recasting.roles import assign_roles
from mimicap.pipeline.recasting.scene import Action, Clause, Entity, Phrase
from mimicap.pipeline.recasting.tokens import ADJECTIVE_TAGS, FINITE_TAGS, VERB_TAGS, Token, is_animate
from mimicap.pipeline.text.trees import Tree

_PARTICLES = lexicon.word_set("up down out off away back over around")
_LINKS = lexicon.word_set("and while whilst as then")
# Under these, a part of a sentence is no longer true by itself.
_OPERATORS = (lexicon.NEGATIONS - {"not", "n't", "without"}) | lexicon.word_set("if unless whether either only few")


def read_clauses(tree: Tree, tokens: Sequence[Token]) -> list[Clause]:
    """The sentence's clauses, in order. There are none if any of it is not understood."""
    said = " ".join(token.word for token in tokens).replace("a few", "several").split()
    if _OPERATORS.intersection(said) or said[0] in lexicon.WH_WORDS:
        return []
    reader = _ClauseReader(tree, tokens)
    clauses = []
    while clause := reader.clause():
        clauses.append(clause)
        if not reader.peek().word:
            return clauses
        while reader.peek().word in _LINKS:
            reader.take()
    return []


class _ClauseReader(NounReader):
    def __init__(self, tree: Tree, tokens: Sequence[Token]) -> None:
        super().__init__(tokens)
        self.tree = tree

    def clause(self) -> Clause | None:
        fronted = self.prepositional_phrase(before_verb=True)
        meanwhile = self._opening_participle() if not self.at else None
        if self.peek().word in ("there", "here", "this", "it") and self.peek(1).word in lexicon.BE | {"'s"}:
            presents = self.peek(2).tag in ("DT", "CD") or self.peek().word == "there"
            self.at += 2 * presents
        subject = self._subject()
        if not subject:
            return None
        actions = self._actions(subject)
        if actions is None:
            return None
        if not actions:
            actions = [_state_of(subject)]
        if fronted and fronted.entity and not fronted.entity.is_a(lexicon.PICTURES):
            fronted.required = fronted.role != "place"
            actions[0].phrases.append(fronted)
        actions += [meanwhile] if meanwhile else []
        for action in actions:
            assign_roles(action)
        return _in_active_voice(Clause(subject, actions))

    def _opening_participle(self) -> Action | None:
        """As in "Smiling, she opens a gift". Only the comma shows where it ends."""
        end = next((at + 1 for at, token in enumerate(self.tokens) if token.pause), 0)
        if self.peek().tag != "VBG" or not end:
            return None
        opening = _ClauseReader(self.tree, self.tokens[:end])
        action = opening._verb_group(None)
        if action:
            opening._complements(action)
        if not action or opening.peek().word or any(phrase.trees and phrase.required for phrase in action.phrases):
            return None
        self.at = end
        return action

    def _subject(self) -> Entity | None:
        subject = self.entity(before_verb=True)
        if subject and subject.is_a(lexicon.PICTURES):
            if subject.of and not subject.partner and self.peek().tag not in FINITE_TAGS:
                subject = subject.of
            elif self.peek().word in ("shows", "showing") and self.peek(1).tag in ("DT", "CD", "NNS"):
                self.take()
                subject = self.entity(before_verb=True)
            elif (self.peek().word, self.peek(1).word) == ("is", "of"):
                self.at += 2
                subject = self.entity(before_verb=True)
        if not subject or subject.head in ("i", "you", "it"):
            return None
        while phrase := self.prepositional_phrase(before_verb=True):
            (subject.partner or subject).phrases.append(phrase)
            if phrase.entity and _hides_partner(phrase):
                if subject.partner:
                    return None
                subject.partner, subject.plural, phrase.entity.partner = phrase.entity.partner, True, None
        return subject

    def _actions(self, subject: Entity) -> list[Action] | None:
        actions: list[Action] = []
        finite = None
        while True:
            start = self.at
            while self.peek().word in (_LINKS if actions else ("who", "that", "which")):
                self.take()
            first = self.peek()
            action = self._verb_group(actions[-1] if actions and self.at > start else None)
            if not action:
                self.at = start
                break
            if first.word in ("are", "were") and subject.is_a(lexicon.GROUPS):
                subject.plural = True
            if first.tag in FINITE_TAGS and finite is None:
                finite = action
            self.awaits_verb = finite is None
            self._complements(action)
            actions.append(action)
        if self.peek().word and self.peek().word not in _LINKS:
            return None
        if len(actions) > 1 and any(action.negated for action in actions):
            return None
        # The main action is the finite one, unless that only says what is worn or where the subject is.
        return sorted(actions, key=lambda action: (action.verb in ("wear", "be", "dress"), action is not finite))

    def _verb_group(self, previous: Action | None) -> Action | None:
        verbs: list[Token] = []
        adverb, negated = "", False
        while True:
            token = self.peek()
            if token.word in ("not", "n't") and verbs:
                negated = True
            elif token.tag == "RB" and self.peek(1).tag in VERB_TAGS and not adverb:
                adverb = token.word
            elif token.tag in VERB_TAGS and (not verbs or _is_auxiliary(verbs[-1], token)):
                verbs.append(token)
            else:
                break
            self.take()
        if not verbs or any(verb.tag == "MD" for verb in verbs) or (verbs[0].tag == "VB" and not previous):
            return None
        last = verbs[-1]
        after_be = len(verbs) > 1 and verb_lemma(verbs[-2].word) in ("be", "get")
        alone = len(verbs) == 1 and (not previous or previous.passive) and self.peek().tag != "DT"
        passive = last.tag == "VBN" and last.word != "been" and (after_be or alone)
        if passive and last.word in ("seen", "shown") and self.peek().tag == "VBG" and not negated:
            return self._verb_group(None)
        ongoing = any(verb.tag == "VBG" for verb in verbs)
        verb = verb_lemma(last.word, last.tag)
        # The base form of a word that no dictionary has is a guess, which is trusted only if it gives the word back.
        if not verb_tags(last.word) and verb != "be" and inflect(verb, last.tag) != last.word:
            return None
        return Action(verb, adverb=adverb, passive=passive, ongoing=ongoing, negated=negated, position=self.at)

    def _complements(self, action: Action) -> None:
        self._particle(action)
        if not action.passive:
            action.object = self.entity()
        if action.object and not action.particle and not action.object.is_pronoun:
            self._particle(action)
        while self.peek().word and not self._at_next_verb(action):
            token = self.peek()
            if phrase := self.prepositional_phrase():
                action.phrases.append(phrase)
            elif token.tag == "RB" and token.word not in lexicon.NEGATIONS and self.peek(1).tag not in ADJECTIVE_TAGS:
                tree = Tree("ADVP", (Tree("RB", word=self.take().word),))
                if self.peek().word == "and" and self.peek(1).tag == "RB":
                    more = (Tree(more.tag, word=more.word) for more in (self.take(), self.take()))
                    tree = Tree("ADVP", (*tree.children, *more))
                action.phrases.append(Phrase("fixed", trees=(tree,), required=not token.word.endswith("ly")))
            else:
                action.phrases.append(self._rest(action))

    def _particle(self, action: Action) -> None:
        token, after = self.peek(), self.peek(1)
        leads_somewhere = action.verb in lexicon.MOTION_VERBS | lexicon.PATH_VERBS and after.tag in (
            "DT",
            "PRP$",
            "NN",
            "NNS",
        )
        if token.tag == "RP" and leads_somewhere and token.word in lexicon.PATH_PREPOSITIONS | {"off", "out"}:
            self.tokens = [*self.tokens[: self.at], token._replace(tag="IN"), *self.tokens[self.at + 1 :]]
        elif after.word != "of" and (token.tag == "RP" or (token.tag == "RB" and token.word in _PARTICLES)):
            action.particle = self.take().word

    def _at_next_verb(self, action: Action) -> bool:
        """Whether the next words are another action of the subject, or another clause."""
        token, after = self.peek(), self.peek(1)
        if token.word in _LINKS and (after.tag in VERB_TAGS or after.word == "then"):
            return True
        if token.word in _LINKS:
            start = self.at
            self.take()
            found = self.entity(before_verb=True) and self.peek().tag in VERB_TAGS
            self.at = start
            return bool(found)
        if token.tag != "VBG":
            return token.tag in FINITE_TAGS and not any(phrase.role == "fixed" for phrase in action.phrases)
        # "sitting on a sofa reading" is said of the subject, but "watching a dog running" is not.
        last = action.phrases[-1].entity if action.phrases else action.object
        if last is None:
            return action.verb in lexicon.COMPLETE_VERBS
        located = bool(action.phrases) and action.phrases[-1].preposition in lexicon.STATIC_PREPOSITIONS
        at_rest = located and (action.verb in lexicon.POSTURE_VERBS | {"be"} or last.is_a(lexicon.PLACES))
        at_rest = at_rest or last.is_a(lexicon.CLOTHES)
        return (at_rest or token.word == "using") and not is_animate(last.core.head)

    def _rest(self, action: Action) -> Phrase:
        """What is left of the sentence, as it stands. It may belong to the noun before it, so that must stay."""
        start, self.at = self.at, len(self.tokens)
        trees = tuple(_spanning(self.tree, 0, start))
        describes = self.tokens[start].word in ("who", "which") or (
            self.tokens[start].word == "that" and bool(action.object or action.phrases)
        )
        return Phrase("fixed", trees=trees, required=not describes)


def _is_auxiliary(verb: Token, after: Token) -> bool:
    if verb.word in lexicon.BE | {"'s"}:
        return after.tag in ("VBG", "VBN")
    if verb.word in lexicon.HAVE or verb_lemma(verb.word) == "get":
        return after.tag == "VBN"
    return (verb.word in lexicon.DO or verb.tag == "MD") and "VB" in verb_tags(after.word)


def _spanning(tree: Tree, offset: int, start: int) -> Iterator[Tree]:
    """The largest subtrees that hold only the words from `start` on."""
    if offset >= start:
        yield tree
        return
    for child in tree.children:
        yield from _spanning(child, offset, start)
        offset += sum(1 for _ in child.leaves())


def _hides_partner(phrase: Phrase) -> bool:
    """In "a man in a suit and a woman", the woman is the man's partner and not the suit's."""
    entity = phrase.entity
    return bool(entity and entity.partner and entity.partner.is_person and not entity.is_person)


def _state_of(subject: Entity) -> Action:
    """The verb that a verbless draft implies: "a car on a road" is on the road, and "a car" can be seen."""
    last = subject.phrases[-1] if subject.phrases else None
    if last and last.entity and last.role != "clothing" and not last.entity.refers_back:
        located = last.preposition in lexicon.STATIC_PREPOSITIONS
        if located and (last.role == "place" or len(subject.phrases) == 1):
            return Action("be", phrases=[subject.phrases.pop()])
    return Action("show", passive=True, drafted=False)


def _in_active_voice(clause: Clause) -> Clause:
    """A passive that names its agent, turned round."""
    action = clause.actions[0]
    agents = [phrase for phrase in action.phrases if phrase.preposition == "by" and phrase.entity]
    if len(clause.actions) > 1 or not action.passive or not agents or not agents[0].entity:
        return clause
    agent = agents[0].entity
    if agent.refers_back or clause.subject.is_pronoun or not (action.ongoing or is_animate(agent.core.head)):
        return clause
    later = action.phrases[action.phrases.index(agents[0]) + 1 :]
    if any(phrase.role not in ("place", "tool") and phrase.preposition != "with" for phrase in later):
        return clause
    action.phrases.remove(agents[0])
    action.passive, action.object = False, clause.subject
    return Clause(agent, [action])
