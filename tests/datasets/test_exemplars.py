import collections
import json
import pickle

import pytest

from mimicap.pipeline.core import tables
from mimicap.pipeline.core.errors import MimicapError
from mimicap.pipeline.datasets import exemplars

FIRST, SECOND = "a dog runs to the café", "two cats sit"


@pytest.fixture
def filtered(tmp_path):
    """Filter a file's content to 3-6 words, and return what was kept and the counts."""

    def filtered(content, name="corpus.txt"):
        source, corpus, filters = tmp_path / name, tmp_path / "corpus.parquet", tmp_path / "filters.parquet"
        source.write_bytes(content if isinstance(content, bytes) else content.encode())
        exemplars.filter_corpus([source], corpus, filters, min_words=3, max_words=6)
        counts = {row["outcome"]: row["sentences"] for row in tables.FILTERS.read(filters).to_pylist()}
        return tables.CORPUS.read(corpus)["text"].to_pylist(), counts

    return filtered


@pytest.fixture
def drawn(tmp_path, filtered, monkeypatch):
    """Draw from 100 sentences in several row groups."""
    monkeypatch.setattr(exemplars, "BATCH", 16)
    filtered("".join(f"sentence number {n}\n" for n in range(100)))

    def drawn(splits, per_clip=20, seed=0):
        clips, out = tmp_path / "clips.parquet", tmp_path / "exemplars.parquet"
        tables.CLIPS.write(clips, [{"clip_id": name, "split": split} for name, split in splits.items()])
        exemplars.draw(tmp_path / "corpus.parquet", clips, out, per_clip, seed)
        by_clip = collections.defaultdict(list)
        for row in tables.EXEMPLARS.read(out).to_pylist():
            by_clip[row["clip_id"]].append(row["text"])
        return by_clip

    return drawn


def test_each_filter_is_counted_on_normalised_words(filtered):
    lines = [
        "A dog (runs) to the café!",
        "",
        "two , words .",
        "?!",
        "one two three four five six seven",
        FIRST,
        SECOND,
    ]
    assert filtered("\n".join(lines)) == (
        [FIRST, SECOND],
        {"kept": 2, "too short": 2, "too long": 1, "repeated": 1},
    )


def test_repeats_are_dropped_across_batches_in_order(filtered, monkeypatch):
    monkeypatch.setattr(exemplars, "BATCH", 7)
    lines = [f"sentence number {n * n % 61}" for n in range(200)]
    assert filtered("\n".join(lines))[0] == list(dict.fromkeys(lines))


FORMS = {
    "notepad.txt": f"{FIRST}\r\n{SECOND}\r\n".encode("utf-16"),
    "0000.json": json.dumps({"1": [{}, {"description": f"{FIRST}\n{SECOND}"}], "2": [{"description": None}]}),
    "strings.json": json.dumps([FIRST, SECOND]),
    "objects.json": json.dumps([{"caption": FIRST}, {"caption": SECOND}]),
    "by-id.json": json.dumps({"a": [FIRST], "b": [SECOND]}),
    "youcook2.json": json.dumps({"database": {"a": {"annotations": [{"sentence": FIRST}, {"sentence": SECOND}]}}}),
    "list-cell.csv": f'captions\n"{[FIRST, SECOND]}"\n',
    "sheet.csv": f"id;Sentence\n1;{FIRST}\n2;{SECOND}\n",
    "one-column.csv": 'text\na dog runs, to the café\n"two, cats sit"\n',
    # As Python 2 wrote it: protocol 0, with byte strings.
    "sentences.pkl": b"(lp0\n(lp1\nS'<S>'\naS'a dog runs to the'\naS'caf\\xc3\\xa9'\naS'</S>'\naa"
    b"(lp2\nS'<S>'\naS'two'\naS'cats'\naS'sit'\naS'</S>'\naa.",
    "smcg.pkl": pickle.dumps({text: {"raw_parse": "(ROOT)"} for text in (FIRST, SECOND)}, 2),
    "ordered.pkl": pickle.dumps(collections.OrderedDict.fromkeys([FIRST, SECOND]), 2),
    "default.pkl": pickle.dumps(collections.defaultdict(dict, {FIRST: {}, SECOND: {}}), 2),
}


@pytest.mark.parametrize("name", FORMS)
def test_every_form_gives_the_same_corpus(filtered, name):
    assert filtered(FORMS[name], name)[0] == [FIRST, SECOND]


def test_a_pickle_cannot_call_anything(tmp_path, filtered):
    with pytest.raises(MimicapError, match=r"asks for os\.mkdir"):
        filtered(f"cos\nmkdir\n(V{tmp_path / 'made'}\ntR.", "corpus.pkl")
    assert not (tmp_path / "made").exists()


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("short.txt", "too short\n", "no sentence has 3 to 6 words"),
        ("cut.pkl", pickle.dumps([FIRST])[:-5], "not a usable pickle"),
        ("numbers.pkl", pickle.dumps([[1, 2]]), "neither sentences nor lists of words"),
        ("other.json", '{"info": 3}', "not the Shutterstock crawl"),
    ],
)
def test_an_unusable_corpus_is_refused_and_leaves_nothing(tmp_path, filtered, name, content, message):
    with pytest.raises(MimicapError, match=message):
        filtered(content, name)
    assert [path.name for path in tmp_path.iterdir()] == [name]


def test_a_clips_draw_depends_only_on_its_id_and_the_seed(drawn):
    both = drawn({"a": "train", "b": "val", "c": "test"})
    assert both.keys() == {"b", "c"}
    assert both["b"] != both["c"]
    assert drawn({"c": "test"})["c"] == both["c"]
    assert drawn({"c": "test"}, seed=1)["c"] != both["c"]


def test_the_draw_is_without_replacement_and_reaches_every_sentence(drawn):
    assert sorted(drawn({"a": "test"}, per_clip=100)["a"]) == sorted(f"sentence number {n}" for n in range(100))


def test_too_small_a_corpus_is_refused(drawn):
    with pytest.raises(MimicapError, match="needs 101 exemplars, and the filters left only 100"):
        drawn({"a": "test"}, per_clip=101)
