import csv
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mimicap.pipeline.core.errors import MimicapError
from mimicap.pipeline.core.readers.records import read_records

REQUIRED = {"video": ["video_id", "id"], "caption": ["sentence"]}
OPTIONAL = {"start": ["start_time"]}
EXPECTED = [{"video": "007", "caption": "a man, a dog"}, {"video": "1.50", "caption": "=1+1"}]


@pytest.fixture
def read(tmp_path):
    def read(content):
        path = tmp_path / "table.txt"
        path.write_text(content, encoding="utf-8", newline="")
        return read_records(path, REQUIRED, OPTIONAL)

    return read


FORMS = {
    "commas": 'video,caption\n007,"a man, a dog"\n1.50,=1+1\n',
    "semicolons": "video;caption\r\n007;a man, a dog\r\n1.50;=1+1",
    "tabs": "video\tcaption\n007\ta man, a dog\n1.50\t=1+1\n",
    "sep line": "sep=;\nvideo;caption\n007;a man, a dog\n1.50;=1+1\n",
    "title": 'My "videos", 2024;;\n\nvideo;caption;\n007;a man, a dog;\n1.50;=1+1;\n',
    "blank rows": 'video,caption\n\n007,"a man, a dog"\n,\n  \n1.50,=1+1\n,,,\n',
    "other headers": ' SENTENCE , Video ID\n"a man, a dog", 007\n=1+1, 1.50\n',
    "index column": ',id,video_id,caption\n0,8,007,"a man, a dog"\n1,9,1.50,=1+1\n',
    "joined files": 'video,caption\n007,"a man, a dog"\n\ufeffvideo,caption\n1.50,=1+1\n',
    "comment": 'video,caption\n007,"a man, a dog"\n# checked up to here\n1.50,=1+1\n',
    "no-break spaces": "video;caption\n007\xa0;a\xa0man, a dog\n1.50;=1+1\n",
    "json lines": '{"video": "007", "caption": "a man, a dog"}\n\n{"Sentence": "=1+1", "id": 1.50}\n',
    "json list": json.dumps(EXPECTED, indent=2),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_way_of_saving_gives_the_same_records(read, form):
    assert [record.fields for record in read(FORMS[form])] == EXPECTED


@settings(max_examples=150, deadline=None, derandomize=True)
@given(
    captions=st.lists(st.text("ab \"',;|=#\né", min_size=1).filter(str.strip), min_size=1, max_size=5),
    separator=st.sampled_from(",;\t"),
)
def test_what_the_csv_module_writes_comes_back(tmp_path_factory, captions, separator):
    path = tmp_path_factory.getbasetemp() / "written.csv"
    with path.open("w", encoding="utf-8", newline="") as stream:
        csv.writer(stream, delimiter=separator).writerows([("video", "caption"), *enumerate(captions)])
    assert [record.fields["caption"] for record in read_records(path, REQUIRED)] == [c.strip() for c in captions]


def test_records_know_their_places(read):
    def places(content):
        return [record.where.partition("table.txt, ")[2] for record in read(content)]

    assert places('title\nvideo,caption\na,"one\ntwo"\n\nb,three\n') == ["line 3", "line 6"]
    assert places("\n".join(json.dumps(row, indent=2) for row in EXPECTED)) == ["line 1", "line 5"]
    assert places(json.dumps(EXPECTED)) == ["item 1", "item 2"]


def test_an_optional_field_is_there_only_if_the_file_has_it(read):
    assert "start" not in read("video,caption\na,b\n")[0].fields
    assert [r.fields["start"] for r in read("video,caption,Start time (s)\na,b,1\nc,d\n")] == ["1", ""]


def test_columns_that_are_not_used_are_named(read, caplog):
    caplog.set_level("INFO")
    read("video,caption,start (ms)\na,b,1500\n")
    assert "not used: start (ms)" in caplog.text


@pytest.mark.parametrize("captions", [['"hi" he says', "next"], ['"open', "middle", 'shut"']])
def test_stray_quotes_in_a_tab_separated_file_swallow_no_rows(read, captions):
    records = read("video\tcaption\n" + "".join(f"v\t{caption}\n" for caption in captions))
    assert [record.fields["caption"] for record in records] == captions


def test_hashes_and_apostrophes_are_text(read):
    records = read("video,caption\na,'tis the dogs'\n# a note\nb,the #1 cat\n")
    assert [record.fields["caption"] for record in records] == ["'tis the dogs'", "the #1 cat"]


def test_json_lists_nulls_and_half_emoji(read):
    records = read('{"video": 7, "caption": ["a", "b \\ud83d"], "start": NaN}\n{"video": 8, "caption": null}')
    assert [tuple(record.fields.values()) for record in records] == [
        ("7", "a", ""),
        ("7", "b \ufffd", ""),
        ("8", ""),
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a,a man runs\n", r"no header row names the video \(video_id, id, video\)"),
        ("video,caption\n", "no rows"),
        ("[]", "no rows"),
        ("video,caption,Caption\na,b,c\n", "line 1: two columns"),
        ("video,caption\na,fine\nb,a man, a dog\n", "line 3: the header has 2 columns and this row has 3"),
        ("video,caption,\nb,a man, a dog\n", "line 2: the header has 2 columns"),
        ("video,caption\na;a man\n", "line 2: the header has 2 columns and this row has 1"),
        ('video,caption\na,"never shut\nb,next\n', "line 2: a cell's quotes"),
        ('{"video": "a", "caption": "b"}\n{"video": "c"}', "line 2: expected an object with"),
        ('{"video": "a", "caption": "b"}\n{"video": "c", "capt', "line 2: not valid JSON"),
        ('// notes\n{"video": "a", "caption": "b"}', "line 1: not valid JSON"),
        ('[{"video": "a", "caption": "b"},\n', "cut short"),
        ('{"video": "a", "caption": {"en": "b"}}', "neither text nor a number"),
        ('{"video": "a", "caption": ["b", "c"], "start": [1, 2]}', "caption and start are lists"),
    ],
)
def test_what_cannot_be_read_safely_is_refused(read, content, message):
    with pytest.raises(MimicapError, match=message):
        read(content)
