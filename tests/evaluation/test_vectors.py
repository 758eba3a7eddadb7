import zipfile

import numpy as np
import pytest
from safetensors.numpy import save_file

import mimicap
from mimicap import MimicapError
from mimicap.pipeline.core import tables
from mimicap.pipeline.evaluation.vectors import read_selected, read_vectors, select

VECTORS = {"dog": [1.5, 0.0, -0.25], "at": [0.5, 0.5, 0.5], "café": [0.0, 2.0, 0.125], "7": [1.0, 0.0, 3.0]}
# GloVe 840B is cased, and a few of its tokens hold spaces.
GLOVE = """\
, 0.5 0.25 0.75
Dog 9.0 9.0 9.0
at name@domain.com 9.0 9.0 9.0
. . . 9.0 9.0 9.0
dog 1.5 0.0 -0.25
at 0.5 0.5 0.5
café 0.0 2.0 0.125
7 1.0 0.0 3.0
"""


def listed(separator):
    return "".join(separator.join(map(str, [word, *vector])) + "\n" for word, vector in VECTORS.items())


def read(path):
    return {word: vector.tolist() for word, vector in read_vectors(path, {*VECTORS, "absent"})[1].items()}


SAVED = {
    "glove": GLOVE.encode(),
    "bom and crlf": GLOVE.replace("\n", "\r\n").encode("utf-8-sig"),
    "utf-16": GLOVE.encode("utf-16"),
    "windows-1252": GLOVE.encode("cp1252"),
    "word2vec": ("4 3\n" + listed(" ").replace("\n", " \n")).encode(),
    "tabs and blank rows": listed("\t").replace("\n", "\n\n").encode(),
}


@pytest.mark.parametrize("form", SAVED)
@pytest.mark.parametrize("zipped", [False, True])
def test_files_as_people_save_them(tmp_path, form, zipped):
    path = tmp_path / ("vectors.zip" if zipped else "vectors.txt")
    if zipped:
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("vectors.txt", SAVED[form])
    else:
        path.write_bytes(SAVED[form])
    assert read(path) == VECTORS


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("v.txt", GLOVE + "unwanted 0.5 0", "line 9.*cut short"),
        ("v.txt", GLOVE.replace("1.5", "nan"), "line 5"),
        ("v.txt", GLOVE.replace("1.5", "1.5 2.5"), "line 5.*3 numbers"),
        ("v.txt", "<html>Not found</html>", "not word vectors"),
        ("v.csv", listed(","), "line 1: not word vectors"),
        ("v.txt", listed(" ").replace(".", ","), "line 1: not word vectors"),
        ("v.txt", "Hund 0.5 0.25", "none of the captions"),
        ("v.zip", "PK and then the download stopped", "not a readable zip"),
    ],
)
def test_bad_files_are_refused(tmp_path, name, content, message):
    (tmp_path / name).write_text(content, encoding="utf-8")
    with pytest.raises(MimicapError, match=f"{name}.*{message}"):
        read(tmp_path / name)


def test_an_archive_of_several_files_is_not_guessed_at(tmp_path):
    with zipfile.ZipFile(tmp_path / "glove.6B.zip", "w") as archive:
        for width in (50, 300):
            archive.writestr(f"{width}d.txt", GLOVE)
    with pytest.raises(MimicapError, match=r"50d\.txt, 300d\.txt"):
        read(tmp_path / "glove.6B.zip")


def test_a_models_word_table(tmp_path):
    (tmp_path / "vocab.txt").write_text("\n".join(["[PAD]", *VECTORS]), encoding="utf-8")
    table = np.array([[0, 0, 0], *VECTORS.values()], np.float16)
    save_file({"bert.embeddings.word_embeddings.weight": table, "other": -table}, tmp_path / "model.safetensors")
    assert read(tmp_path) == VECTORS
    save_file({"other": table}, tmp_path / "model.safetensors")
    with pytest.raises(MimicapError, match="word_embeddings"):
        read(tmp_path)


def test_select_keeps_only_the_words_of_the_texts(tmp_path):
    (tmp_path / "glove.txt").write_text(GLOVE, encoding="utf-8")
    texts = [tmp_path / "one.parquet", tmp_path / "two.parquet"]
    for path, text in zip(texts, ["a dog", "the café"], strict=True):
        tables.CORPUS.write(path, {"text": [text]})
    select(tmp_path / "glove.txt", texts, tmp_path / "vectors.parquet")
    name, vectors = read_selected(tmp_path / "vectors.parquet")
    assert name == "glove"
    assert {word: list(vector) for word, vector in vectors.items()} == {w: VECTORS[w] for w in ("dog", "café")}


@pytest.mark.parametrize(
    ("caption", "expected"),
    [("The dog zzz", 100 * (1 + 0.5**0.5 + 0) / 3), ("cat", 100 * 0.5**0.5 / 3), ("the zzz", 0), ("", 0)],
)
def test_cos_is_the_mean_over_references_without_stop_words(tmp_path, caption, expected):
    (tmp_path / "v.txt").write_text("dog 2 0\ncat 0 2\nthe 5 -7\n")
    references = {1: ["A dog!", "the dog and the cat", "the"]}
    result = mimicap.score({1: caption}, references, metrics="cos", vectors=tmp_path / "v.txt")
    assert result["cos"] == pytest.approx(expected)
