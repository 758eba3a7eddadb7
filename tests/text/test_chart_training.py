"""The chart model's parts against references, and the trees that it is trained on."""

import itertools
from random import Random

import pytest
import torch
from safetensors.torch import save_file

from mimicap.model.parser.bert import Bert
from mimicap.model.parser.chart import cky, spans
from mimicap.model.parser.quantise import dequantise, quantise
from mimicap.pipeline.text.parser import augment, chart_training
from mimicap.pipeline.text.parser.check import score_on_treebanks
from mimicap.pipeline.text.parser.pieces import SPECIAL
from mimicap.pipeline.text.parser.repairs import repair
from mimicap.pipeline.text.parser.splits import split_treebanks
from mimicap.pipeline.text.parser.style import restyle
from mimicap.pipeline.text.treebank import sentence_of
from mimicap.pipeline.text.trees import read_tree

RUNNING = "(S (NP (DT a) (NN dog)) (VP (VBZ is) (VP (VBG running) (PP (IN on) (NP (DT the) (NN sand))))))"


def small_bert(pieces):
    from transformers import BertConfig, BertModel

    torch.manual_seed(0)
    config = BertConfig(
        vocab_size=pieces, hidden_size=64, num_hidden_layers=2, num_attention_heads=2, intermediate_size=256
    )
    return BertModel(config).eval()


def test_the_encoder_equals_transformers():
    reference = small_bert(20)
    for weight in reference.parameters():
        torch.nn.init.normal_(weight, std=0.3)
    ours = Bert(pieces=10, width=64, layers=2).eval()
    ours.load_pretrained(reference.state_dict(), kept_pieces=list(range(0, 20, 2)))
    pieces = torch.tensor([[2, 5, 9, 3], [2, 7, 3, 0]])
    expected = reference(2 * pieces, attention_mask=pieces != 0).last_hidden_state
    torch.testing.assert_close(ours(pieces), expected, atol=1e-4, rtol=1e-4)


def test_rounding_to_8_bits_moves_a_weight_by_at_most_half_a_step():
    weights = {"matrix": torch.randn(4, 50) * torch.tensor([[100], [1], [0.01], [0]]), "bias": torch.randn(4)}
    restored = dequantise(quantise(weights))
    half_steps = weights["matrix"].abs().amax(1, keepdim=True) / 254
    assert ((restored["matrix"] - weights["matrix"]).abs() <= half_steps * 1.001).all()
    assert torch.equal(restored["bias"], weights["bias"])


def binary_trees(start, end):
    if end - start == 1:
        yield {(start, end)}
    for middle in range(start + 1, end):
        for left, right in itertools.product(binary_trees(start, middle), binary_trees(middle, end)):
            yield {(start, end)} | left | right


def test_cky_finds_the_best_of_all_trees():
    words = 6
    all_spans = list(map(tuple, spans(words).T.tolist()))
    logits = torch.randn(20, len(all_spans), 3, generator=torch.Generator().manual_seed(0))
    labels, splits = cky(logits, words)

    def chosen(row, start, length):
        left = splits[row, start, length].item()
        parts = chosen(row, start, left) | chosen(row, start + left, length - left) if length > 1 else set()
        return {(start, start + length)} | parts

    for row, scores in enumerate(logits):
        worth = dict(zip(all_spans, (scores.amax(1) - scores[:, 0]).tolist(), strict=True))
        best = max(sum(map(worth.get, tree)) for tree in binary_trees(0, words))
        assert sum(map(worth.get, chosen(row, 0, words))) == pytest.approx(best)
        assert labels[row, 0, words] == 1 + scores[all_spans.index((0, words)), 1:].argmax()


@pytest.mark.parametrize(
    ("revised", "ours"),
    [
        (
            "(NP (DT A) (ADJP (NML (CD two) (HYPH -) (NN year)) (HYPH -) (JJ old)) (NML (NN farm) (NN dog)) (NN race))",
            "(NP (DT a) (JJ two-year-old) (NN farm) (NN dog) (NN race))",
        ),
        ("(NP (DT a) (NN follow) (HYPH -) (RP up))", "(NP (DT a) (NN follow-up))"),
        ("(PP (IN to) (NP (NP (NN town)) (-LSB- -LSB-) (. .)))", "(PP (TO to) (NP (NN town)))"),
        ("(SBAR (NP (WDT that)) (S (VP (VBZ sinks))))", "(SBAR (WHNP (WDT that)) (S (VP (VBZ sinks))))"),
    ],
)
def test_the_revised_style_becomes_ours(revised, ours):
    assert restyle(read_tree(f"(ROOT {revised})")) == [read_tree(f"(ROOT {ours})")]


def test_automatic_trees_are_repaired_or_dropped():
    sound = ["(NP (JJ new) (NNS shoes))", "(NP (JJ new) (NNS hats))", "(NP (JJ new) (NNS cars))"]
    sound += ["(NP (NNP new) (NNP york))"]
    faulty = {
        "(NP (NNP new) (NNS shoes))": sound[0],
        "(S (VP (VB go) (ADVP (NN downstairs))))": "(S (VP (VB go) (ADVP (RB downstairs))))",
        "(S (NP (NNS cars)) (VP (VBG racing)))": "(NP (NP (NNS cars)) (VP (VBG racing)))",
    }
    lost = ["(S (NP (NNS cars)) (VP (NN race)))", "(FRAG (NP (NNS cars)) (ADJP (VBG racing)))"]
    repaired = repair([read_tree(f"(ROOT {tree})") for tree in [*sound, *faulty, *lost]])
    assert [str(tree.children[0]) for tree in repaired] == [*sound, *faulty.values()]


def test_the_variants_of_a_clause():
    random = Random(0)
    variants = {augment.variant(read_tree(f"(ROOT {RUNNING})"), random).children[0] for _ in range(500)}
    assert {(tree.label, " ".join(sentence_of(tree))) for tree in variants} == {
        ("S", "dog is running on sand"),
        ("S", "running on the sand"),
        *(("NP", text) for text in ("a dog running on the sand", "dog running on sand")),
        *(("NP", text) for text in ("a dog", "dog", "the sand", "sand")),
        ("SQ", "is a dog running on the sand"),
        *(("SBARQ", f"{word} is a dog running on the sand") for word in ("why", "how", "where", "when")),
    }


def test_held_out_lines_their_neighbours_and_their_copies_are_not_trained_on(tmp_path):
    numbers = [*range(1, 21), 6]
    (tmp_path / "a").write_text("".join(f"(ROOT {RUNNING.replace('dog', str(number))})\n" for number in numbers))
    splits = split_treebanks({"a": tmp_path / "a"}, validation={"a": [(15, 15)]}, test={"a": [(5, 6)]})
    assert [[int(sentence_of(tree)[1]) for tree in trees] for trees in splits] == [[1, 10, 11, 19, 20], [15], [5, 6]]


def test_training_learns_a_small_grammar_and_its_folder_can_be_scored(tmp_path):
    nouns = ["dog", "cat", "fox", "hen", "cow", "pig", "owl", "bee"]
    lines = [RUNNING.replace("dog", first).replace("sand", second) for first in nouns for second in nouns]
    lines += [f"(S (NP (DT the) (NN {a})) (VP (VBZ sees) (NP (DT a) (NN {b}))))" for a in nouns for b in nouns]
    Random(0).shuffle(lines)
    trees = tmp_path / "trees.mrg"
    trees.write_text("".join(f"(ROOT {line})\n" for line in lines))
    vocabulary = [*SPECIAL, *nouns, "a", "the", "is", "running", "on", "sees"]
    (tmp_path / "vocab.txt").write_text("\n".join(vocabulary))
    save_file(small_bert(len(vocabulary)).state_dict(), tmp_path / "model.safetensors")
    held_out = {"validation": {"masc": [(1, 10)], "gum": []}, "test": {"masc": [(11, 20)], "gum": []}}

    chart_training.train(tmp_path, trees, trees, trees, tmp_path / "model", first_epochs=12, epochs=4, **held_out)
    score_on_treebanks(trees, trees, trees, tmp_path / "scores", device="cpu", parser=tmp_path / "model", **held_out)
    assert (tmp_path / "scores").read_text().splitlines()[1].endswith(",masc+gum,10,100.0,100.0")
