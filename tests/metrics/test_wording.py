"""Values worked by hand."""

import pytest

import mimicap

REFERENCES = {"a": ["Two geese ran across a road.", "birds crossing"], "b": ["A woman slices an onion."]}


def score(*rows):
    predictions = [dict(zip(("id", "caption", "exemplar"), row, strict=False)) for row in rows]
    return mimicap.score(predictions, REFERENCES, metrics="repeats,unsupported,copied")


def test_repeats_count_captions_and_not_function_words():
    captions = ["A man talks to a MAN and a man.", "the goose on the road is on the run", "a cat", ""]
    assert score(*(("a", caption) for caption in captions))["repeats"] == 25


def test_unsupported_pools_words_and_matches_any_inflection_in_the_clips_own_references():
    # goose, runs and road are supported, and red is not. Of clip b's three, goose is not.
    result = score(("a", "a goose runs on a red road"), ("b", "women slicing a goose"))
    assert result["unsupported"] == pytest.approx(100 * 2 / 7)
    assert result["copied"] is None


def test_copied_words_are_the_exemplars_and_in_no_reference():
    # heron is copied. road is the exemplar's too, but true, and hat is made up.
    first = ("a", "a heron crosses a road in a hat", "Herons stand by the road.")
    result = score(first, ("b", "a woman", "a heron"), ("b", "a heron with no exemplar"))
    assert result["copied"] == pytest.approx(100 * 1 / 5)
    assert result["unsupported"] == pytest.approx(100 * 4 / 7)
