import pytest

from mimicap.pipeline.drafting.consensus import rank_by_consensus
from mimicap.pipeline.drafting.drafter import Drafter
from mimicap.pipeline.drafting.facts import checked_fact, probes
from mimicap.pipeline.drafting.questions import Answer
from mimicap.pipeline.drafting.replies import Replies, reply_keys
from mimicap.pipeline.drafting.settings import DEFAULT_CHECKER, DraftSettings
from mimicap.pipeline.drafting.words import nouns, shortenings

SAMPLES = [
    "A goat is eating hay in a barn",
    "A goat is eating hay in a field",
    "A sheep is eating hay on a farm",
    "A goat is eating grass",
]


def test_a_phrase_on_which_samples_differ_is_dropped():
    ranked = rank_by_consensus(SAMPLES, 0.5)
    assert next(iter(ranked)) == "A goat is eating hay"
    assert ranked["A goat is eating hay"] == pytest.approx((3 / 4 - 0.5) + (1 - 0.5) + (3 / 4 - 0.5))
    assert next(iter(rank_by_consensus(SAMPLES, 0.2))) == "A goat is eating hay in a barn"


def test_a_sentence_beats_a_fragment_and_nothing_gives_nothing():
    assert list(rank_by_consensus(["A goat", "A goat", "A goat is eating"], 0.5)) == ["A goat is eating"]
    assert list(rank_by_consensus(["Two goats graze"], 0.5)) == ["Two goats graze"]
    assert rank_by_consensus(["", "A"], 0.5) == {}


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("A man in a hat is leaning on a gate", ["A man in a hat is leaning on a gate"]),
        ("A cook is rolling dough on top of a", ["A cook is rolling dough"]),
        ("A cook is rolling dough on a large", ["A cook is rolling dough"]),
        ("A boy is holding a cup and putting", ["A boy is holding a cup"]),
        ('A girl is waving a flag with the word "go', ["A girl is waving a flag"]),
        ("A person is doing what?", []),
    ],
)
def test_a_caption_ends_between_phrases(sentence, expected):
    assert shortenings(sentence) == expected


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("A group of tourists are waiting in front of a tall building", ["tourists", "building"]),
        ("A woman wearing a scarf is tearing a piece of bread", ["woman", "scarf", "bread"]),
        ("Two horses are trotting together", ["horses"]),
    ],
)
def test_nouns(sentence, expected):
    assert nouns(sentence) == expected


@pytest.mark.parametrize(
    ("asked", "said", "fact"),
    [
        ("Where", {"a": 0.4, "garage": 0.8, "with": 0.9, "tools": 0.1}, "the woman is in a garage"),
        ("Where", {"a": 0.9, "garage": 0.3}, None),
        ("Where", {"the": 0.9, "middle": 0.9, "of": 0.9}, None),
        ("Where", {"a": 0.9, "small": 0.9}, None),
        ("wearing", {"a": 0.9, "green": 0.7, "apron": 0.4}, "the woman is wearing a green apron"),
        ("wearing", {"a": 0.9, "green": 0.5, "apron": 0.9}, None),
        ("wearing", {"a": 0.9, "green": 0.9, "apron": 0.2}, None),
        ("holding", {"a": 0.9, "bicycle": 0.9}, None),
        ("hair", {"long": 0.7, "blond": 0.2}, "the woman has long hair"),
        ("color", {"red": 0.7}, "the bicycle is red"),
        ("color", {"not": 0.9, "visible": 0.9}, None),
        ("color", {}, None),
    ],
)
def test_a_fact_is_kept_if_it_is_sure_and_new(asked, said, fact):
    caption = "A woman is repairing a bicycle"
    (probe,) = [probe for probe in probes(caption) if asked in probe.question.prompt]
    opening = probe.question.opening.split()
    answer = Answer(" ".join([*opening, *said]), [1.0] * len(opening) + list(said.values()))
    assert checked_fact(probe, answer, caption) == fact


@pytest.mark.parametrize("subject", ["man", "surfer", "mechanic", "group of tourists", "groom"])
def test_nobody_is_asked_about_for_their_colour(subject):
    prompts = [probe.question.prompt for probe in probes(f"A {subject} is waving at a girl from a boat")]
    assert [prompt for prompt in prompts if "color" in prompt] == ["What color is the boat?"]


@pytest.mark.parametrize(("logit", "expected"), [(4, "A goat is eating hay"), (6, "A sheep is eating hay")])
def test_the_checker_overrules_a_majority_only_by_a_wide_margin(frames, tmp_path, logit, expected):
    """The goat leads by half a word, which is five logits."""
    gains = rank_by_consensus(SAMPLES, 0.5)
    (key,) = reply_keys(DEFAULT_CHECKER, frames[:1], [list(gains)])
    Replies(tmp_path).write(key, None, [logit * ("sheep" in caption) for caption in gains])
    assert Drafter(DraftSettings(), replies=tmp_path)._choose(frames[:1], gains) == expected
