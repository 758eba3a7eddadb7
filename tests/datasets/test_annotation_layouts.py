"""Annotations in other layouts give the tables that a plain CSV file gives."""

import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pydantic import ValidationError

from mimicap.pipeline.core.errors import MimicapError
from mimicap.pipeline.datasets.annotations import annotation_files, segments
from mimicap.pipeline.datasets.matching import match_videos
from mimicap.pipeline.datasets.settings import Source

SPLITS = {"a": "training", "b": "validation", "c": "testing"}
STEPS = {"crack an egg": [0, 1.1], "whisk it": [1.1, 65]}
ROWS = [(video, split, text, *times) for video, split in SPLITS.items() for text, times in STEPS.items()]
WHOLE = "video,split,caption\n" + "".join(f"{video},{split},{text}\n" for video, split, text, *_ in ROWS)


def timed(header, times):
    return f"video,split,caption,{header}\n" + "".join(
        ",".join(row[:3]) + f",{times.format(*row[3:])}\n" for row in ROWS
    )


PLAIN = timed("start,end", "{},{}")
TIMED = {
    "pair in a cell": timed("timestamp", '"[{}, {}]"'),
    "tuple in a cell": timed("segment", '"({}, {})"'),
    "numpy pair": timed("ts", "[ {} {} ]"),
    "numpy numbers": timed("ts", '"[np.float64({}), np.float64({})]"'),
    "range": timed("Time (s)", "{} - {}"),
    "pairs": [{"video": v, "split": s, "sentence": text, "timestamp": times} for v, s, text, *times in ROWS],
    "parallel lists": {
        v: {"split": s, "sentences": [*STEPS], "timestamps": [*STEPS.values()]} for v, s in SPLITS.items()
    },
    "parallel lists in cells": "video,split,sentences,timestamps\n"
    + "".join(f'{v},{s},"{[*STEPS]}","{[*STEPS.values()]}"\n' for v, s in SPLITS.items()),
    "youcook2": {
        "database": {
            v: {
                "subset": s,
                "annotations": [{"segment": STEPS[t], "id": n, "sentence": t} for n, t in enumerate(STEPS)],
            }
            for v, s in SPLITS.items()
        }
    },
    "tvc": [
        {"vid_name": v, "clip_id": n, "split": s, "ts": times, "descs": [{"desc": text}]}
        for n, (v, s, text, *times) in enumerate(ROWS)
    ],
}


@pytest.mark.parametrize("layout", TIMED)
def test_times_in_any_layout(write, built, layout):
    path = write("annotations", TIMED[layout])
    assert built([path]) == built([write("plain.csv", PLAIN)])
    assert segments([path], Source()) == {video: [(0, 1.1), (1.1, 65)] for video in SPLITS}


def test_parquet(tmp_path, write, built):
    schema = {"video": pa.string(), "split": pa.string(), "text": pa.string(), "from": pa.float32(), "to": pa.float64()}
    pq.write_table(pa.table(list(zip(*ROWS, strict=True)), schema=pa.schema(schema)), tmp_path / "table")
    assert built([tmp_path / "table"]) == built([write("plain.csv", PLAIN)])


@pytest.mark.parametrize("stamp", ["2024-01-05 10:30", "2024-01-05", "17.5", '"[1, 2, 3]"', ""])
def test_a_timestamp_that_is_no_pair_is_logged_and_not_used(write, built, caplog, stamp):
    caplog.set_level("INFO")
    assert built([write("t.csv", timed("timestamp", stamp))]) == built([write("whole.csv", WHOLE)])
    assert ("not used: timestamp" in caplog.text) == bool(stamp)


def test_keys_that_are_not_used_are_logged_at_any_depth(write, built, caplog):
    caplog.set_level("INFO")
    built([write("t.json", [{"video": v, "fps": 3, "events": [{"text": "a", "frames": [1, 9]}]} for v in SPLITS])])
    assert "not used: fps, frames" in caplog.text


@pytest.mark.parametrize("caption", ["[music]", '["Yesterday" plays]', "('tis) a cat (or so)", "{laughs}", "a; b"])
def test_a_caption_that_only_looks_like_data_stays_text(write, built, caption):
    result = built([write("t.json", [{"video": video, "descriptions": caption} for video in SPLITS])])
    assert [row["caption"] for row in result.captions] == [caption] * 3


@pytest.mark.parametrize("path", ["{split}/{video}.mp4", "C:\\dev\\{split}_videos\\cats\\{video}.avi"])
def test_folders_give_the_splits(write, built, path):
    rows = "".join(f"{path.format(split=split, video=video)},{text}\n" for video, split, text, *_ in ROWS)
    assert built([write("t.csv", "file_name,text\n" + rows)]) == built([write("whole.csv", WHOLE)])


def test_a_folder_that_all_videos_share_gives_no_split(write, built):
    assert built([write("t.csv", "file,text\n" + "".join(f"test/{v}.mp4,a\n" for v in SPLITS))]).counts == (1, 1, 1)


@pytest.mark.parametrize("name", ["vatex_{}_v1.0.json", "{}/metadata.jsonl"])
def test_a_folder_with_a_table_for_each_split(tmp_path, write, built, name):
    for video, split in SPLITS.items():
        (path := tmp_path / "set" / name.format(split)).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps([{"videoID": video, "enCap": [*STEPS]}]))
    assert built(annotation_files("table", tmp_path / "set")).clips == built([write("whole.csv", WHOLE)]).clips


def test_published_files_need_no_form(write, built):
    videos = [{"video_id": video, "split": split, "start time": 9, "end time": 19} for video, split in SPLITS.items()]
    msrvtt = write("all.json", {"videos": videos, "sentences": [{"video_id": r[0], "caption": r[2]} for r in ROWS]})
    assert built([msrvtt]) == built([write("whole.csv", WHOLE)])
    video = {"duration": 9, "timestamps": [[5, 1]], "sentences": ["a cat"]}
    first = write("mine.json", dict.fromkeys(SPLITS, video))
    assert (built([first]).counts, built([first]).clips["a_0"]["start"]) == ((1, 1, 1), 1)
    with pytest.raises(MimicapError, match="a_0 has other times here"):
        built([first, write("more.json", {"a": video | {"timestamps": [[2, 3]]}})])


def test_an_accent_finds_its_video_however_it_is_stored():
    assert match_videos(["caf\u00e9"], ["cafe", "cafe\u0301"]) == {"caf\u00e9": "cafe\u0301"}


def test_validation_alone_is_read(write, built):
    assert built([write("t.csv", "video,subset,caption\na,validation,a cat\n")]).splits == {"a": "val"}


def test_the_setting_names_columns_and_leaves_others_unread(write, built):
    renamed = write("t.csv", timed("when,caption", '"[{}, {}]",junk').replace("video,split,caption", "film,fold,blurb"))
    columns = {"video": "Film", "split": "fold", "caption": "blurb"}
    assert built([renamed], columns=columns | {"times": "when"}) == built([write("plain.csv", PLAIN)])
    assert built([write("t.csv", TIMED["range"])], columns={"times": ""}) == built([write("whole.csv", WHOLE)])


def test_naming_no_column_changes_no_rules_params():
    assert Source(seed=1, columns={}).model_dump(exclude_defaults=True) == {"seed": 1}
    with pytest.raises(ValidationError, match="only where the form is table"):
        Source(form="msvd", columns={"caption": "text"})


def test_a_second_column_of_captions_is_warned_of(write, built, caplog):
    assert built([write("t.csv", timed("description", "some other words"))]) == built([write("whole.csv", WHOLE)])
    assert "both 'caption' and 'description' could be the caption" in caplog.text


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (TIMED["range"] + "d,train,a cat,17\n", "line 8: '17' is not a start and an end"),
        ([{"id": "a", "sentences": ["a", "b", "c"], "ts": [[0, 1], [1, 2]]}], "2 timestamps for 3 sentences"),
        ("film\tblurb\na\ta cat naps\n", r"no header row.*`source\.columns`"),
        ("a\ta cat naps\nb\ta dog\truns\n", "line 2: the file has no header row"),
    ],
)
def test_refusals(write, built, content, message):
    with pytest.raises(MimicapError, match=message):
        built([write("annotations", content)])
