import pytest

from mimicap.pipeline.recasting.banned import is_clean, without
from mimicap.pipeline.recasting.finish import finish
from mimicap.pipeline.recasting.inflection import article, inflected_forms


@pytest.mark.parametrize(
    ("caption", "exemplar", "sentence"),
    [
        ("a dog runs", None, "A dog runs."),
        ("a dog runs", "cats sleep", "a dog runs"),
        ("a man 's dog does n't run", "Cats sleep!", "A man's dog doesn't run!"),
        ("dog runs in the park", "Mayor Opens a Library", "Dog Runs in the Park"),
        ("dog runs", "MAYOR RESIGNS", "DOG RUNS"),
        ("in a park a dog runs", "At night, the owls hunt.", "In a park, a dog runs."),
        ("a dog runs in a park", "At night, the owls hunt.", "A dog runs in a park."),
        ("is a dog running", "Do cats sleep?", "Is a dog running?"),
        ("a dog runs", "Do cats sleep?", "A dog runs."),
        ("", "Cats sleep.", ""),
    ],
)
def test_finish(caption, exemplar, sentence):
    assert finish(caption, exemplar) == sentence


@pytest.mark.parametrize(
    ("text", "cleaned"),
    [
        ("an asian woman is cooking", "a woman is cooking"),
        ("A black man is walking a black dog", "A man is walking a black dog"),
        ("two African-American men talk", "two men talk"),
        ("a Chinese old man sings", "an old man sings"),
        ("a group of Asians dance", "a group of people dance"),
        ("a man with dark skin is talking", "a man is talking"),
        ("the man is white", None),
    ],
)
def test_no_one_is_given_an_ethnicity(text, cleaned):
    assert not is_clean(text.lower().split(), ())
    assert without(text) == cleaned


@pytest.mark.parametrize(
    "text",
    [
        "a man in a white shirt eats chinese food",
        "an African elephant walks",
        "a woman in black is dancing",
        "the man's car is black",
        "a black and white photo of a man",
    ],
)
def test_colours_and_origins_of_things_stay(text):
    assert without(text) == text


@pytest.mark.parametrize(
    ("word", "cleaned"),
    [
        ("knives", "a man is slicing an orange pepper"),
        ("orange", "a man is slicing a pepper with a knife"),
        ("pepper", "a man is slicing something with a knife"),
        ("men", "someone is slicing an orange pepper with a knife"),
        ("slice", None),
    ],
)
def test_a_banned_word_goes_in_any_inflection(word, cleaned):
    assert without("a man is slicing an orange pepper with a knife", [word]) == cleaned


def test_the_article_goes_by_sound():
    assert {article(word) for word in ("apple", "hour", "umbrella", "unusual", "x-ray", "8-year-old", "suv")} == {"an"}
    assert {article(word) for word in ("house", "uniform", "ukulele", "european", "one-legged", "user")} == {"a"}


def test_inflected_forms():
    assert inflected_forms("ran") >= {"run", "runs", "running"}
    assert inflected_forms("vlog") >= {"vlog", "vlogs"}
