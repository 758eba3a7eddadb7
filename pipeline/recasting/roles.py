"""What each phrase of an action is to it, which decides whether the phrase can move or go."""

from collections.abc import Sequence

from mimicap.pipeline.recasting import lexicon
from mimicap.pipeline.recasting.scene import Action, Phrase


def assign_roles(action: Action) -> None:
    """Decide which phrases belong to a noun, which can move, and which the verb cannot do without."""
    phrases: list[Phrase] = []
    for phrase in action.phrases:
        before = phrases[-1].entity if phrases else action.object
        if before and phrase.role == "clothing" and before.is_person:
            before.phrases.append(phrase)
            continue
        if phrase.role == "clothing":
            phrase.role = "other"
        if phrase.entity and phrase.role == "other" and not phrase.entity.refers_back:
            locates = phrase.preposition in lexicon.STATIC_PREPOSITIONS - {"by"}
            moves = action.verb in lexicon.MOTION_VERBS
            if phrase.preposition == "with" and phrase.entity.is_a(lexicon.TOOLS) and action.object:
                phrase.role = "tool"
            elif not phrases and locates and not action.object and action.verb in lexicon.POSTURE_VERBS | {"be"}:
                phrase.role = "place"
            elif not phrases and (moves or action.verb in lexicon.HANDLING_VERBS) and locates:
                phrase.role = "spot"
            elif not phrases and moves and phrase.preposition in lexicon.PATH_PREPOSITIONS:
                phrase.static = _static_preposition(phrase)
                phrase.role = "place" if phrase.static else "spot"
        aimed = phrase.preposition == "at" and action.verb in lexicon.AIMING_VERBS
        if phrase.role == "place" and (aimed or (before and not _locates_subject(action, phrases))):
            phrase.role = "other"
        phrases.append(phrase)
    action.phrases = phrases
    if action.object:
        complete = action.verb not in lexicon.PLACING_VERBS
    else:
        complete = action.verb in lexicon.COMPLETE_VERBS and not action.particle
    if phrases and not complete:
        phrases[0].required = True
    needed = [at for at, phrase in enumerate(phrases) if phrase.required or action.negated or _is_bound(phrase)]
    for phrase in phrases[: max(needed, default=-1) + 1]:
        phrase.required = True


def _static_preposition(path: Phrase) -> str:
    if not path.entity or path.preposition not in ("through", "down", "along", "across", "up", "around"):
        return ""
    if path.entity.is_a(lexicon.SURFACES):
        return "on"
    return "in" if path.entity.is_a(lexicon.ENCLOSURES) and path.preposition != "around" else ""


def _is_bound(phrase: Phrase) -> bool:
    """Whether the words before it are incomplete without it, as in "with a picture on it" and "from side to side"."""
    return phrase.entity is not None and (phrase.entity.head in ("it", "them") or phrase.preposition in ("as", "like"))


def _locates_subject(action: Action, earlier: Sequence[Phrase]) -> bool:
    """The man who talks about a car on a road, or draws a boat on a lake, is in neither place."""
    depicts = action.verb in ("show", "watch", "draw", "paint", "describe", "discuss", "display", "film", "feature")
    return not depicts and not any(phrase.preposition in ("about", "at", "of") for phrase in earlier)
