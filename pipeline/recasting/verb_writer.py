"""Writes an action as a verb phrase, in any tense, aspect and voice."""

from collections.abc import Sequence

from mimicap.pipeline.recasting import lexicon
from mimicap.pipeline.recasting.choices import DeadEnd
from mimicap.pipeline.recasting.chunks import VerbForm
from mimicap.pipeline.recasting.inflection import inflect
from mimicap.pipeline.recasting.noun_writer import NounWriter, leaf, node, stock_phrase
from mimicap.pipeline.recasting.scene import Action, Entity
from mimicap.pipeline.recasting.tokens import is_animate
from mimicap.pipeline.text.trees import Tree

PARTICIPLE = VerbForm("none", progressive=True)
_FIRST_TAG = {"past": "VBD", "none": "VBG"}
_BE = {("VBZ", False): "is", ("VBP", True): "are", ("VBD", False): "was", ("VBD", True): "were"}


def verb_chain(verb: str, form: VerbForm, plural: bool, *, needs_auxiliary: bool = False) -> list[Tree]:
    """The auxiliaries, then the verb: "has", "been", "running". Each sets the tag of the next."""
    chain = []
    tag = ("VBP" if plural else "VBZ") if form.tense == "present" else _FIRST_TAG.get(form.tense, "VB")

    def add(lemma: str) -> None:
        irregular = _BE.get((tag, plural)) if lemma == "be" else None
        chain.append(leaf(tag, irregular or inflect(lemma, tag)))

    if form.tense == "to":
        chain.append(leaf("TO", "to"))
    elif form.tense in lexicon.MODALS:
        # "Should" or "might" would put in doubt what the draft states.
        chain.append(leaf("MD", form.tense if form.tense in ("will", "could") else "can"))
    if form.perfect:
        add("have")
        tag = "VBN"
    if form.progressive and form.tense != "none":
        add("be")
        tag = "VBG"
    if form.passive:
        if form.tense != "none" or form.progressive:
            add("be")
        tag = "VBN"
    if needs_auxiliary and not chain and form.finite and verb != "be":
        add("do")
        tag = "VB"
    add(verb)
    return chain


def stack(chain: Sequence[Tree], complements: Sequence[Tree]) -> Tree:
    """A verb phrase for each verb of the chain, one inside the other. An adverb joins the verb before it."""
    children = list(complements)
    for word in reversed(chain[1:]):
        children = [node("VP", word, *children)] if word.label not in ("RB", "ADVP") else [word, *children]
    return node("VP", chain[0], *children)


def can_be_passive(action: Action) -> bool:
    """Whether the object can stand first, as the subject of a passive or the head of a relative clause."""
    target = action.object
    if not target or target.refers_back or action.verb in lexicon.NO_PASSIVE or action.negated:
        return False
    if action.verb in ("take", "do", "shake", "enter", "leave") or target.head in ("way", "fun", "time", "home"):
        return False
    return not any(phrase.required and (not phrase.entity or phrase.entity.refers_back) for phrase in action.phrases)


class VerbWriter(NounWriter):
    """`gap` is an object that was written earlier, or asked about. `fronted` is the action whose adverb was."""

    gap: Entity | None = None
    fronted: Action | None = None
    before_infinitive = False

    def verb_phrase(self, action: Action, form: VerbForm, subject: Entity, *, asks: bool = False) -> Tree:
        """With `asks`, the phrase begins with an auxiliary."""
        plural = subject.plural
        if form.copula:
            form = form._replace(progressive=True)
        if action.passive:
            form = form._replace(passive=True, progressive=action.ongoing and (form.progressive or not form.finite))
            return self.simple_verb_phrase(action, form, plural, asks)
        # "A man can cook" tells of a skill, and "a man can be seen cooking" of the video.
        possible = form.tense in lexicon.MODALS - {"will"}
        located = action.is_location
        if possible and not asks and not action.negated:
            return self._seen(action, VerbForm(form.tense, passive=True), subject, located)
        if form.passive and not action.negated and self.choices.whether((action, "seen"), usually=True):
            return self._seen(action, form, subject, located)
        stative = action.is_stative
        if action.verb == "appear" and not action.drafted and not self.before_infinitive and form.progressive:
            chain = verb_chain("be", form._replace(progressive=False, passive=False), plural)
            self.choices.awkwardness += 3
            return stack(chain, self.complements(action))
        if form.tense == "none" and located:
            return self._seen(action, VerbForm("none", passive=True), subject, located)
        if form.tense == "none" and stative and action.verb != "contain":
            self.choices.awkwardness += 6
        progressive = form.tense == "none" or (form.progressive and not stative)
        return self.simple_verb_phrase(action, form._replace(passive=False, progressive=progressive), plural, asks)

    def simple_verb_phrase(self, action: Action, form: VerbForm, plural: bool, asks: bool = False) -> Tree:
        chain = verb_chain(action.verb, form, plural, needs_auxiliary=asks or action.negated)
        if action.negated:
            if not form.finite:
                raise DeadEnd
            chain.insert(1, leaf("RB", "not"))
        complements = self.complements(action)
        if action.adverb and action is not self.fronted:
            adverb = node("ADVP", leaf("RB", action.adverb))
            if len(chain) > 1:
                chain.insert(-1, adverb)
            elif action.adverb.endswith("ly"):
                complements.append(adverb)
            else:
                return node("VP", adverb, *chain, *complements)
        return stack(chain, complements)

    def complements(self, action: Action) -> list[Tree]:
        found = [node("PRT", leaf("RP", action.particle))] if action.particle else []
        if action.object and action.object is not self.gap:
            target = self.noun_phrase(action.object)
            found.insert(0 if target.children[0].label == "PRP" else len(found), target)
        found += self.phrases(action.phrases)
        # "On a pole, a man stands" leaves its verb stranded.
        if not found and any(phrase.drafted and phrase in self.said for phrase in action.phrases):
            self.choices.awkwardness += 9 if action.verb in lexicon.POSTURE_VERBS else 2
        if action is self.scene.main and not action.is_open_ended:
            found += self.padding()
        if action.verb == "appear" and not action.drafted and not self.before_infinitive:
            found.append(stock_phrase("on", "", "screen"))
        return found

    def passive_verb_phrase(self, action: Action, form: VerbForm, agent: Tree) -> Tree:
        """As in "is cut with a knife by a man". The agent is always named, since it is the draft's subject."""
        assert action.object
        chain = verb_chain(action.verb, form, action.object.plural)
        if action.adverb:
            chain.insert(max(len(chain) - 1, 1), node("ADVP", leaf("RB", action.adverb)))
        particle = [node("PRT", leaf("RP", action.particle))] if action.particle else []
        # Only a place may follow the agent: "by a man with a knife" would describe the man.
        count = len(action.phrases)
        while count and action.phrases[count - 1].role == "place" and not action.phrases[count - 1].required:
            count -= 1
        early = self.phrases([phrase for phrase in action.phrases[:count] if phrase.entity or phrase.required])
        # In "tells a story about a war" the phrase belongs to the object, and is out of place without it.
        self.choices.awkwardness += 3 * any(
            phrase.preposition == "about" and phrase in self.said for phrase in action.phrases
        )
        late = [*self.phrases(action.phrases[count:]), *self.padding()]
        by = node("PP", leaf("IN", "by"), agent)
        agent_last = bool(late) and agent.children[-1].label in ("VP", "SBAR")
        return stack(chain, [*particle, *early, *((*late, by) if agent_last else (by, *late))])

    def _seen(self, action: Action, form: VerbForm, subject: Entity, located: bool) -> Tree:
        """A passive that keeps the subject where it is: "is seen running", "dressed in a suit"."""
        restated = action.restates
        if action.verb == "wear" and action.object and restated and restated.preposition == "in":
            garment = node("PP", leaf("IN", "in"), self.noun_phrase(action.object))
            return stack(verb_chain("dress", form._replace(progressive=False), subject.plural), [garment])
        drawn = any(token.word in lexicon.ANIMATION for entity in self.scene.entities() for token in entity.nouns)
        ongoing = "show" if drawn or not is_animate(subject.core.head) else "film"
        chain = verb_chain(ongoing if form.progressive else "see", form, subject.plural)
        if located or (action.verb == "appear" and not action.drafted):
            return stack(chain, self.complements(action))
        if action.is_stative:
            raise DeadEnd
        self.choices.awkwardness += 4 * (not action.drafted)
        return stack(chain, [node("S", self.simple_verb_phrase(action, PARTICIPLE, subject.plural))])
