"""Joins the subject and its verbs: by "and", as participles, and in relative and subordinate clauses."""

from collections.abc import Sequence

from mimicap.pipeline.recasting import lexicon
from mimicap.pipeline.recasting.casting import Part
from mimicap.pipeline.recasting.choices import DeadEnd
from mimicap.pipeline.recasting.chunks import VerbForm
from mimicap.pipeline.recasting.facts import pronoun
from mimicap.pipeline.recasting.noun_writer import COMMA, leaf, node, with_modifiers
from mimicap.pipeline.recasting.scene import Action, Phrase
from mimicap.pipeline.recasting.verb_writer import PARTICIPLE, VerbWriter, can_be_passive
from mimicap.pipeline.text.trees import Tree

_AND = leaf("CC", "and")


class ClauseWriter(VerbWriter):
    def predicate(self, parts: Sequence[Part], form: VerbForm, *, asks: bool = False) -> Tree:
        """The first part as a verb phrase in `form`, with the others joined to it."""
        first, rest = parts[0], parts[1:]
        subject = first.subject or self.scene.subject
        if first.subject and rest and not rest[0].subject:
            raise DeadEnd
        self.before_infinitive = bool(rest) and rest[0].slot.link == "to"
        tree = self.verb_phrase(first.action, form, subject, asks=asks)
        if not rest:
            return tree
        if first.action.is_open_ended and rest[0].slot.link not in ("clause", "subordinate"):
            raise DeadEnd
        if rest[0].slot.link != "and":
            return _append(tree, self.adjunct(rest, first.action))
        second = self.predicate(rest, form, asks=asks)
        joined = _coordinated(tree, second)
        if (asks and joined.children[0].label == "VP") or (rest[1:] and rest[1].slot.link == "and"):
            raise DeadEnd
        return joined

    def adjunct(self, parts: Sequence[Part], after: Action | None) -> list[Tree]:
        """The parts as an infinitive, a participle or a subordinate clause."""
        slot, action, subject = parts[0]
        if slot.link == "to":
            if not after or after.drafted:
                raise DeadEnd
            seems = after.verb == "appear"
            return [node("S", self.predicate(parts, VerbForm("to", progressive=seems)))]
        if slot.link == "participle":
            form = slot.verb if slot.verb.tense == "none" else PARTICIPLE
            if after and not (action.restates and action.verb == "wear"):
                form = PARTICIPLE
            # Without the comma, the participle would describe the word before it. Only "stands talking" needs none.
            direct = after is not None and after.verb in lexicon.POSTURE_VERBS and not after.phrases
            pause = [COMMA] if after and not direct else []
            self.choices.awkwardness += 0.5 * len(pause)
            return [*pause, node("S", self.predicate(parts, form))]
        word = leaf("IN", "as" if slot.word == "as" or (subject and not action.drafted) else "while")
        if subject or (after and slot.link != "while" and pronoun(self.scene.subject)):
            return [node("SBAR", word, self.clause(parts))]
        if action.is_stative:
            raise DeadEnd
        return [node("SBAR", leaf("IN", "while"), node("S", self.predicate(parts, PARTICIPLE)))]

    def clause(self, parts: Sequence[Part]) -> Tree:
        """A further clause, whose subject is its own or a pronoun."""
        slot, _, subject = parts[0]
        if subject:
            noun = self.noun_phrase(subject, subject=True)
        elif word := pronoun(self.scene.subject):
            if (word == "they") != self.scene.subject.plural or self.gap:
                raise DeadEnd
            noun = node("NP", leaf("PRP", word))
        else:
            raise DeadEnd
        progressive = slot.verb.progressive or not slot.verb.finite
        return node("S", noun, self.predicate(parts, VerbForm(self.tense, progressive=progressive)))

    @property
    def tense(self) -> str:
        """The tense of the sentence as a whole, which further clauses keep to."""
        verbs = [self.form.lead_verb] if self.form.lead else [slot.verb for slot in self.form.slots if slot.verb.finite]
        main = [slot.verb for slot in self.form.slots if slot.link == "main"]
        return "past" if any(verb.tense == "past" for verb in (main or verbs)[:1]) else "present"

    def modifier(self, parts: Sequence[Part]) -> Tree:
        """The parts as a participle or a relative clause on the subject."""
        slot, action, subject = parts[0]
        if action.verb == "appear" and not action.drafted and not slot.verb.finite:
            return self.predicate(parts, VerbForm("none", passive=True))
        who = leaf("WP", "who") if self.scene.subject.is_person else leaf("WDT", "that")
        if slot.link == "object relative" and subject:
            clause = node("S", node("NP", leaf("PRP", subject.head)), self.predicate(parts, VerbForm(self.tense)))
            return node("SBAR", node("WHNP", who), clause)
        if subject or (action is self.scene.main and not action.drafted):
            raise DeadEnd
        # Neither "soup being hot" nor "a window broken" is English.
        bare_state = action.passive and not (action.ongoing or action.phrases or action.particle)
        if not slot.verb.finite and (bare_state or (action.verb == "be" and not action.is_location)):
            slot = slot._replace(verb=VerbForm())
        if slot.verb.finite:
            if self.scene.subject.is_pronoun:
                raise DeadEnd
            form = slot.verb._replace(progressive=False) if action.verb == "appear" else slot.verb
            form = form._replace(tense=self.tense) if form.tense in ("past", "present") else form
            return node("SBAR", node("WHNP", who), node("S", self.predicate(parts, form)))
        if slot.verb.tense == "to" and self.form.clipped and not self.form.framed and not self.form.lead:
            self.choices.awkwardness += 2
            return node("S", self.predicate(parts, slot.verb))
        return self.predicate(parts, slot.verb if slot.verb.tense == "none" else PARTICIPLE)

    def subject_phrase(self, parts: Sequence[Part], *, indefinite: bool = False) -> Tree:
        """The subject, with any place that is moved up to it, and the parts as its modifier."""
        subject = self.scene.subject
        if subject.is_pronoun and parts:
            raise DeadEnd
        tree = self.topic(subject, indefinite=indefinite)
        places = [phrase for phrase in self.movable(("place",)) if not phrase.required]
        more: list[Tree] = []
        if places and not subject.is_pronoun and self.choices.whether("place after subject"):
            # In "a man in a room who cooks", the clause could be the room's.
            self.choices.awkwardness += 4 if parts and parts[0].slot.verb.finite else 0.3
            more += self.phrase(places[-1], moved=True)
        if parts:
            more.append(self.modifier(parts))
        return extend(tree, more)

    def described(self, parts: Sequence[Part], *, indefinite: bool = False) -> Tree:
        """The whole scene as one noun phrase."""
        if not parts:
            return self._verbless(indefinite)
        slot, action, _ = parts[0]
        turned = action is self.scene.main and (slot.verb.passive or slot.link == "object relative")
        turned = turned and self.form.lead not in ("watch", "meet")
        if turned and action.object and can_be_passive(action) and self.choices.whether("object first", usually=True):
            target = self.topic(action.object, indefinite=indefinite)
            self.gap = action.object
            if slot.link == "object relative":
                return extend(target, [self._object_relative(parts, action.object.is_person)])
            passive = self.passive(parts)
            if slot.verb.finite:
                passive = node("SBAR", node("WHNP", leaf("WDT", "that")), node("S", passive))
            return extend(target, [passive])
        if turned and slot.link == "object relative" and (stranded := self.stranded(action)):
            assert stranded.entity
            self.said.add(stranded)
            target = self.topic(stranded.entity, indefinite=indefinite)
            return extend(target, [self._object_relative(parts, stranded.entity.is_person, stranded)])
        return self.subject_phrase(parts, indefinite=indefinite)

    def passive(self, parts: Sequence[Part]) -> Tree:
        """The main action in the passive. What else the subject does is told of it as the agent."""
        first, rest = parts[0], parts[1:]
        own = [] if rest and rest[0].subject else rest
        if own and own[0].slot.link not in ("participle", "relative"):
            raise DeadEnd
        agent = self.noun_phrase(self.scene.subject)
        agent = extend(agent, [self.modifier(own)] if own else [])
        form = first.slot.verb if first.slot.verb.tense != "to" else VerbForm("none", passive=True)
        tree = self.passive_verb_phrase(first.action, form, agent)
        return _append(tree, self.adjunct(rest, first.action)) if rest and not own else tree

    def stranded(self, action: Action) -> Phrase | None:
        """The phrase whose noun can stand first where there is no object: "the sofa that she sits on"."""
        first = action.phrases[0] if action.phrases and not action.object and not action.negated else None
        if not first or not first.entity or first.entity.refers_back or first.entity.determiner is None:
            return None
        usable = first.drafted and first.preposition in lexicon.PREPOSITIONS - {"of", "during", "without"}
        return first if usable and not any(later.required for later in action.phrases[1:]) else None

    def movable(self, roles: Sequence[str]) -> list[Phrase]:
        """The main action's phrases of these roles, if nothing after them leans on them."""
        phrases = self.scene.main.phrases
        return [
            phrase
            for at, phrase in enumerate(phrases)
            if phrase.role in roles
            and phrase not in self.said
            and all(later.role in ("place", "tool") for later in phrases[at + 1 :])
            and not self.scene.main.negated
        ]

    def with_gap(self, parts: Sequence[Part], stranded: Phrase | None, *, asks: bool = False) -> Tree:
        """The main action without the noun that stands first. A stranded preposition stays behind."""
        if len(parts) > 1:
            raise DeadEnd
        slot, action, _ = parts[0]
        if stranded:
            words = [leaf("IN", word) for word in stranded.preposition.split()]
            left = Phrase("fixed", trees=(node("PP", *words),), required=True)
            action = Action(action.verb, action.particle, None, [left], passive=action.passive, ongoing=action.ongoing)
        form = slot.verb._replace(passive=False) if slot.verb.tense in ("past", "will") or asks else slot.verb
        if form.tense not in ("past", "present", "will"):
            form = VerbForm(progressive=True)
        return self.verb_phrase(action, form._replace(passive=False), self.scene.subject, asks=asks)

    def _object_relative(self, parts: Sequence[Part], person: bool, stranded: Phrase | None = None) -> Tree:
        agent = self.topic(self.scene.subject)
        word = leaf("WP", "who") if person else leaf("WDT", "that")
        if stranded and stranded.role == "place" and stranded.preposition == "in" and parts[0].action.verb != "be":
            return node("SBAR", node("WHADVP", leaf("WRB", "where")), node("S", agent, self.with_gap(parts, None)))
        return node("SBAR", node("WHNP", word), node("S", agent, self.with_gap(parts, stranded)))

    def _verbless(self, indefinite: bool) -> Tree:
        """The subject with what it has and where it is: "a man with a guitar on a stage"."""
        main, subject = self.scene.main, self.scene.subject
        if main.negated or subject.is_pronoun:
            raise DeadEnd
        tree = self.topic(subject, indefinite=indefinite)
        phrases: list[Tree] = []
        for phrase in self.scene.belongings:
            assert phrase.entity
            if self.choices.whether(phrase, usually=not phrases):
                # "A man with food" is true, but tells little. A second "with" reads badly.
                self.choices.awkwardness += 2.5 * phrase.entity.is_a(lexicon.VAGUE_NOUNS) + 4 * len(phrases)
                phrases += self.phrase(phrase)
        for phrase in main.phrases:
            if phrase.role == "place" and not (phrase.required and main.object):
                phrases += self.phrase(phrase, moved=True) if self.choices.whether(phrase, usually=True) else ()
        if not phrases and not self.said.intersection(subject.phrases) and main.verb != "show":
            raise DeadEnd
        return extend(tree, [*phrases, *self.padding()])


def extend(noun: Tree, modifiers: Sequence[Tree]) -> Tree:
    """`noun` with more after it."""
    if modifiers and noun.children[0].label == "NP" and noun.children[-1].label == "PP":
        return node("NP", *noun.children, *modifiers)
    return with_modifiers(noun, modifiers)


def _coordinated(first: Tree, second: Tree) -> Tree:
    """Two verb phrases joined by "and", under the auxiliaries that they share."""
    if len(first.children) == len(second.children) == 2 and first.children[0] == second.children[0]:
        inner = first.children[1], second.children[1]
        if inner[0].label == inner[1].label == "VP":
            return node("VP", first.children[0], _coordinated(*inner))
        if inner[1].label == "VP" and first.children[0].word in lexicon.BE:
            return node("VP", first.children[0], node("UCP", inner[0], _AND, inner[1]))
    return node("VP", first, _AND, second)


def _append(phrase: Tree, more: Sequence[Tree]) -> Tree:
    """`more` at the end of the innermost verb phrase."""
    *others, last = phrase.children
    if last.label == "VP":
        return node("VP", *others, _append(last, more))
    return node("VP", *phrase.children, *more)
