"""Joins a draft and its facts into one scene."""

from collections.abc import Sequence

from mimicap.pipeline.recasting import lexicon
from mimicap.pipeline.recasting.inflection import singular
from mimicap.pipeline.recasting.noun_reader import keep_adjectives
from mimicap.pipeline.recasting.restatements import belongings, restatements
from mimicap.pipeline.recasting.scene import Action, Clause, Entity, Phrase, Scene
from mimicap.pipeline.recasting.tokens import ADJECTIVE_TAGS, Token
from mimicap.pipeline.text.trees import Tree

_POSTURES = lexicon.POSTURE_VERBS | lexicon.MOTION_VERBS


def build_scene(draft: Sequence[Clause], facts: Sequence[Clause]) -> Scene:
    scene = Scene(draft[0].subject, list(draft[0].actions), [])
    for clause in draft[1:]:
        if clause.subject.is_pronoun and clause.subject.head == pronoun(scene.subject):
            scene.actions += clause.actions
        else:
            scene.others.append(clause)
    for action in scene.actions[1:]:
        if (phrase := _as_phrase(action)) and not scene.subject.partner:
            scene.actions.remove(action)
            _add_phrase(scene, scene.subject, phrase)
    # "Indoors" comes last, since any named place says more.
    for clause in sorted(facts, key=lambda clause: any(map(_as_setting, clause.actions))):
        _add_fact(scene, clause)
    scene.actions += restatements(scene)
    scene.belongings = belongings(scene)
    return scene


def pronoun(entity: Entity) -> str | None:
    """None for a person whose sex the draft does not give."""
    if entity.is_pronoun:
        return entity.head
    if entity.plural or entity.core.plural:
        return "they"
    if entity.head in lexicon.MEN:
        return "he"
    if entity.head in lexicon.WOMEN:
        return "she"
    unknown = entity.is_person or entity.determiner is None or entity.head.endswith(("er", "or", "ist"))
    return None if unknown else "it"


def _add_fact(scene: Scene, clause: Clause) -> None:
    entity = _referent(scene, clause.subject)
    for action in clause.actions:
        action.drafted = False
        if setting := _as_setting(action):
            placed = any(known.role == "place" for known in (*scene.main.phrases, *scene.subject.phrases))
            if entity is scene.subject and not placed:
                _add_phrase(scene, entity, setting)
            continue
        phrase = _as_phrase(action) or _as_feature(action)
        adjectives = _as_adjectives(action)
        if entity and adjectives:
            if not entity.known and not entity.adjectives and entity.nouns[0].tag in ("NN", "NNS"):
                entity.known = [] if entity.head in lexicon.PRONOUNS else adjectives
        elif entity and phrase:
            phrase.drafted = False
            _add_phrase(scene, entity, phrase)
        elif entity is scene.subject:
            postures = [known for known in (action, *scene.actions) if known.verb in _POSTURES]
            action.leads = action.verb in _POSTURES
            if all(action.verb != known.verb for known in scene.actions) and not (action.leads and postures[1:]):
                scene.actions.append(action)
        elif not clause.subject.is_pronoun:
            scene.others.append(Clause(clause.subject, [action]))


def _referent(scene: Scene, mention: Entity) -> Entity | None:
    if mention.is_pronoun:
        return scene.subject if pronoun(scene.subject) in (mention.head, None) and mention.head != "it" else None
    if mention.determiner and mention.determiner.word in ("a", "an", "another"):
        return None
    if mention.partner:
        return scene.subject if scene.subject.partner and scene.subject.head == mention.head else None
    for entity in scene.entities():
        # What is true of the man is not thereby true of "a man and a woman".
        if singular(mention.core.head) in (singular(entity.head), singular(entity.core.head)):
            return None if entity.partner else entity
    return None


def _as_phrase(action: Action) -> Phrase | None:
    """What "is in a kitchen" or "wears a hat" says, without its verb."""
    if action.negated:
        return None
    if action.verb == "wear" and action.object and not action.phrases and action.object.is_a(lexicon.CLOTHES):
        return Phrase("clothing", "with" if action.object.is_a(lexicon.ACCESSORIES) else "in", action.object)
    if action.verb in ("be", "dress") and not action.object and len(action.phrases) == 1:
        phrase = action.phrases[0]
        if phrase.entity and phrase.preposition == "in" and phrase.entity.is_a(lexicon.CLOTHES):
            return Phrase("clothing", "in", phrase.entity)
        if phrase.role == "place":
            return Phrase("place", phrase.preposition, phrase.entity)
    return None


def _as_feature(action: Action) -> Phrase | None:
    """What "has long hair" or "holds a spoon" says, with "with"."""
    simple = action.object and not (action.phrases or action.particle or action.negated or action.object.refers_back)
    if not simple or not action.object or action.verb != ("hold" if action.ongoing else "have"):
        return None
    keep_adjectives(action.object)
    return Phrase("feature", "with", action.object, verb=action.verb)


def _as_setting(action: Action) -> Phrase | None:
    """What "is outdoors" says, as that adverb or as "in an outdoor setting"."""
    said = [leaf.word for phrase in action.phrases for tree in phrase.trees for leaf in tree.leaves()]
    said += [action.object.head] if action.object else []
    if action.verb != "be" or action.negated or said not in (["indoors"], ["outdoors"]):
        return None
    adverb = str(said[0])
    setting = Entity(Token("an", "DT"), [], [Token(adverb[:-1], "JJ"), Token("setting", "NN")], plural=False)
    return Phrase("place", "in", setting, (Tree("ADVP", (Tree("RB", word=adverb),)),), drafted=False)


def _as_adjectives(action: Action) -> list[Token]:
    if action.verb != "be" or action.negated or action.object or len(action.phrases) != 1:
        return []
    leaves = [leaf for tree in action.phrases[0].trees for leaf in tree.leaves()]
    tokens = [Token(leaf.word or "", "CC" if leaf.word == "and" else "JJ") for leaf in leaves]
    plain = all(leaf.word in lexicon.PLAIN_ADJECTIVES or leaf.word == "and" for leaf in leaves)
    attributive = len(leaves) == 1 and leaves[0].label in ADJECTIVE_TAGS and not tokens[0].word.startswith("a")
    return tokens if plain or attributive else []


def _add_phrase(scene: Scene, entity: Entity, phrase: Phrase) -> None:
    assert phrase.entity
    if not phrase.drafted and any(singular(e.head) == singular(phrase.entity.head) for e in scene.entities()):
        return
    if phrase.role == "clothing":
        keep_adjectives(phrase.entity)
    if entity is scene.subject and phrase.role == "place" and not scene.main.negated:
        placed = [known for known in (*scene.main.phrases, *entity.phrases) if known.role == "place"]
        if scene.main.is_open_ended and not entity.phrases:
            entity.phrases.append(phrase)
        elif all((known.static or known.preposition) != phrase.preposition for known in placed):
            scene.main.phrases.append(phrase)
    elif all(known.role != phrase.role for known in entity.phrases):
        entity.phrases.append(phrase)
