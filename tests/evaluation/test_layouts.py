"""The field's layouts, and what pandas makes of them, score as the same captions given plainly."""

import csv
import io
import json

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from typer.testing import CliRunner

import mimicap
from mimicap import MimicapError
from mimicap.pipeline.cli.main import app
from mimicap.pipeline.core import tables
from mimicap.pipeline.datasets.annotations import build
from mimicap.pipeline.datasets.ids import match
from mimicap.pipeline.datasets.settings import Source
from mimicap.pipeline.evaluation.inputs import load_predictions, without_references

TRUTH = {
    "11": ["a girl paints her dad's fence white", "someone is painting a fence, slowly"],
    "12": ["an old man feeds the ducks", "ducks swim towards a man"],
    "13": ["two boys kick a ball in a yard", "children are playing football"],
}
SAID = {"11": "a girl paints a wall", "12": "a man feeds the birds", "13": "two boys kick a can"}
PAIRS = [(name, text) for name, texts in TRUTH.items() for text in texts]


def as_csv(*rows):
    stream = io.StringIO()
    csv.writer(stream).writerows(rows)
    return stream.getvalue()


def as_lines(rows):
    return "\n".join(map(json.dumps, rows))


def cells(write):
    return as_csv(("video_id", "captions"), *((name, write(texts)) for name, texts in TRUTH.items()))


def beside(column):
    return [{"video_id": name, "caption": TRUTH[name][0], column: text} for name, text in SAID.items()]


REFERENCES = {
    "python list in a cell": cells(repr),
    "tuple in a cell": cells(tuple),
    "json in a cell": cells(json.dumps),
    "numpy array in a cell": cells(np.array),
    "numpy strings in a cell": cells(lambda texts: list(np.array(texts))),
    "objects in a cell": cells(lambda texts: np.array([{"caption": text} for text in texts])),
    "swinbert": "".join(f"{name}\t{json.dumps([{'caption': t} for t in texts])}\n" for name, texts in TRUTH.items()),
    "vatex": [{"videoID": name, "enCap": texts, "chCap": ["\u732b"]} for name, texts in TRUTH.items()],
    "charades": as_csv(("id", "script", "descriptions"), *((k, "A script.", ";".join(v)) for k, v in TRUTH.items())),
    "webvid": as_csv(("VideoId", "page_dir", "Name"), *((name, "001", text) for name, text in PAIRS)),
    "lsmdc": "".join(name + "\t00.00.51.926\t00.00.54.129" * 2 + f"\t{text}\n" for name, text in PAIRS),
    "karpathy": {
        "dataset": "coco",
        "images": [
            {"filename": f"x{name}.jpg", "imgid": 0, "cocoid": int(name), "split": "restval"}
            | {"sentences": [{"tokens": text.split(), "raw": text, "imgid": 0} for text in texts]}
            for name, texts in TRUTH.items()
        ],
    },
    "tvc": as_lines(
        {"vid_name": "show", "clip_id": int(name), "ts": [0, 2.5], "descs": [{"desc": t, "desc_id": 1} for t in texts]}
        for name, texts in TRUTH.items()
    ),
    "ids with folders": as_csv(("file_name", "text"), *((f"clips\\test\\{name}.MP4", text) for name, text in PAIRS)),
    "columns": {"video": [name for name, _ in PAIRS], "caption": [text for _, text in PAIRS]},
    "parquet": pa.table({"video_id": list(map(int, TRUTH)), "captions": list(TRUTH.values())}),
    "beside the prediction": [{"id": name, "prediction": SAID[name], "gt": texts} for name, texts in TRUTH.items()],
}
PREDICTIONS = {
    "swinbert": "".join(f"{name}\t{json.dumps([{'caption': text, 'conf': 0.4}])}\n" for name, text in SAID.items()),
    "a list of one in a cell": as_csv(("id", "caption"), *((name, [text]) for name, text in SAID.items())),
    "tvc": as_lines({"vid_name": "show", "clip_id": k, "ts": [0, 2], "descs": [{"desc": v}]} for k, v in SAID.items()),
    "beside the truth": beside("pred_caption"),
    "beside a truth that says so": [{"id": k, "caption": v, "gt_caption": TRUTH[k][0]} for k, v in SAID.items()],
    "paths": {f"/data/test/{name}.webm": text for name, text in SAID.items()},
    "pandas by column": {"video_id": dict(enumerate(SAID)), "caption": dict(enumerate(SAID.values()))},
    "pandas by row": {row: {"video_id": name, "caption": SAID[name]} for row, name in enumerate(SAID)},
    "parquet": pa.table({"video": list(SAID), "prediction": list(SAID.values())}),
}


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        if isinstance(content, pa.Table):
            pq.write_table(content, tmp_path / name)
        else:
            (tmp_path / name).write_text(content if isinstance(content, str) else json.dumps(content))
        return tmp_path / name

    return write


def scores(predictions, references, **options):
    result = mimicap.score(predictions, references, metrics="rouge_l,cider", **options)
    return result["rouge_l"], result["cider"], result["items"], result["signature"].split("|")[0]


@pytest.mark.parametrize("layout", REFERENCES)
def test_references(write, layout):
    assert scores(SAID, write("references", REFERENCES[layout])) == pytest.approx(scores(SAID, TRUTH))


@pytest.mark.parametrize("layout", PREDICTIONS)
def test_predictions(write, layout):
    assert scores(write("predictions", PREDICTIONS[layout]), TRUTH) == pytest.approx(scores(SAID, TRUTH))


def test_one_reference_a_clip(write):
    assert scores(SAID, write("references", SAID))[0] == pytest.approx(100)


def test_videos_may_be_called_what_columns_are(write):
    said = {"video": "a cat naps", "data": "a dog runs"}
    references = write("references", {name: [text] for name, text in said.items()})
    assert scores(write("predictions", said), references)[::2] == (100, 2)


def test_with_no_references_a_video_that_is_predicted_at_several_times_has_a_clip_for_each():
    rows = [{"id": name, "caption": "a cat", "ts": [0, end]} for name, end in [("a", 2), ("a", 3.5), ("cut", 9)]]
    predictions = load_predictions(rows, "predictions")
    clips, segments, _ = without_references(predictions)
    assert [item.clip_id for item in match(predictions, clips, segments).items] == ["a@0-2", "a@0-3.5", "cut"]


def test_the_workflows_own_predictions(tmp_path):
    rows = [{"clip_id": name, "caption": text, "facts": ["the sun shines"]} for name, text in SAID.items()]
    tables.PREDICTIONS.write(tmp_path / "predictions.parquet", rows)
    assert scores(tmp_path / "predictions.parquet", TRUTH) == scores(SAID, TRUTH)


@pytest.mark.parametrize("column", ["output", "ours", "model_answer_generated", "text"])
def test_two_columns_of_sentences_are_refused_until_one_is_named(write, column):
    path = write("both.json", beside(column))
    with pytest.raises(MimicapError, match=f"both 'caption' and '{column}' could be.*--column caption=NAME"):
        scores(path, TRUTH)
    assert scores(path, TRUTH, columns={"caption": column}) == scores(SAID, TRUTH)


def test_the_command_takes_every_side_from_one_file(write):
    rows = [(name, SAID[name], texts[0], json.dumps(texts)) for name, texts in TRUTH.items()]
    path = str(write("all.csv", as_csv(("Key", "ours", "theirs", "by people"), *rows)))
    command = ["score", path, "--references", path, "--against", path, "--metrics", "rouge_l", "--json"]
    for option, column in ("--column", "ours"), ("--against-column", "theirs"), ("--reference-column", "by people"):
        command += [option, "id=key", option, f"caption={column}"]
    result = json.loads(CliRunner().invoke(app, command, catch_exceptions=False).stdout)
    assert result["rouge_l"] == scores(SAID, TRUTH)[0]
    assert result["against"]["rouge_l"]["difference"] == pytest.approx(result["rouge_l"] - 100)


@pytest.mark.parametrize(
    ("references", "columns", "message"),
    [
        (beside("ground_truth"), {}, "both 'caption' and 'ground_truth'.*--reference-column caption=NAME"),
        (beside("gt"), {"caption": "nothing"}, r"the caption \(nothing\).*Its keys are video_id, caption, gt"),
        (beside("gt"), {"split": "fold"}, "no column 'fold'"),
        (beside("gt"), {"sentence": "gt"}, "no field 'sentence'"),
        ("id,name\n11,Holiday 2019\n", {}, "'name' may be a title"),
        (cells(lambda texts: texts[0].split()), {}, "line 2: .*one sentence's words, or 7 captions"),
        (cells(lambda texts: "['" + "', '".join(texts) + "']"), {}, "line 2: .*neither JSON nor Python"),
        (cells(lambda texts: f"[{texts[1]!r}, ...]"), {}, "line 2: the caption is neither text"),
        (cells(lambda texts: str(texts)[:-9]), {}, "line 2: .*neither JSON nor Python"),
        ("PAR1 cut short", {}, "not a whole Parquet file"),
    ],
)
def test_references_that_could_be_misread_are_refused(write, references, columns, message):
    with pytest.raises(MimicapError, match=message):
        scores(SAID, write("references", references), reference_columns=columns)


def test_a_folder_tells_namesakes_apart():
    references = {"cats/1.mp4": ["a cat naps"], "dogs/1.mp4": ["a dog runs"]}
    assert scores({"/data/dogs/1.mp4": "a dog runs", "hotdogs/1.mp4": "a bun"}, references)[::2] == (100, 1)
    with pytest.raises(MimicapError, match=r"could be cats/1\.mp4 or dogs/1\.mp4"):
        scores({"1": "a dog runs"}, references)


TIMES = dict(zip(TRUTH, ([0, 5], [5, 12.5], [20, 30]), strict=True))
NUMBERED = {f"v_a_{number}": text for number, text in enumerate(SAID.values())}


def activitynet(which, order=1):
    sentences = [texts[which] for texts in TRUTH.values()]
    return {"v_a": {"duration": 30, "timestamps": list(TIMES.values())[::order], "sentences": sentences[::order]}}


def dense(shift=0):
    events = [{"sentence": SAID[name], "timestamp": [start - shift, end]} for name, (start, end) in TIMES.items()]
    return {"version": "VERSION 1.0", "results": {"v_a": events[::-1]}, "external_data": {"used": False}}


def test_reference_files_are_pooled_by_time_and_not_by_number(write):
    second = activitynet(1, order=-1)
    second["v_a"]["timestamps"].insert(0, [1, 29])
    second["v_a"]["sentences"].insert(0, SAID["11"])
    files = [write("val_1.json", activitynet(0)), write("val_2.json", second)]
    assert scores(NUMBERED, files) == pytest.approx(scores(SAID, TRUTH))
    assert "no prediction: 1 (v_a@1-29)" in mimicap.score(NUMBERED, files, metrics="rouge_l")["notes"][-1]


@pytest.mark.parametrize("shift", [0, 1])
def test_dense_predictions_find_their_segments_by_time(write, shift):
    predictions = dense(shift)
    predictions["results"]["v_a"].append({"sentence": "nothing happens", "timestamp": [12, 21]})
    files = write("dense.json", predictions), [write("1.json", activitynet(0)), write("2.json", activitynet(1))]
    assert scores(*files) == pytest.approx(scores(SAID, TRUTH))
    notes = " ".join(mimicap.score(*files, metrics="rouge_l")["notes"])
    assert "no references: 1 (v_a@12-21)" in notes
    assert ("not a reference's: 2" in notes) == bool(shift)


def test_a_segment_of_youcook2_goes_by_its_number_its_times_or_the_workflows_id(write, tmp_path):
    steps = [{"id": n, "segment": TIMES[name], "sentence": t} for n, name in enumerate(TRUTH) for t in TRUTH[name]]
    other = {"subset": "training", "annotations": [{"id": 0, "segment": [0, 1], "sentence": "stir"}]}
    database = {"v_a": {"subset": "testing", "annotations": steps}, "b": other, "c": other}
    references = write("youcook2.json", {"database": database})
    build([references], Source(), tmp_path / "clips.parquet", tmp_path / "captions.parquet")
    named = {f"v_a@{start}-{end}": SAID[name] for name, (start, end) in TIMES.items()}
    expected = pytest.approx(scores(SAID, TRUTH))
    for predictions in NUMBERED, named, write("dense.json", dense()):
        assert scores(predictions, references, split="test") == expected
    assert scores(tmp_path / "dense.json", tmp_path / "captions.parquet") == expected
    with pytest.raises(MimicapError, match=r"v_a could be v_a@0-5 or .*give its times"):
        scores({"v_a": "a whole paragraph"}, references)


def test_a_split_is_read_from_folders(write):
    rows = [(f"{'train' if name == '13' else 'test'}/{name}.mp4", text) for name, text in PAIRS]
    references = write("metadata.csv", as_csv(("file_name", "text"), *rows))
    assert scores(SAID, references, split="test") == scores(SAID, {name: TRUTH[name] for name in ("11", "12")})
