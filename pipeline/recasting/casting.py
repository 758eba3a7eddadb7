"""Gives each verb of the exemplar something true to say, or leaves it out."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from mimicap.pipeline.recasting import lexicon
from mimicap.pipeline.recasting.choices import Choices, DeadEnd
from mimicap.pipeline.recasting.chunks import VerbForm
from mimicap.pipeline.recasting.form import Slot
from mimicap.pipeline.recasting.scene import Action, Entity, Scene
from mimicap.pipeline.recasting.tokens import Token

MAX_VERBS = 3
_VERBLESS = -1
# True of any video, for a form that needs a second clause when the scene has none.
_CAMERA = Entity(Token("the", "DT"), [], [Token("camera", "NN")], plural=False)
_ROLLS = Action("roll", drafted=False)
_WE = Entity(None, [], [Token("we", "PRP")], plural=True)
_SEE = Action("see", drafted=False)


class Part(NamedTuple):
    """What fills a slot. `subject` is None where it is the scene's own."""

    slot: Slot
    action: Action
    subject: Entity | None = None


def cast(scene: Scene, slots: Sequence[Slot], choices: Choices, *, presented: bool) -> list[Part]:
    """The filled slots, in order. A subject that is `presented`, or a fragment, can do without a verb."""
    slots = list(slots[:MAX_VERBS]) if presented else _with_main(slots)
    usable = [at for at, slot in enumerate(slots) if slot.link != "object relative" or presented]
    usable.sort(key=lambda at: (slots[at].link != "main", slots[at].place == "front"))
    spare = len(slots)
    if presented:
        slots.append(Slot("participle", VerbForm("none", progressive=True)))
        options = [*usable, _VERBLESS, spare] if usable else [spare, _VERBLESS]
    else:
        slots.append(Slot("and", VerbForm()))
        options = usable
    main = choices.pick("main action", options)
    parts: list[Part] = []
    if main == _VERBLESS:
        return parts
    for at, slot in enumerate(slots):
        if at == main:
            parts.append(Part(slot, scene.main))
            continue
        fillers: list[tuple[Action, Entity | None] | None] = list(_fillers(scene, slots, at, main, parts))
        if at == spare:
            fillers = [None, *(filler for filler in fillers if filler and filler[0].drafted and parts)]
        elif slot.link != "main":
            fillers.append(None)
        if filler := choices.pick(("verb", at), fillers):
            parts.append(Part(slot, *filler))
    _judge_order(scene, parts, choices)
    return parts


def _with_main(slots: Sequence[Slot]) -> list[Slot]:
    main = next((at for at, slot in enumerate(slots) if slot.link == "main"), None)
    if main is None:
        return [*(slot for slot in slots if slot.place == "front"), Slot("main", VerbForm(progressive=True))]
    return [*slots[: min(main, 1)], *slots[main:]][:MAX_VERBS]


def _fillers(
    scene: Scene, slots: Sequence[Slot], at: int, main: int, parts: Sequence[Part]
) -> list[tuple[Action, Entity | None]]:
    slot = slots[at]
    if slot.link == "to":
        return []
    if slot.link == "object relative":
        return [(_SEE, _WE)] if slot.place == "subject" else []
    if at + 1 == main and slots[main].link == "to":
        return [(action, None) for action in scene.actions[1:] if action.verb in ("use", "appear") and action.leads]
    taken = [part.action for part in parts]
    found: list[tuple[Action, Entity | None]] = []
    if slot.link in ("clause", "subordinate") and (parts or slot.place == "front"):
        found += [(other.actions[0], other.subject) for other in scene.others if other.actions[0] not in taken]
    for action in scene.actions[1:]:
        repeats = any(action is other or (action.verb == other.verb and not action.drafted) for other in taken)
        bare_posture = action.leads and action.verb in lexicon.POSTURE_VERBS and not action.phrases
        if bare_posture and slot.link in ("relative", "subordinate", "clause"):
            continue
        lasting = action.verb == "have" and not action.drafted
        if lasting and not (slot.verb.finite and {slot.link, slots[main].link} <= {"main", "and", "relative"}):
            continue
        if not repeats and (not action.leads or _can_lead(action, slots, at, main)):
            found.append((action, None))
    if slot.link in ("clause", "subordinate") and _ROLLS not in taken and (parts or slot.place == "front"):
        found.append((_ROLLS, _CAMERA))
    return found


def _can_lead(action: Action, slots: Sequence[Slot], at: int, main: int) -> bool:
    """Whether an action that prepares the main one reads well in this slot."""
    slot, main_slot = slots[at], slots[main]
    if action.verb in ("use", "face", "stand") and at > main:
        return slot.link in ("participle", "while", "subordinate", "and") and main_slot.place == "rest"
    if action.verb == "be" and at > main:
        # "A man who is cooking is in a kitchen."
        return slot.link == "main" and main_slot.place == "subject" and main_slot.link == "relative"
    if at > main:
        return False
    if action.verb not in ("be", "appear"):
        return True
    if slot.place == "rest":
        joined = main_slot.link in ("and", "clause", "participle") or (
            action.verb == "appear" and main_slot.link == "while"
        )
        return joined and (slot.verb.finite or slot.verb.passive)
    caught = action.verb == "appear" and slot.link == "participle"
    return caught or slot.link == "relative" or (slot.link == "participle" and slot.verb.passive)


def _judge_order(scene: Scene, parts: Sequence[Part], choices: Choices) -> None:
    """An "and" tells of one thing after another, so the draft's order stands, and preparations come first."""
    for before, part in pairwise(parts):
        if part.subject or before.subject:
            continue
        if part.slot.link in ("and", "clause"):
            if before.action.drafted and part.action.drafted and before.action.position > part.action.position:
                raise DeadEnd
            choices.awkwardness += 2 * part.action.leads + (before.action.verb == "be") * 0.5
        if part.action.object and part.action.object.is_pronoun and before.action.position > part.action.position:
            raise DeadEnd
    for at, part in enumerate(parts):
        refers = part.action.object is not None and part.action.object.is_pronoun and part.action is not scene.main
        if refers and scene.main not in [earlier.action for earlier in parts[:at]]:
            raise DeadEnd
        # A minor fact makes a poor main clause when the draft's action is left to a modifier.
        if part.slot.link == "main" and not part.action.drafted and at:
            choices.awkwardness += 1.5
