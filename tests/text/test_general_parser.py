"""The parser `general`, as it is shipped."""

import json
import shutil
import subprocess
import sys

import pytest

from mimicap.pipeline.core.errors import MimicapError
from mimicap.pipeline.core.limits import MAX_WORDS
from mimicap.pipeline.text.normalise import normalise
from mimicap.pipeline.text.parser.check import score_parser
from mimicap.pipeline.text.parser.folder import GENERAL, parser_name
from mimicap.pipeline.text.parser.load import load_parser
from mimicap.pipeline.text.treebank import read_treebank, sentence_of
from mimicap.pipeline.text.trees import read_tree

pytestmark = pytest.mark.xdist_group("general parser")

# Written from the grammar.
EXEMPLARS = [
    """(NP (NP (JJ aerial) (NN view)) (PP (IN of) (NP (JJ old) (NN town))) (PP (IN at) (NP (NN sunset))))""",
    """(NP (NP (JJ young) (NN woman)) (VP (VBG drinking) (NP (NN coffee)) (PP (IN in) (NP (DT a) (NN cafe)))))""",
    """(S (NP (DT a) (JJ red) (NN kite)) (VP (VBZ is) (VP (VBG being) (VP (VBN carried)
        (PP (IN over) (NP (DT the) (NNS hills))) (PP (IN by) (NP (DT the) (NN wind)))))))""",
    """(S (NP (EX there)) (VP (VBZ is) (NP (NP (DT a) (NN heron))
        (VP (VBG standing) (PP (IN in) (NP (DT the) (NN river)))))))""",
    """(S (NP (DT the) (JJ tired) (NN baker))
        (VP (VP (VBZ closes) (NP (PRP$ his) (NN shop))) (CC and) (VP (VBZ walks) (ADVP (RB home)))))""",
    """(NP (NP (NP (NN bunch)) (PP (IN of) (NP (JJ green) (NNS bananas))))
        (VP (VBG hanging) (PP (IN in) (NP (NP (NN front)) (PP (IN of) (NP (NN banana) (NN tree)))))))""",
]
OTHER_KINDS = [
    "(S (NP (NN storm)) (VP (VBZ destroys) (NP (JJ historic) (NN bridge))))",
    "(SQ (VBZ is) (NP (DT the) (NN cat)) (VP (VBG sleeping)))",
    "(SBARQ (WHADVP (WRB why)) (SQ (VBP do) (NP (NNS birds)) (VP (VB sing))))",
    "(S (VP (VB pour) (NP (DT the) (NN milk)) (PP (IN into) (NP (DT a) (NN bowl)))))",
]


@pytest.fixture(scope="module")
def parser():
    return load_parser("general")


@pytest.mark.parametrize("bracketed", EXEMPLARS + OTHER_KINDS, ids=lambda tree: " ".join(sentence_of(read_tree(tree))))
def test_titles_clauses_headlines_questions_and_imperatives(parser, bracketed):
    tree = read_tree(f"(ROOT {bracketed})")
    assert parser.parse([" ".join(sentence_of(tree))])[0].tree == str(tree)


def test_it_keeps_f1_85_on_captions(parser, real_data):
    assert score_parser(parser, read_treebank(real_data / "treebank/dev.mrg"))["bracket_f1"] >= 85


def test_a_tree_keeps_every_word_and_does_not_depend_on_its_batch(parser):
    sentences = ["A dog barks", "Zxqvbn-wrtplk's ŁÓDŹ", "猫が 寝て いる", "It costs 3.50", "Hi", f"a {'x' * 500} b"]
    texts = list(map(normalise, sentences))
    parses = parser.parse(texts)
    assert [" ".join(sentence_of(read_tree(parse.tree))) for parse in parses] == texts
    assert parses == [parser.parse([text])[0] for text in texts]


@pytest.mark.parametrize("phrase", ["a dog that sees ", "antidisestablishmentarianisms "])
def test_the_longest_sentence_parses_and_a_longer_one_is_refused(parser, phrase):
    longest = (phrase * MAX_WORDS).split()[:MAX_WORDS]
    fits, too_long = parser.parse([" ".join(longest), " ".join([*longest, "it"])])
    assert sentence_of(read_tree(fits.tree)) == longest
    assert f"the limit is {MAX_WORDS}" in too_long.reason


def test_names_tell_parsers_apart_and_the_released_one_is_kept(parser):
    assert parser.name == parser_name(GENERAL)
    assert parser.name.startswith("general-")
    assert parser_name(GENERAL.with_name("parser")) == "bundled-6a11e47a"


def test_a_folder_that_is_no_parser_or_is_damaged_or_newer_is_refused(tmp_path):
    with pytest.raises(MimicapError, match="`bundled` or `general`"):
        load_parser(tmp_path)
    for name in "parser.json", "vocab.txt":
        shutil.copy(GENERAL / name, tmp_path)
    (tmp_path / "weights.safetensors").write_bytes(b"cut short")
    with pytest.raises(MimicapError, match="damaged"):
        load_parser(tmp_path)
    (tmp_path / "parser.json").write_text(json.dumps({"format": 2}))
    with pytest.raises(MimicapError, match="its format is 2"):
        load_parser(tmp_path)


def test_the_command_needs_neither_stanza_nor_transformers():
    script = "import sys; sys.modules.update(stanza=None, transformers=None); import mimicap.__main__"
    command = [sys.executable, "-c", script, "parse", "--parser", "general"]
    result = subprocess.run(command, input="Is the cat sleeping?\n", capture_output=True, text=True)
    assert result.stdout == f"(ROOT {OTHER_KINDS[1]})\n", result.stderr
