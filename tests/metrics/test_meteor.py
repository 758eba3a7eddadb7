"""The jar itself takes ten seconds to start, so broken Javas are played by shell scripts."""

import gzip
import os
import shutil
import sys
from pathlib import Path

import numpy as np
import pycocoevalcap.meteor.meteor as coco
import pytest

import mimicap
from mimicap import MimicapError
from mimicap.pipeline.metrics import paraphrases
from mimicap.pipeline.metrics.meteor import meteor, meteor_problem, meteor_statistics
from mimicap.pipeline.metrics.ngrams import Corpus

REFERENCES = [["a man is slicing an onion", "someone cuts vegetables"], ["two dogs run in the café", ""]]
REFERENCES += [["the united states has a lot of homes"]]
# Whole, reordered, stem, synonym, paraphrase, nothing in common, empty, repeated, and paraphrases that
# appear only once the jar has dealt with the punctuation.
CANDIDATES = [
    (0, "a man is slicing an onion"),
    (0, "an onion is slicing a man"),
    (1, "a dog running in a café"),
    (0, "a guy is chopping onions"),
    (1, "a couple of dogs are running"),
    (1, "purple"),
    (0, ""),
    (1, "a dog running in a café"),
    (2, "the U.S. has so-many houses"),
]
CORPUS = Corpus([text for _, text in CANDIDATES], np.array([clip for clip, _ in CANDIDATES]), REFERENCES)
REPLY = " ".join(["1.0"] * 23)


@pytest.fixture
def java(tmp_path, monkeypatch):
    def install(script):
        monkeypatch.setattr(paraphrases, "write_usable", lambda *_: None)  # it takes seconds
        (tmp_path / "java").write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / "java").chmod(0o755)
        monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")

    return install


@pytest.mark.java
@pytest.mark.long
def test_it_equals_pycocoevalcap_from_an_awkward_install_in_a_german_locale(tmp_path, monkeypatch):
    total, items = coco.Meteor().compute_score(
        {n: REFERENCES[clip] for n, (clip, _) in enumerate(CANDIDATES)},
        {n: [text] for n, (_, text) in enumerate(CANDIDATES)},
    )
    install = tmp_path / "my packages" / "pycocoevalcap"
    shutil.copytree(Path(coco.__file__).parent, install / "meteor")
    (install / "__init__.py").touch()
    before = sorted(install.rglob("*"))
    monkeypatch.delitem(sys.modules, "pycocoevalcap")
    monkeypatch.syspath_prepend(install.parent)
    monkeypatch.setattr("tempfile.tempdir", str(install.parent))
    monkeypatch.setenv("JAVA_TOOL_OPTIONS", "-Duser.language=de -Duser.country=DE -Dfile.encoding=US-ASCII")
    separators = Corpus(
        [text.replace(" is ", " |||\nis ") for text in CORPUS.candidates],
        CORPUS.clip_of,
        [[text.replace(" in ", "\r||| in ") for text in clip] for clip in REFERENCES],
    )

    statistics = meteor_statistics(separators)

    assert meteor(statistics) == pytest.approx(100 * np.array(items), abs=1e-6)
    assert meteor(statistics.sum(axis=0)) == pytest.approx(100 * total, abs=1e-6)
    assert sorted(install.rglob("*")) == before


@pytest.mark.parametrize("block", [7, 1000])
def test_only_paraphrases_that_cannot_match_are_dropped(tmp_path, monkeypatch, block):
    kept = ["0.1\nus\nunited states\n", "0.2\n000 homes\nn't café\n", "0.3\nstates\nhomes\n"]
    dropped = ["0.4\nus\nunited kingdom\n", "0.5\nhome\nhomes\n"]
    (tmp_path / "all.gz").write_bytes(gzip.compress("".join([*dropped, *kept[:2], *dropped, kept[2]]).encode()))
    monkeypatch.setattr(paraphrases, "BLOCK_BYTES", block)
    paraphrases.write_usable(tmp_path / "all.gz", ["U.S. homes", "united-states"], tmp_path / "some.gz")
    assert gzip.decompress((tmp_path / "some.gz").read_bytes()).decode() == "".join(kept)


def test_a_repeated_item_is_sent_once(java, tmp_path):
    java(f'tee "{tmp_path}/sent" | while read line; do echo {REPLY}; done')
    assert len(meteor_statistics(CORPUS)) == 9
    assert len((tmp_path / "sent").read_bytes().splitlines()) == 8


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ("echo OutOfMemoryError >&2; exit 3", "status 3 after 0 of 8 replies.*OutOfMemoryError"),
        ("echo Could not reserve enough space; exit 1", "Could not reserve"),
        (f"echo {REPLY}", "after 1 of 8 replies"),
        ("while read line; do echo 1.0 2.0; done", "METEOR failed"),
    ],
)
def test_a_dead_java_is_reported_in_its_own_words(java, script, message):
    java(script)
    with pytest.raises(MimicapError, match=message):
        meteor_statistics(CORPUS)


def test_a_hung_java_is_stopped(java):
    java("exec sleep 600")
    with pytest.raises(MimicapError, match="was silent"):
        meteor_statistics(CORPUS, patience=0.2)


@pytest.mark.parametrize("broken", [False, True])
def test_without_a_working_java_the_other_scores_stand(java, tmp_path, monkeypatch, broken):
    if broken:
        java("exit 1")
    else:
        monkeypatch.setenv("PATH", str(tmp_path))
        assert "needs Java" in meteor_problem()
    result = mimicap.score({1: "a dog runs", 2: "a cat"}, {1: "a dog runs", 2: "a cat"})
    assert result["meteor"] is None
    assert result["rouge_l"] == pytest.approx(100)
    assert "meteor" not in result["signature"]
    assert any("`meteor` is empty" in note and "Java" in note for note in result["notes"])
