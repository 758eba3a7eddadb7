"""Other true ways to say parts of a scene, for a form that needs one more verb, or none."""

from mimicap.pipeline.recasting import lexicon
from mimicap.pipeline.recasting.inflection import singular
from mimicap.pipeline.recasting.scene import Action, Entity, Phrase, Scene
from mimicap.pipeline.recasting.tokens import is_animate

_FIXED_UTENSILS = {
    "treadmill": "on",
    **dict.fromkeys(("oven", "microwave", "stove", "grill", "keyboard", "computer"), "at"),
}


def restatements(scene: Scene) -> list[Action]:
    """Further verbs for a form that needs them, each of which follows from the scene."""
    main, subject = scene.main, scene.subject
    if main.negated:
        return []
    phrases = (*main.phrases, *([] if subject.partner else subject.phrases))
    found = [_as_action(phrase, scene) for phrase in phrases if not phrase.required]
    found.append(_preparation(main) if subject.is_person else None)
    toy = _plaything(main)
    if toy and toy.is_a(lexicon.TOYS):
        found.append(Action("have", object=toy, leads=True))
    if main.verb not in ("show", "be", "appear") and (not main.passive or is_animate(subject.core.head)):
        found.append(Action("appear", leads=True))
    drafted = {action.verb for action in scene.actions if action.drafted}
    actions = [action for action in found if action and action.verb not in drafted]
    for action in actions:
        action.drafted = False
    return actions


def _as_action(phrase: Phrase, scene: Scene) -> Action | None:
    main, thing = scene.main, phrase.entity
    if not thing or thing.refers_back:
        return None
    if phrase.role == "clothing":
        return Action("wear", object=thing, restates=phrase) if scene.subject.is_person else None
    if phrase.role == "feature":
        return Action(phrase.verb, object=thing, restates=phrase)
    if phrase in main.phrases and scene.subject.is_person and not main.passive:
        first = phrase is main.phrases[0]
        works = main.verb in lexicon.HANDLING_VERBS | {"type", "talk", "speak", "sing", "work", "run", "fry"}
        by_means = first and works and phrase.preposition in ("in", "on", "into") and thing.is_a(lexicon.UTENSILS)
        if phrase.role == "tool" or by_means:
            return Action("use", object=thing, restates=phrase, leads=True)
        if first and phrase.preposition in ("to", "into") and thing.head == "camera" and not main.object:
            return Action("face", object=thing, restates=phrase, leads=True)
    # "A dog is in a field and runs" would leave the main verb with nothing.
    others = main.object or any(other is not phrase and other.drafted for other in main.phrases)
    if phrase.role == "place" and main.verb != "be" and (others or not phrase.drafted):
        place = Phrase("fixed", phrase.static or phrase.preposition, thing, phrase.trees, required=True)
        # Where the facts give a posture, "stands in a kitchen" reads better than "is in a kitchen".
        resting = [known.verb for known in scene.actions[1:] if known.verb in ("stand", "sit") and not known.phrases]
        return Action(resting[0] if resting else "be", phrases=[place], restates=phrase, leads=True)
    return None


def _preparation(main: Action) -> Action | None:
    """What a person must be doing with the object in order to do the main thing to it."""
    target = main.object
    if not target or target.refers_back or main.particle or target.partner:
        return None
    handheld = main.verb in ("play", "use") and target.is_a(lexicon.HANDHELD)
    if handheld or (main.verb in lexicon.HOLDING_VERBS and (target.determiner or target.plural)):
        return Action("hold", object=target, leads=True)
    seat = lexicon.SEATS.get((main.verb, singular(target.head)))
    return Action("sit", phrases=[Phrase("fixed", seat, target, required=True)], leads=True) if seat else None


def _plaything(main: Action) -> Entity | None:
    first = main.phrases[0] if main.phrases and main.verb == "play" and not main.object else None
    return (
        first.entity
        if first and first.preposition == "with" and first.entity and not first.entity.refers_back
        else None
    )


def belongings(scene: Scene) -> list[Phrase]:
    main, target = scene.main, scene.main.object
    if main.negated or main.passive:
        return []
    found = [Phrase("other", "with", plaything)] if (plaything := _plaything(main)) else []
    if target and not main.particle and not target.refers_back and is_animate(scene.subject.core.head):
        handheld = main.verb == "play" and target.is_a(lexicon.HANDHELD)
        if seat := lexicon.SEATS.get((main.verb, singular(target.head))):
            found.append(Phrase("other", seat, target))
        elif main.verb == "ride" and target.determiner:
            found.append(Phrase("other", "in" if target.head in ("car", "boat") else "on", target))
        elif handheld or main.verb in lexicon.HANDLING_VERBS | {"have"}:
            found += [] if main.verb == "have" and main.ongoing else [Phrase("other", "with", target)]
    for action in scene.actions:
        if action.restates and action.object and action.verb in ("use", "face"):
            fixed = _FIXED_UTENSILS.get(singular(action.object.head), "with")
            found.append(Phrase("other", "in front of" if action.verb == "face" else fixed, action.object))
    return found
