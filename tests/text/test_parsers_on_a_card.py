import pytest

from mimicap.pipeline.text.parser.load import load_parser

SENTENCES = ["a man is playing a guitar", "two dogs run on the beach", "there is a cat in the box"]


@pytest.mark.cuda
@pytest.mark.parametrize("name", ["general", "bundled"])
def test_a_card_gives_the_trees_of_the_cpu(name):
    if name == "bundled":
        pytest.importorskip("stanza", reason="needs stanza")
    assert load_parser(name, "cuda").parse(SENTENCES) == load_parser(name).parse(SENTENCES)
