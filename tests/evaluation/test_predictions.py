"""Reading anyone's predictions, and finding their clips."""

import json

import pytest

from mimicap import MimicapError
from mimicap.pipeline.datasets.ids import match
from mimicap.pipeline.datasets.predictions import Prediction, read_predictions

ROWS = [("007", "a café; open"), ("007", "=1+1"), ("v2", "")]
COCO = [{"id": n, "image_id": name, "caption": caption} for n, (name, caption) in enumerate(ROWS)]
BY_ID = {"007": ["a café; open", "=1+1"], "v2": ""}
FORMS = {
    "coco": json.dumps(COCO, indent=1),
    "under predictions": json.dumps({"predictions": COCO, "scores": {"CIDEr": 0.4}}, indent=1),
    "by id": json.dumps(BY_ID, ensure_ascii=False),
    "by id, under predictions": json.dumps({"predictions": BY_ID}),
    "pycocoevalcap's": json.dumps({"007": COCO[:2], "v2": COCO[2:]}, indent=1),
    "json lines": "\n\n".join(map(json.dumps, COCO)),
    "csv": "video_id,caption\n007,a café; open\n007,=1+1\nv2,\n",
    "spreadsheet": 'Run 3\n\nPrediction;Caption;Video ID\n"a café; open";x;007\n;;\n=1+1;x;007\n;x;v2\n',
    "tsv": "id\tcaption\n007\ta café; open\n007\t=1+1\nv2\t\n",
    "tsv with no header": "007\ta café; open\n007\t=1+1\nv2\t\n",
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_every_form_reads_the_same(tmp_path, form, encoding):
    (tmp_path / "p").write_text(FORMS[form], encoding=encoding, newline="\n" if encoding == "utf-8" else "\r\n")
    assert [(row.id, row.caption) for row in read_predictions(tmp_path / "p")] == ROWS


@pytest.mark.parametrize("text", ["ROW", "[ROW]", '{"predictions": [ROW]}', '{"7": ROW}'])
def test_one_prediction_with_an_exemplar(tmp_path, text):
    (tmp_path / "p").write_text(text.replace("ROW", '{"video": 7, "exemplar": "the sun", "caption": "a dog"}'))
    assert [row[1:4] for row in read_predictions(tmp_path / "p")] == [("7", "a dog", "the sun")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        ('{"1": "a dog",\n"2": "a c', "line 2"),
        ('{"1": "a dog", "1": "a cat"}', "repeated"),
        ('{"1": 0.5}', "id '1'.*not text"),
        ('{"1": [["a", "dog"]]}', "not text"),
        ('{"predictions": ["a dog"]}', "prediction 1: expected an object"),
        ('{"predictions": [{"image_id": 1, "output": "a dog"}]}', "has no caption"),
        ("name,output\n1,a dog", "no header row"),
        ("id,caption\n1,a dog\n2,a cat, sitting", "line 3"),
        ("id,caption\n#NAME?,a dog", "line 2.*spreadsheet"),
    ],
)
def test_bad_files_are_refused_with_the_place(tmp_path, text, message):
    (tmp_path / "mine.txt").write_text(text)
    with pytest.raises(MimicapError, match=f"mine.txt.*{message}"):
        read_predictions(tmp_path / "mine.txt")


def find(names, clips):
    return [item.clip_id for item in match([Prediction("here", name, "") for name in names], clips).items]


@pytest.mark.parametrize(
    ("name", "clips", "found"),
    [
        ("7010", ["video701", "video7010", "video17010"], ["video7010"]),
        ("7010", ["vid7010"], ["vid7010"]),
        ("7010.0", ["vid7010"], ["vid7010"]),
        ("video7010", ["7010"], ["7010"]),
        ("video7010.mp4", ["video7010"], ["video7010"]),
        ("-v_Qx", ["v_-v_Qx"], ["v_-v_Qx"]),
        ("v_Qx", ["v_v_Qx"], ["v_v_Qx"]),
        ("7", ["7", "video7"], ["7"]),
        ("7", ["007"], []),
        ("vid1", ["video1"], []),
    ],
)
def test_ids_find_their_clips(name, clips, found):
    assert find([name], clips) == found


@pytest.mark.parametrize(("names", "clips"), [(["7"], ["vid7", "video7"]), (["7", "video7"], ["video7"])])
def test_ambiguous_ids_are_refused(names, clips):
    with pytest.raises(MimicapError, match=r"here: .*video7"):
        find(names, clips)
