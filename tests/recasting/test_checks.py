import pytest

from mimicap.pipeline.recasting.draft import read_draft
from mimicap.pipeline.recasting.tokens import pauses, tokens_of
from mimicap.pipeline.text.normalise import normalise
from mimicap.pipeline.text.trees import read_tree

SENTENCES = ["A man is chasing a brown dog in a park", "The man is wearing a red hat"]


@pytest.fixture(scope="module")
def fault(general_parser):
    trees = {parse.text: parse.tree for parse in general_parser.parse([normalise(text) for text in SENTENCES])}
    checker = read_draft(SENTENCES, trees).reading.checker

    def fault(text):
        (parse,) = general_parser.parse([normalise(text)])
        return checker.fault(tokens_of(read_tree(parse.tree), pauses(text)))

    return fault


@pytest.mark.parametrize(
    "candidate",
    [
        "A brown dog was chased by a man",
        "In a park, a man in a red hat chases a dog",
        "The dog that the man is chasing",
        "We see a man who is wearing a red hat and chasing a dog",
    ],
)
def test_a_true_rewording_passes(fault, candidate):
    assert fault(candidate) is None


@pytest.mark.parametrize(
    ("candidate", "cause"),
    [
        ("A man is chasing a cat", "adds"),
        ("A man is not chasing a dog", "adds"),
        ("A man is chasing a red dog", "adds"),
        ("A man is chasing a dog with a hat", "adds"),
        ("A man is chasing a dog at a hat", "adds"),
        ("A man is watching a dog", "adds"),
        ("A man is a dog", "adds"),
        ("A man has a dog", "adds"),
        ("A dog is being chased in a park", "subject"),
        ("A dog is chasing a man", "who does what"),
        ("A man is chased by a dog", "who does what"),
        ("A man is chasing a hat", "who does what"),
        ("A man chases a dog that is wearing a red hat", "who does what"),
        ("A man are chasing a dog", "number"),
        ("An man is chasing a dog", "article"),
    ],
)
def test_a_false_or_faulty_one_does_not(fault, candidate, cause):
    assert cause in fault(candidate)
