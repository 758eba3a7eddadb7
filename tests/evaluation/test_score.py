"""`mimicap.score` and `mimicap score`, end to end."""

import json
import subprocess
import sys

import pytest
from pycocoevalcap.bleu.bleu import Bleu
from pycocoevalcap.cider.cider import Cider
from pycocoevalcap.meteor.meteor import Meteor
from pycocoevalcap.rouge.rouge import Rouge
from pycocoevalcap.tokenizer.ptbtokenizer import PTBTokenizer

import mimicap
from mimicap import MimicapError
from mimicap.pipeline.evaluation.scoring import SCORES

REFERENCES = {
    "video1": ["A dog runs in the park.", "The dog is running"],
    "video2": ["A cat sits on a mat."],
    "video3": ["Someone sings."],
}
PREDICTIONS = {1: ["A dog runs in the park!", "a dog"], 2: "a cat sits on a sofa", 9: "a stray"}
QUICK = "bleu,rouge-l,CIDEr"
COMMAND = """
import atexit, sys
from mimicap.pipeline.cli.main import main
atexit.register(lambda: "torch" in sys.modules and print("torch was imported", file=sys.stderr))
main()
"""


@pytest.fixture
def command(tmp_path):
    """Run `mimicap score` beside predictions, and references in two files of different forms."""
    (tmp_path / "p.json").write_text(json.dumps(PREDICTIONS))
    coco = [{"image_id": "video1", "caption": text} for text in REFERENCES["video1"]]
    (tmp_path / "coco.json").write_text(json.dumps({"annotations": coco}))
    (tmp_path / "more.csv").write_text("video,caption\nvideo2,A cat sits on a mat.\nvideo3,Someone sings.\n")
    return lambda arguments: subprocess.run(
        [sys.executable, "-c", COMMAND, "score", *arguments.split()],
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )


def test_several_predictions_are_items_of_one_run_and_strays_are_counted():
    result = mimicap.score(PREDICTIONS, REFERENCES, metrics=QUICK)
    dog, cat = ["a dog runs in the park", "the dog is running"], ["a cat sits on a mat"]
    wanted, said = {0: dog, 1: dog, 2: cat}, {0: dog[:1], 1: ["a dog"], 2: ["a cat sits on a sofa"]}
    assert result["cider"] == pytest.approx(100 * Cider().compute_score(wanted, said)[0])
    assert result["bleu4"] == pytest.approx(100 * Bleu().compute_score(wanted, said)[0][3])
    assert result["cider_low"] < result["cider"] < result["cider_high"]
    counts = [result[key] for key in ("clips", "items", "unmatched_predictions", "unmatched_references")]
    assert counts == [2, 3, 1, 1]
    assert "1 (9)" in result["notes"][0]
    assert "1 (video3)" in result["notes"][1]


def test_the_command_prints_what_the_function_returns_without_torch(command, tmp_path):
    done = command(f"p.json --references coco.json more.csv --metrics {QUICK} --json --items items.parquet")
    assert json.loads(done.stdout) == mimicap.score(PREDICTIONS, REFERENCES, metrics=QUICK)
    assert "video3" in done.stderr
    assert "torch" not in done.stderr
    assert SCORES.read(tmp_path / "items.parquet")["rouge_l"][0].as_py() == pytest.approx(100)


def test_the_command_for_reading(command):
    lines = command("p.json --references coco.json --metrics rouge_l --references more.csv --against p.json")
    rows = [line.split() for line in lines.stdout.splitlines() if line.startswith("rouge_l")]
    assert rows[0][1] == f"{mimicap.score(PREDICTIONS, REFERENCES, metrics='rouge_l')['rouge_l']:.3f}"
    assert rows[1][1:3] == ["+0.000", "1.0000"]


def test_items_never_replace_a_users_file(command, tmp_path):
    done = command("p.json --references coco.json --items p.json")
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr.startswith("error: p.json: it exists")
    assert json.loads((tmp_path / "p.json").read_text())["9"] == "a stray"


def test_importing_the_package_imports_nothing_heavy():
    code = "import sys, mimicap; assert not {'numpy', 'pyarrow'} & sys.modules.keys(); mimicap.score"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_against_another_system():
    perfect = {clip: texts[0] for clip, texts in REFERENCES.items()}
    result = mimicap.score(perfect, REFERENCES, metrics="rouge_l", against={1: "no", 2: "no"})
    assert result["against"]["rouge_l"]["difference"] == pytest.approx(100)
    assert "both sides have (2)" in result["notes"][-1]


def test_exemplars_give_ted():
    same = {"id": 1, "exemplar": "A dog runs.", "caption": "a dog runs"}
    other = {"id": 2, "exemplar": "Two men are playing chess in a park.", "caption": "a cat"}
    result = mimicap.score([same, other], REFERENCES, metrics="ted,tree_match")
    assert result["tree_match"] == 50
    assert result["ted"] > 4
    assert "parser:bundled" in result["signature"]


def test_odd_runs_are_explained():
    result = mimicap.score({1: "a dog runs"}, REFERENCES, metrics="cider,cos,ted,lsa")
    assert (result["cider"], result["cider_low"], result["cos"]) == (0, None, None)
    notes = " ".join(result["notes"])
    for said in ("CIDEr is 0", "word vectors", "`exemplar` field", "two or more predictions"):
        assert said in notes


def test_the_signature_follows_the_references_but_not_their_order():
    def signature(references):
        return mimicap.score(PREDICTIONS, references, metrics="bleu1")["signature"]

    assert signature(REFERENCES) == signature({clip: REFERENCES[clip][::-1] for clip in reversed(REFERENCES)})
    assert signature(REFERENCES) != signature(REFERENCES | {"video2": ["A cat sits on a hat."]})


@pytest.mark.parametrize(
    ("predictions", "references", "metrics", "message"),
    [
        ({"x": "a dog"}, REFERENCES, QUICK, r"none of its ids \(x\).*video1"),
        ({}, REFERENCES, QUICK, "no predictions"),
        (PREDICTIONS, {1: " "}, QUICK, "no references"),
        (PREDICTIONS, REFERENCES, "spice", "no metric 'spice'.*cider"),
        ({1: "dog " * 2000}, REFERENCES, QUICK, "id '1'.*limit is 5,000"),
        ("absent.json", REFERENCES, QUICK, "absent.json: there is no such file"),
    ],
)
def test_refusals(predictions, references, metrics, message):
    with pytest.raises(MimicapError, match=message):
        mimicap.score(predictions, references, metrics=metrics)


PUBLISHED = {"bleu4": 39.668, "meteor": 27.267, "rouge_l": 59.677, "cider": 46.524}


@pytest.mark.parametrize(
    "names",
    [["bleu4", "rouge_l", "cider"], pytest.param(["meteor"], marks=[pytest.mark.slow, pytest.mark.java])],
)
def test_published_msrvtt_scores(real_data, names):
    references = real_data / "msrvtt" / "test_videodatainfo.json"
    result = mimicap.score(real_data / "predictions" / "msrvtt_lstm.json", references, metrics=names)
    assert [round(result[name], 3) for name in names] == [PUBLISHED[name] for name in names]


@pytest.mark.slow
@pytest.mark.java
def test_msvd_scores_equal_pycocoevalcaps(real_data):
    files = real_data / "predictions" / "msvd_lstm.json", real_data / "msvd" / "sents_test_lc_nopunc.txt"
    said = {f"vid{row['image_id']}": [row] for row in json.loads(files[0].read_text())["predictions"]}
    wanted = {clip: [] for clip in said}
    for clip, _, caption in (line.partition("\t") for line in files[1].read_text().splitlines()):
        wanted[clip].append({"caption": caption})
    tokenised = PTBTokenizer().tokenize(wanted), PTBTokenizer().tokenize(said)
    theirs = [Bleu().compute_score(*tokenised)[0][3]]
    theirs += [scorer().compute_score(*tokenised)[0] for scorer in (Meteor, Rouge, Cider)]
    ours = mimicap.score(*files)
    assert [ours[name] for name in PUBLISHED] == pytest.approx([100 * score for score in theirs], abs=1e-6)


def test_a_judge_scores_by_its_own_trees_and_both_parsers_are_signed():
    rows = [{"id": 1, "exemplar": "Young woman drinking coffee in a cafe", "caption": "did the dog bark"}]
    by_each = [mimicap.score(rows, REFERENCES, metrics="ted", parser=name)["ted"] for name in ("bundled", "general")]
    result = mimicap.score(rows, REFERENCES, metrics="ted,ted_judge", judge_parser="general")
    assert [result["ted"], result["ted_judge"]] == by_each and by_each[0] != by_each[1]
    assert "|parser:bundled-" in result["signature"] and "|judge:general-" in result["signature"]
