"""Writes a scene as a whole sentence of the exemplar's kind."""

from collections.abc import Sequence
from dataclasses import replace

from mimicap.pipeline.recasting import lexicon
from mimicap.pipeline.recasting.casting import Part, cast
from mimicap.pipeline.recasting.choices import DeadEnd
from mimicap.pipeline.recasting.chunks import VerbForm
from mimicap.pipeline.recasting.clause_writer import ClauseWriter, extend
from mimicap.pipeline.recasting.form import Slot
from mimicap.pipeline.recasting.noun_writer import COMMA, leaf, node, stock_phrase
from mimicap.pipeline.recasting.scene import Phrase
from mimicap.pipeline.recasting.verb_writer import PARTICIPLE, can_be_passive, stack, verb_chain
from mimicap.pipeline.text.trees import Tree

_NEUTRAL_PICTURES = ("video", "view", "shot", "footage", "clip", "scene")


class SentenceWriter(ClauseWriter):
    def sentence(self) -> Tree:
        form = self.form
        if (members := self.scene.members) and self.choices.whether("members"):
            self.scene = members
        lead, lead_verb, slots = form.lead, form.lead_verb, form.slots
        main = next((at for at, slot in enumerate(slots) if slot.link == "main"), None)
        # "The video shows" takes the main verb's place, and leaves the action to a participle or relative clause.
        if form.kind == "statement" and main is not None and not (lead or form.asks or form.opening):
            later = [slot for slot in slots[main + 1 :] if slot.link in ("participle", "relative")]
            if not slots[main].verb.passive and self.choices.whether("presented"):
                lead, lead_verb, slots = "video", slots[main].verb, later
                lead = "this" if lead_verb.copula else lead
        if form.kind == "inversion":
            return self._inversion()
        parts = cast(self.scene, slots, self.choices, presented=bool(lead) or form.kind == "fragment")
        if lead != form.lead:
            self.form = replace(form, clipped=False)
            if not parts:
                raise DeadEnd
        self.said.update(part.action.restates for part in parts if part.action.restates)
        opening = self._opening([part for part in parts if part.slot.place == "front"])
        parts = [part for part in parts if part.slot.place != "front"]
        if lead:
            return self._presentation(opening, lead, lead_verb, parts)
        if form.kind == "fragment":
            noun = self._framed(parts)
            return node("FRAG", *opening, noun) if opening else noun
        if form.kind == "question":
            return self._question(parts)
        statement = self._statement(opening, parts)
        if form.asks:
            return node("SBAR", node("WHADVP", leaf("WRB", "why" if form.asks == "why" else "how")), statement)
        return statement

    def _opening(self, parts: Sequence[Part]) -> list[Tree]:
        if parts:
            slot, action, _ = parts[0]
            if slot.link == "to":
                if action.verb in lexicon.STATIVE_VERBS or not any(p.role == "tool" for p in action.phrases):
                    raise DeadEnd
                return [node("S", self.predicate(parts, VerbForm("to"))), COMMA]
            if action.verb == "appear" and not action.drafted:
                return [node("S", node("VP", leaf("VBN", "caught"), stock_phrase("on", "", "camera"))), COMMA]
            return [*self.adjunct(parts, None), COMMA]
        if self.form.opening == "adverb":
            adverb = self.scene.main.adverb
            self.fronted = self.scene.main if adverb.endswith("ly") else None
            return [node("ADVP", leaf("RB", adverb if self.fronted else "here")), COMMA]
        if self.form.opening == "phrase":
            phrase = self.choices.pick("opening", [*self._frontable(), None])
            return [*self.phrase(phrase, moved=True), COMMA] if phrase else [stock_phrase("in", "this", "video"), COMMA]
        return []

    def _frontable(self) -> list[Phrase]:
        phrases = [
            phrase
            for phrase in self.movable(("place", "tool", "spot"))
            if not phrase.required and (phrase.static or phrase.preposition not in lexicon.PATH_PREPOSITIONS)
        ]
        worn = [phrase for phrase in self.scene.subject.phrases if phrase.role in ("clothing", "place")]
        alone = len(self.scene.subject.phrases) == 1 and not self.scene.subject.partner
        return [*phrases, *(phrase for phrase in worn if alone and phrase not in self.said)]

    def _statement(self, opening: Sequence[Tree], parts: Sequence[Part]) -> Tree:
        joined = next((at for at, part in enumerate(parts) if part.slot.link == "clause"), len(parts))
        subject, predicate = self._subject_and_predicate(parts[:joined])
        first = node("S", *opening, subject, predicate)
        if joined == len(parts):
            return first
        return node("S", first, leaf("CC", "and"), self.clause(parts[joined:]))

    def _subject_and_predicate(self, parts: Sequence[Part], *, asks: bool = False) -> tuple[Tree, Tree]:
        early = [part for part in parts if part.slot.place == "subject"]
        rest = parts[len(early) :]
        if not rest or rest[0].slot.link != "main":
            raise DeadEnd
        slot, action, _ = rest[0]
        turned = slot.verb.passive and action.object and action is self.scene.main and can_be_passive(action)
        # "A bag can be held by a man" would say only that it is possible.
        turned = turned and slot.verb.tense not in lexicon.MODALS - {"will"}
        alone = not early and not any(known.place == "front" for known in self.form.slots)
        if turned and action.object and alone and self.choices.whether("object first", usually=True):
            target = self.topic(action.object)
            self.gap = action.object
            return target, self.passive(rest)
        subject = self.subject_phrase(early)
        return subject, self.predicate(rest, slot.verb, asks=asks)

    def _question(self, parts: Sequence[Part]) -> Tree:
        form, main = self.form, self.scene.main
        if main.negated or not parts:
            raise DeadEnd
        if form.asks_subject:
            return self._which(parts)
        parts = [part._replace(slot=part.slot._replace(link="subordinate")) if part.slot.link == "clause" else part
                 for part in parts]  # fmt: skip
        word = form.asks
        stranded = self.stranded(main)
        if word in ("what", "which", "who", "whom", "whose"):
            target = main.object if can_be_passive(main) else stranded.entity if stranded else None
            if target and parts[0].action is main and not target.partner:
                self.gap = target
                wh = node("WHNP", leaf("WP", "who" if target.is_person else "what"))
                self.said.update([stranded] if stranded else [])
                subject = self.subject_phrase([])
                return node("SBARQ", wh, _inverted(subject, self.with_gap(parts, stranded, asks=True)))
            word = "why"
        if word == "where":
            places = self.movable(("place", "spot"))
            if main.verb == "be" or any(phrase.required and main.object for phrase in places):
                word = "why"
            else:
                self.said.update(places)
        question = _inverted(*self._subject_and_predicate(parts, asks=True))
        return node("SBARQ", node("WHADVP", leaf("WRB", word)), question) if word else question

    def _which(self, parts: Sequence[Part]) -> Tree:
        """Asks "Which man is cooking?", since "Who is cooking?" would lose the subject."""
        subject = self.scene.subject
        own = subject.determiner
        if (own and own.tag == "PRP$") or subject.partner or subject.head in lexicon.PRONOUNS | lexicon.QUANTITIES:
            raise DeadEnd
        if subject.nouns[0].tag == "NNP" or parts[0].slot.link != "main":
            raise DeadEnd
        noun = self.noun_phrase(subject, determiner=None if own and own.tag == "CD" else "", subject=True)
        wh = node("WHNP", leaf("WDT", "which"), *noun.children)
        return node("SBARQ", wh, node("SQ", self.predicate(parts, parts[0].slot.verb)))

    def _inversion(self) -> Tree:
        """As in "On a sofa sits a cat", "In a kitchen is a man cooking" and "Cooking rice is a man"."""
        scene, main = self.scene, self.scene.main
        if scene.subject.is_pronoun or main.negated:
            raise DeadEnd
        plain = VerbForm(self.tense)
        be = stack(verb_chain("be", plain, scene.subject.plural), [])
        doing = [Part(Slot("participle", PARTICIPLE), main)]
        if not self.form.opening:
            if not main.object and not any(phrase.drafted for phrase in main.phrases):
                raise DeadEnd
            return node("SINV", self.predicate(doing, PARTICIPLE), be, self.topic(scene.subject))
        phrase = self.choices.pick("opening", [*self.movable(("place", "spot")), None])
        first = main.phrases[0] if main.phrases else None
        if phrase and phrase is first and not main.object and not main.passive and not main.particle:
            inverts = main.verb in (lexicon.POSTURE_VERBS | lexicon.MOTION_VERBS | {"be"})
            if inverts:
                verb = stack(verb_chain(main.verb, plain, scene.subject.plural), [])
                return node("SINV", *self.phrase(phrase), verb, self.topic(scene.subject))
        if phrase and (phrase.required or phrase.role != "place"):
            raise DeadEnd
        opening = self.phrase(phrase, moved=True) if phrase else [stock_phrase("in", "this", "video")]
        self.choices.awkwardness += 2
        return node("SINV", *opening, be, self.described(doing))

    def _presentation(self, opening: Sequence[Tree], lead: str, form: VerbForm, parts: Sequence[Part]) -> Tree:
        """The scene after "there is", "we see", "watch" or the like."""
        asks = self.form.kind == "question"
        exists = lead in ("there", "here", "this", "it")
        if exists and self.scene.subject.is_pronoun:
            raise DeadEnd
        names = exists and (lead in ("there", "it") or not parts or parts[0].slot.word != "how")
        shown = self._framed(parts, indefinite=lead == "there") if names else self._perceived(lead, parts)
        if lead in ("watch", "look at", "see", "meet"):
            verb, *preposition = lead.split()
            if verb == "meet" and not self.scene.subject.is_person:
                verb = "see"
            complement = node("PP", leaf("IN", "at"), shown) if preposition else shown
            return node("S", *opening, stack(verb_chain(verb, form, True), [complement]))
        form = VerbForm(form.tense, perfect=form.perfect)
        # "There is a man and a woman", "this is a group of people": the verb goes by the first noun.
        first = self.gap or self.scene.subject
        single = first.determiner is not None and first.determiner.word in ("a", "an") and first.core is first
        plural = first.plural and names and not (self.framed or single or first.head in lexicon.GROUPS)

        if lead == "video":
            subject, verb, plural = node("NP", leaf("DT", "the"), leaf("NN", "video")), "show", False
        elif lead in ("we", "you"):
            subject, verb, plural = node("NP", leaf("PRP", lead)), "see", True
        elif lead == "it":
            subject, verb, plural = node("NP", leaf("PRP", "it")), "be", False
        elif lead == "this":
            subject, verb = node("NP", leaf("DT", "these" if plural else "this")), "be"
        else:
            subject, verb = node("NP", leaf("EX", lead)), "be"
        predicate = stack(verb_chain(verb, form, plural, needs_auxiliary=asks), [shown])
        if not asks:
            return node("S", *opening, subject, predicate)
        question = _inverted(subject, predicate)
        return node("SBARQ", node("WHADVP", leaf("WRB", "why")), question) if self.form.asks else question

    def _perceived(self, lead: str, parts: Sequence[Part]) -> Tree:
        """What is seen: "a man cooking", "a man cook" or "how a man cooks"."""
        slot = parts[0].slot if parts else None
        if slot and slot.link == "subordinate" and not parts[0].subject:
            word = "as" if lead == "watch" and slot.word != "how" else "how"
            opener = leaf("IN", "as") if word == "as" else node("WHADVP", leaf("WRB", "how"))
            subject = self.subject_phrase([])
            return node("SBAR", opener, node("S", subject, self.predicate(parts, slot.verb._replace(passive=False))))
        bare = slot is not None and slot.verb.tense == "base" and lead in ("watch", "see", "we", "you")
        if bare and not parts[0].action.is_stative and not parts[0].action.passive:
            subject = self.subject_phrase([])
            return node("S", subject, self.predicate(parts, VerbForm("base")))
        return self.described(parts)

    def _framed(self, parts: Sequence[Part], *, indefinite: bool = False) -> Tree:
        """The scene as a noun phrase, and that perhaps after "video of". A "close-up of" might not be true."""
        form = self.form
        usual = form.framed and not self.scene.subject.of
        if form.lead in ("there", "it") or not self.choices.whether("framed", usually=usual):
            return self.described(parts, indefinite=indefinite)
        noun = form.first_noun if form.first_noun in _NEUTRAL_PICTURES else "video"
        words = [leaf("NN", noun)]
        if noun == "video" and self.choices.whether("video clip"):
            words.append(leaf("NN", "clip"))
        if (form.determiner or form.lead) and noun != "footage":
            words.insert(0, leaf("DT", "a"))
        self.framed = True
        shown = self.described(parts, indefinite=True)
        return extend(node("NP", *words), [node("PP", leaf("IN", "of"), shown)])


def _inverted(subject: Tree, predicate: Tree) -> Tree:
    auxiliary, *rest = predicate.children
    if auxiliary.word not in lexicon.BE | lexicon.HAVE | lexicon.DO | lexicon.MODALS:
        raise DeadEnd
    return node("SQ", auxiliary, subject, *rest)
