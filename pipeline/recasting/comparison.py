"""How two forms differ, in words that a reader knows."""

from mimicap.pipeline.recasting.form import Form, Slot

# Each trait of a form, with what it costs, in tree edits, to lack it.
Traits = dict[str, float]

_KINDS = {
    "statement": "a full sentence",
    "fragment": "a fragment",
    "question": "a question",
    "command": "a command",
    "inversion": "the verb before the subject",
}
_LINKS = {
    "participle": "a participle",
    "relative": "a relative clause",
    "object relative": "a relative clause with its own subject",
    "and": "a second verb",
    "clause": "a second clause",
    "while": "a subordinate clause",
    "subordinate": "a subordinate clause",
    "to": "an infinitive",
}
# Forms are told apart by their first verbs. Later ones count only through the tree edit distance.
_VERBS_COMPARED = 2
# The cost of a participle or an infinitive that only follows the main verb.
_TRAILING = 3.5
# "The video shows" is a subject and a verb like any other, so a caption may have it where the exemplar does not.
_SEEING = 'a phrase such as "we see"'


def traits(form: Form) -> Traits:
    found = {_KINDS[form.kind]: 12.0}
    if form.opening:
        found[f"an opening {form.opening}"] = 9
    if form.lead:
        found[_SEEING if form.lead in ("video", "we", "you") else "words that present the subject"] = 9
        _add_verb(found, Slot("main", form.lead_verb._replace(copula=False)), first=True)
    if form.asks:
        found["a question word"] = 9
    if form.framed:
        found['a phrase with "of"'] = 7 if form.kind == "fragment" or form.lead else 0.5
    if form.subject_phrase:
        found["a phrase after the subject"] = 0.5
    for number, slot in enumerate(form.slots[:_VERBS_COMPARED]):
        heads_fragment = number == 0 and form.kind == "fragment"
        _add_verb(found, slot, first=heads_fragment or slot.link == "main")
    return found


def _add_verb(found: Traits, slot: Slot, first: bool) -> None:
    if slot.link != "main":
        name = _LINKS[slot.link] + {"front": " at the start", "subject": " after the subject", "rest": ""}[slot.place]
        trailing = slot.link in ("participle", "to") and slot.place == "rest" and not first
        found[f"{name} again" if name in found else name] = _TRAILING if trailing else 9
    if not first:
        return
    if slot.verb.passive and slot.verb.tense not in ("can", "could"):
        found["the passive"] = 8
    if slot.verb.finite and slot.link == "main":
        tense = f"the {slot.verb.tense} tense" if slot.verb.tense in ("present", "past") else "a modal verb"
        found[tense] = 8 if tense == "a modal verb" else 3
        if slot.verb.perfect:
            found["the perfect"] = 2
        if slot.verb.progressive:
            found["the progressive"] = 2
        if slot.verb.copula:
            found['"be" as the main verb'] = 1.5


def lacking(wanted: Traits, got: Traits) -> Traits:
    return {name: cost for name, cost in wanted.items() if name not in got}


def surplus(wanted: Traits, got: Traits) -> Traits:
    return {name: cost for name, cost in got.items() if name not in wanted and name != _SEEING}


def mismatch(wanted: Traits, got: Traits) -> float:
    return sum(lacking(wanted, got).values()) + sum(surplus(wanted, got).values())


def difference(wanted: Traits, got: Traits) -> str | None:
    """As in "lacks the passive". None in spite of a lesser trait, or of a last verb that the draft brings with it."""
    missing = [name for name, cost in lacking(wanted, got).items() if cost > 1]
    added = [name for name, cost in surplus(wanted, got).items() if cost > 1 and cost != _TRAILING]
    if not missing and not added:
        return None
    *others, last = dict.fromkeys(name.removesuffix(" again") for name in missing or added)
    listed = f"{', '.join(others)} and {last}" if others else last
    return f"lacks {listed}" if missing else f"adds {listed}"
