import subprocess
import sys
from pathlib import Path

import pytest
import stanza
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from mimicap import MimicapError
from mimicap.pipeline.core import tables
from mimicap.pipeline.core.limits import MAX_TREE_DEPTH, MAX_WORDS
from mimicap.pipeline.text import tagging
from mimicap.pipeline.text.normalise import normalise
from mimicap.pipeline.text.parser import stages
from mimicap.pipeline.text.parser.check import score_parser
from mimicap.pipeline.text.parser.folder import BUNDLED, PROCESSORS
from mimicap.pipeline.text.parser.load import load_parser
from mimicap.pipeline.text.tagset import coarse_tag
from mimicap.pipeline.text.treebank import bracket_f1, read_treebank
from mimicap.pipeline.text.trees import read_tree, syntax_tokens, tags_of

pytestmark = pytest.mark.xdist_group("parser")
GUITAR = "(ROOT (S (NP (DT a) (NN man)) (VP (VBZ is) (VP (VBG playing) (NP (DT a) (NN guitar))))))"


@pytest.fixture(scope="module")
def parser():
    return load_parser()


@pytest.mark.parametrize(
    ("sentence", "normal"),
    [
        ("A man (smiling) doesn\u2019t stop. He's FAST!", "a man smiling does n't stop he 's fast"),
        ("the dogs' t-shirt costs $3.50, at 10:30\n", "the dogs t-shirt costs 3.50 at 10:30"),
        ("Cafe\u0301 \U0001f600 'sunny' -- ...", "café sunny"),
        ("?! ||| ___", ""),
    ],
)
def test_the_normaliser(sentence, normal):
    assert normalise(sentence) == normal


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.text() | st.text("sn't-dm1.,( "))
def test_normalising_twice_changes_nothing_and_leaves_no_bracket(sentence):
    assert normalise(once := normalise(sentence)) == once
    assert not set("()\n") & set(once)


def test_views_of_a_tree():
    assert str(read_tree(GUITAR)) == GUITAR
    assert tags_of(GUITAR) == ["DT", "NN", "VBZ", "VBG", "DT", "NN"]
    assert " ".join(syntax_tokens("(ROOT (NP (DT a) (NN man)))")) == "( ROOT ( NP ( DT ) ( NN ) ) )"


@pytest.mark.parametrize(
    "text",
    [
        "",
        "(A a) (B b)",
        "(A (B b)",
        "(A a b)",
        "((A a))",
        "(A " * (MAX_TREE_DEPTH + 1) + "a" + ")" * (MAX_TREE_DEPTH + 1),
    ],
)
def test_what_is_not_one_tree_is_refused(text):
    with pytest.raises(ValueError):
        read_tree(text)


def test_bracket_f1_on_a_worked_example():
    flatter = "(ROOT (S (NP (DT a) (NN man)) (VP (VBZ is) (VBG playing) (ADJP (DT a) (NN guitar)))))"
    precision, recall = 3 / 4, 3 / 5
    assert bracket_f1([(read_tree(GUITAR), read_tree(flatter))]) == pytest.approx(
        200 * precision * recall / (precision + recall)
    )


def test_the_bundled_parser_reaches_f1_85_from_raw_words(parser, real_data):
    assert score_parser(parser, read_treebank(real_data / "treebank/dev.mrg"))["bracket_f1"] >= 85


def test_trees_are_stanzas_own_and_keep_every_word(parser):
    texts = [
        normalise(text) for text in ("A man is playing a guitar.", "Two cats (black) sleep. A dog barks!", "hi", "hi")
    ]
    plain = stanza.Pipeline(
        "en", dir=str(BUNDLED), processors=PROCESSORS, tokenize_pretokenized=True, download_method=None
    )
    trees = [parse.tree for parse in parser.parse(texts)]
    assert trees[0] == GUITAR
    assert trees == [str(plain(text).sentences[0].constituency) for text in texts]
    assert [" ".join(leaf.word for leaf in read_tree(tree).leaves()) for tree in trees] == texts


def test_the_longest_sentence_parses_and_a_longer_or_empty_one_is_refused(parser):
    longest = " ".join(("a dog that sees " * MAX_WORDS).split()[:MAX_WORDS])
    fits, too_long, empty = parser.parse([longest, f"{longest} it", ""])
    assert len(tags_of(str(read_tree(fits.tree)))) == MAX_WORDS
    assert (too_long.tree, empty.tree) == (None, None)
    assert f"the limit is {MAX_WORDS}" in too_long.reason


def test_a_sentence_that_fails_its_batch_fails_alone(parser, monkeypatch):
    pipeline = parser.pipeline

    def fragile(sentences):
        if ["poison"] in sentences:
            raise RuntimeError("out of memory")
        return pipeline(sentences)

    monkeypatch.setattr(parser, "pipeline", fragile)
    parses = parser.parse(["a dog", "poison", "a man is playing a guitar", "two cats"])
    assert [bool(parse.tree) for parse in parses] == [True, False, True, True]
    assert "out of memory" in parses[1].reason


def failing(parser, monkeypatch, error, when):
    pipeline = parser.pipeline

    def fragile(sentences):
        if when(sentences):
            raise error
        return pipeline(sentences)

    monkeypatch.setattr(parser, "pipeline", fragile)


@pytest.mark.parametrize(
    "fault",
    [
        RuntimeError("CUDA error: an illegal memory access was encountered"),
        RuntimeError("cuDNN error: CUDNN_STATUS_EXECUTION_FAILED"),
        torch.OutOfMemoryError("CUDA out of memory"),
    ],
)
def test_a_fault_of_the_device_is_not_stored_as_a_sentence_with_no_tree(parser, monkeypatch, fault):
    failing(parser, monkeypatch, fault, lambda sentences: ["two", "cats"] in sentences)
    with pytest.raises(type(fault)):
        parser.parse(["a dog", "two cats"])


@pytest.mark.parametrize(
    "fault", [torch.OutOfMemoryError("CUDA out of memory"), RuntimeError("DefaultCPUAllocator: can't allocate memory")]
)
def test_a_batch_that_does_not_fit_in_memory_is_halved(parser, monkeypatch, fault):
    texts = ["a dog", "two cats", "a man is playing a guitar"]
    expected = parser.parse(texts)
    failing(parser, monkeypatch, fault, lambda sentences: len(sentences) > 1)
    assert parser.parse(texts) == expected


def test_a_job_stops_when_more_than_a_few_sentences_fail(parser, monkeypatch, tmp_path):
    failing(parser, monkeypatch, IndexError("no such word"), lambda batch: any("poison" in words for words in batch))
    monkeypatch.setattr(stages, "load_parser", lambda *_: parser)

    def job(poisoned):
        texts = ["a dog", *(f"poison {n}" for n in range(poisoned)), *("a " * (MAX_WORDS + n) + "b" for n in range(5))]
        tables.EXEMPLARS.write(tmp_path / "in", [{"clip_id": "c", "number": 0, "text": text} for text in texts])
        stages.of_exemplars(tmp_path / "in", tmp_path / f"out{poisoned}", "cpu")

    job(3)
    assert list(tables.read_trees(tmp_path / "out3")) == ["a dog"]
    with pytest.raises(MimicapError, match=r"4 of 10 sentences have no tree, such as `poison 0` .*no such word"):
        job(4)
    assert not (tmp_path / "out4").exists()


def test_parsing_imports_neither_transformers_nor_the_compiler_and_leaves_them_to_be_found():
    script = (
        "import importlib.util, sys; from mimicap.pipeline.text.parser.load import load_parser;"
        "assert load_parser().parse(['a dog runs'])[0].tree and importlib.util.find_spec('transformers');"
        "print(*sys.modules.keys() & {'transformers', 'torch._dynamo'})"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == []


def test_the_command_keeps_lines_aligned():
    command = [Path(sys.executable).with_name("mimicap"), "parse"]
    result = subprocess.run(
        command, input="A man is playing a guitar.\r\n\r\n?!\r\n".encode("utf-16"), capture_output=True
    )
    assert result.stdout.decode().splitlines() == [GUITAR, "", ""]
    assert (result.returncode, result.stderr.decode()) == (1, "error: line 3 has no tree: it has no words.\n")


def test_tags_from_nltk_equal_its_own(real_data, tmp_path, monkeypatch):
    import nltk

    monkeypatch.setattr(nltk.data, "path", [str(real_data / "nltk_data")])
    text = "the man slices ripe tomatoes"
    tables.PARSES.write(tmp_path / "parses", [{"text": text, "tree": "(ROOT)"}], {"parser": "none"})
    tagging.tag(
        tmp_path / "parses", tmp_path / "tokens", real_data / "nltk_data/taggers/averaged_perceptron_tagger_eng"
    )
    assert [(row["word"], row["tag"]) for row in tables.TOKENS.read(tmp_path / "tokens").to_pylist()] == nltk.pos_tag(
        text.split()
    )


def test_vcts_tags():
    tagged = [("is", "VBZ"), ("'s", "VBZ"), ("'s", "POS"), ("runs", "VBZ"), ("paris", "NNP")]
    assert [coarse_tag(*pair) for pair in tagged] == ["BES", "BES", "UNK", "VBZ", "UNK"]
