import pytest

from mimicap.pipeline.core.errors import MimicapError
from mimicap.pipeline.core.limits import MAX_WORDS
from mimicap.pipeline.datasets.annotations import segments
from mimicap.pipeline.datasets.settings import Source

HEADER = "video,caption,split,start,end\n"
BASE = HEADER + "a,one,train\nb,two,val\nc,three,test\n"


def unsplit(count):
    return "video,caption\n" + "".join(f"v{n},caption {k}\n" for n in range(count) for k in range(2))


def test_a_spreadsheet_export_gives_the_same_tables_as_a_plain_file(tmp_path, write, built):
    plain = HEADER + '007,"A café, shut.",train,1.5,68.21\nb,Two,val,,\nc,Three,test,0,4\n'
    export = (
        "Our clips;;;;\r\n\r\nEnd;Start;Split;Description;File name\r\n"
        "1:08,21;1,5;Training;A café, shut.;clips\\007.MP4\r\n"
        ";;;;\r\n;;validate;Two;b.avi\r\n4;0;TEST;Three;c\r\n"
    )
    (tmp_path / "export.csv").write_bytes(export.encode("cp1252"))
    expected = built([write("plain.csv", plain)])
    assert built([tmp_path / "export.csv"]) == expected
    assert expected.clips["007@1.5-68.21"] == {
        "clip_id": "007@1.5-68.21",
        "video_id": "007",
        "split": "train",
        "start": 1.5,
        "end": 68.21,
        "duration": None,
    }
    assert expected.clips["b"]["start"] is None


def test_captions_are_kept_as_written_beside_their_words(write, built):
    rows = 'a,"=SUM(A1) <b>""Hi""</b> \U0001f600",train\na,?!,train\na,one,train\nd,...,test\n'
    result = built([write("t.csv", BASE + rows)])
    assert [(row["number"], row["caption"], row["text"]) for row in result.captions[:3]] == [
        (0, "one", "one"),
        (1, '=SUM(A1) <b>"Hi"</b> \U0001f600', "sum a1 b hi b"),
        (2, "one", "one"),
    ]
    assert "d" not in result.clips
    assert [place[-6:] for place in result.repairs["captions left out, since they have no words"]] == [
        "line 6",
        "line 8",
    ]
    assert result.repairs["clips left out, since they have no caption with words"] == ["d"]


def test_only_a_video_suffix_is_taken_off_an_id(write, built):
    rows = "take.2,x,train\n-a b_é.v1.mkv,x,train\n"
    assert {"take.2", "-a b_é.v1"} <= built([write("t.csv", BASE + rows)]).clips.keys()


def test_splits_follow_the_shares_and_stay_put_as_videos_are_added(write, built):
    small, large = (built([write("t.csv", unsplit(count))], val_share=0.2) for count in (200, 2000))
    assert small.splits.items() <= large.splits.items()
    assert large.counts == pytest.approx((1400, 400, 200), rel=0.15)
    assert built([write("t.csv", unsplit(200))], val_share=0.2, seed=1).splits != small.splits


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("shares", [{}, {"val_share": 0.49, "test_share": 0.5}])
def test_three_videos_fill_three_splits(write, built, seed, shares):
    assert built([write("t.csv", unsplit(3))], seed=seed, **shares).counts == (1, 1, 1)
    assert built([write("t.csv", unsplit(6))], seed=seed, **shares).counts == (2, 2, 2)


def test_only_the_missing_split_is_held_out_and_by_whole_videos(write, built):
    rows = "".join(f"v{n},x,train,{start},{start + 1}\n" for n in range(50) for start in range(3))
    clips = built([write("t.csv", HEADER + rows + "t,x,test\n")]).clips.values()
    videos = {split: {c["video_id"] for c in clips if c["split"] == split} for split in ("train", "val", "test")}
    assert videos["test"] == {"t"}
    assert videos["val"]
    assert not videos["val"] & videos["train"]


def test_a_video_with_parts_in_train_and_test_is_reported(write, built, caplog):
    result = built([write("t.csv", BASE + "d,x,train,0,5\nd,y,test,5,9\n")])
    assert list(result.repairs.values()) == [["d"]]
    assert "both train and test" in caplog.text


def test_only_a_column_that_says_so_is_the_whole_videos_duration(write, built):
    rows = "".join(f"{video},x,0,5,5,1:30\n" for video in "abc")
    result = built([write("t.csv", "video,caption,start,end,duration,Video duration\n" + rows)])
    assert result.clips["a@0-5"]["duration"] == 90


def test_segments_do_not_depend_on_captions(write):
    for caption in ("words", "..."):
        path = write("t.csv", BASE + f"d,{caption},train,5,9\nd,x,train,0,2\nd,y,train,0,2\n")
        assert segments([path], Source()) == {"d": [(0, 2), (5, 9)]}


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("a,x,test", r"a is in test here, and in train at .*line 2"),
        ("d,x,holdout", "the split is 'holdout'"),
        ("d,x,", "the split is ''"),
        (",x,train", "names no video"),
        ("#NAME?,x,train", "a spreadsheet has overwritten"),
        ("7.12E+18,x,train", "a spreadsheet has overwritten"),
        ('"d\ne",x,train', "line break"),
        ("d,x,train,3,", "both a start and an end"),
        ("d,x,train,5,3", "is not after the start"),
        ('d,x,train,0,"1,250"', "could mean 1250"),
        (f"d,{'word ' * (MAX_WORDS + 1)},train", "past the limit"),
        (f"d,{'x' * 5001},train", "past the limit"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_row_is_refused_with_its_line(tmp_path, write, built, row, message):
    with pytest.raises(MimicapError, match=rf"t\.csv, line 5: .*{message}"):
        built([write("t.csv", f"{BASE}{row}\n")])
    assert not list(tmp_path.glob("*.parquet"))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (BASE + "cats/1.mp4,x,train\ndogs/1.mp4,y,train\n", "would both be the video '1'"),
        (unsplit(2), "too few videos"),
        (HEADER + "a,x,test\nb,y,val\n", "too few videos"),
        (HEADER + "a,,train\n", "no clip has a caption"),
    ],
)
def test_an_unusable_table_is_refused(write, built, content, message):
    with pytest.raises(MimicapError, match=message):
        built([write("t.csv", content)])
