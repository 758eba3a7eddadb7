import pytest

import mimicap
from mimicap import MimicapError
from mimicap.pipeline.core import tables
from mimicap.pipeline.evaluation.estimates import Runs
from mimicap.pipeline.evaluation.scoring import SCORES
from mimicap.pipeline.evaluation.stage import score_run
from mimicap.pipeline.text.normalise import normalise

REFERENCES = {"a": ["A dog runs.", "The dog's running"], "b": ["A cat sits."], "no-video": ["A bird."]}
TREES = {
    "the sun sets": "(ROOT (S (NP (DT the) (NN sun)) (VP (VBZ sets))))",
    "a dog runs": "(ROOT (S (NP (DT a) (NN dog)) (VP (VBZ runs))))",
    "a cat": "(ROOT (NP (DT a) (NN cat)))",
    "unparsed": None,
}
TAGS = {"a dog is running": ["DT", "NN", "VBZ", "VBG"], "tom": ["NNP"]}


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Score rows of (clip, exemplar, caption, tags). Java is hidden: its start-up would be all the time."""
    monkeypatch.setenv("PATH", str(tmp_path))
    path = {name: tmp_path / name for name in ("predictions", "captions", "clips", "vectors", "scores")}
    clips = [{"clip_id": clip, "split": "test"} for clip in REFERENCES] + [{"clip_id": "t", "split": "train"}]
    tables.CLIPS.write(path["clips"], clips)
    captions = [(clip, text) for clip, texts in (REFERENCES | {"t": ["a dog"]}).items() for text in texts]
    tables.CAPTIONS.write(
        path["captions"], [{"clip_id": clip, "caption": text, "text": normalise(text)} for clip, text in captions]
    )
    tables.VECTORS.write(path["vectors"], {"word": ["dog", "cat"], "vector": [[1, 0], [0, 1]]}, {"source": "v"})
    path["vector_source"] = tmp_path / "v.txt"
    path["vector_source"].write_text("dog 1 0\ncat 0 1\n")
    parses, tokens = tmp_path / "parses", tmp_path / "tokens"
    tables.PARSES.write(parses, [{"text": text, "tree": tree} for text, tree in TREES.items()], {"parser": "p"})
    words = [
        {"text": text, "position": at, "word": text.split()[at], "tag": tag}
        for text, tags in TAGS.items()
        for at, tag in enumerate(tags)
    ]
    tables.TOKENS.write(tokens, words, {"tagger": "t"})

    def run(*rows):
        keys = ("number", "clip_id", "exemplar", "caption", "tags")
        records = [dict(zip(keys, (number, *row), strict=True)) for number, row in enumerate(rows)]
        about = {"method": "m", "features": "f", "seed": 1, "preset": "cpu", "split": "test"}
        tables.PREDICTIONS.write(path["predictions"], records, about)
        forms = parses if any(row[1] for row in rows) else None
        score_run(**path, exemplar_parses=forms, prediction_parses=parses, prediction_tokens=tokens)
        return SCORES.read(path["scores"]), SCORES.about(path["scores"])

    return run


def test_a_run_with_exemplars(run):
    table, about = run(
        ("a", "the sun sets", "a dog runs", None),
        ("a", "the sun sets", "", None),
        ("b", "the sun sets", "a cat", None),
        ("b", "unparsed", "a cat", None),
    )
    assert table["ted"].to_pylist() == [0, 6, 3, None]
    assert table["ted_no_s"].to_pylist() == [0, 5, 2, None]
    assert table["tree_match"].to_pylist() == [100, 0, 0, None]
    assert table["cos"].to_pylist() == [100, 0, 100, 100]
    assert table["lsa"].to_pylist() == [0, None, 0, None]
    assert table["tag_accuracy"].null_count == table["meteor"].null_count == 4
    assert (about["method"], about["seed"], about["clips"], about["split_clips"]) == ("m", 1, 2, 3)
    assert "|clips:2/3|items:4|tok:ptb|vectors:v|parser:p|" in about["signature"]
    notes = " ".join(about["notes"])
    for said in ("Empty captions: 1 of 4", "no exemplar tree: 1 of 4", "no tree: 1 of 4", "needs Java"):
        assert said in notes


def test_a_run_with_tags_counts_words_not_captions(run):
    table, about = run(("a", None, "a dog is running", ["DT", "NNS", "BES", "VBG"]), ("b", None, "tom", ["UNK"]))
    estimates = Runs([table]).estimates()
    assert estimates["tag_accuracy"].value == pytest.approx(80)
    assert not estimates.keys() & {"ted", "ted_no_s", "tree_match", "lsa", "self_cider"}
    assert "tagger:t" in about["signature"]
    assert "parser" not in about["signature"]


def test_the_workflow_and_the_command_agree(run, tmp_path):
    table, about = run(("a", None, "a dog runs", None), ("b", None, "a cat", None))
    for references in (REFERENCES, (tmp_path / "captions").rename(tmp_path / "captions.parquet")):
        result = mimicap.score({"a": "a dog runs", "b": "a cat"}, references)
        assert result["cider"] == Runs([table]).estimates()["cider"].value > 0
        assert result["signature"].split("|")[0] == about["signature"].split("|")[0]


@pytest.mark.parametrize(
    ("rows", "message"), [((), "nothing to score"), ([("t", None, "a dog", None)], "no `test` captions")]
)
def test_an_empty_or_wrong_split_is_refused(run, tmp_path, rows, message):
    with pytest.raises(MimicapError, match=message):
        run(*rows)
    assert not (tmp_path / "scores").exists()
