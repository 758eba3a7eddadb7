"""Extra facts about a caption's nouns: which questions to ask, and which answers to believe."""

from collections.abc import Sequence, Set
from itertools import takewhile
from typing import NamedTuple

from mimicap.pipeline.drafting.nouns import PEOPLE, has_colour
from mimicap.pipeline.drafting.questions import Answer, Question
from mimicap.pipeline.drafting.words import COLOURS, DETERMINERS, FUNCTION_WORDS, content_words, is_progressive, nouns

POSTURES = frozenset({"standing", "sitting", "lying", "running", "walking", "kneeling"})
# An answer that ends in one of these has named nothing yet.
VAGUE = COLOURS | {
    *("background", "center", "dark", "foreground", "front", "image", "large", "light", "middle", "object", "small"),
    *("something", "unknown", "video", "wooden"),
}
MOST_COLOURS = 3
LONGEST_PHRASE = 3
STOP = ".,\n"
# Later words need less, since synonyms share their probability: "a red shirt", "a red top".
LATER_WORDS = 0.35


class Probe(NamedTuple):
    """A question whose answer is a fact, if its first content word has at least `threshold` probability.

    With `choices`, the fact is the answer's first word, which must be one of them, put into `form`.
    """

    question: Question
    threshold: float
    choices: Set[str] = frozenset()
    form: str = ""


def probes(caption: str) -> list[Probe]:
    """What is worth asking about this caption's subject and things."""
    # In any other form, the verb cannot be told from the nouns.
    if not is_progressive(caption) or not (things := nouns(caption)):
        return []
    subject = things[0]
    be = _copula(subject)
    the = f"The {subject} {be}"
    found = [
        _phrase(f"Where {be} the {subject}?", f"{the} in", 0.5),
        _choice("Is the scene indoors or outdoors?", "The scene is set", 0.7, {"indoors", "outdoors"}, the + " {}"),
    ]
    if subject in PEOPLE:
        found.append(_phrase(f"What is the {subject} wearing?", f"{the} wearing", 0.6))
        found.append(_phrase(f"What is the {subject} holding?", f"{the} holding", 0.45))
    # A "person" is most often a pair of hands, whose posture and hair the model would guess.
    if subject != "person" and be == "is":
        found.append(_choice(f"What is the {subject}'s posture?", the, 0.65, POSTURES, the + " {}"))
    if subject in PEOPLE - {"person"}:
        has = f"The {subject} has"
        found.append(_choice(f"What is the {subject}'s hair like?", has, 0.6, {"long", "short"}, has + " {} hair"))
    for thing in filter(has_colour, things[:MOST_COLOURS]):
        opening = f"The {thing} {_copula(thing)}"
        found.append(_choice(f"What color {_copula(thing)} the {thing}?", opening, 0.6, COLOURS, opening + " {}"))
    return found


def checked_fact(probe: Probe, answer: Answer, caption: str) -> str | None:
    """The answer's first phrase as a sentence, if the model is sure of it and the caption does not say it already."""
    opening = probe.question.opening
    if not answer.text.startswith(f"{opening} ") or not answer.probabilities:
        return None
    said = list(zip(answer.text.lower().split(), answer.probabilities, strict=True))[len(opening.split()) :]
    if probe.choices:
        word, probability = said[0]
        sure = word in probe.choices and probability >= probe.threshold
        return probe.form.format(word).lower() if sure and word not in content_words(caption) else None
    article = [word for word, _ in said[:1] if word in DETERMINERS]
    phrase = list(takewhile(lambda pair: pair[0] not in FUNCTION_WORDS, said[len(article) :]))
    after = [word for word, _ in said[len(article) + len(phrase) :]]
    if not phrase or len(phrase) > LONGEST_PHRASE or after[:1] == ["of"]:
        return None
    words, probabilities = zip(*phrase, strict=True)
    sure = probabilities[0] >= probe.threshold and min(probabilities) >= LATER_WORDS
    if not sure or words[-1] in VAGUE or words[-1] in content_words(caption):
        return None
    return " ".join([opening.lower(), *article, *words])


def agreed(answers: Sequence[Answer]) -> Answer:
    """For a model that gives no probabilities: a word is certain if all the answers have it, and else it is not."""
    others = [answer.text.lower().split() for answer in answers[1:]]
    text = answers[0].text
    return Answer(text, [float(all(word in other for other in others)) for word in text.lower().split()])


def _phrase(prompt: str, opening: str, threshold: float) -> Probe:
    return Probe(Question(prompt, opening, STOP, max_tokens=7), threshold)


def _choice(prompt: str, opening: str, threshold: float, choices: Set[str], form: str) -> Probe:
    return Probe(Question(prompt, opening, STOP, max_tokens=2), threshold, choices, form)


def _copula(noun: str) -> str:
    plural = noun in ("people", "men", "women", "children") or (noun.endswith("s") and not noun.endswith(("ss", "us")))
    return "are" if plural else "is"
