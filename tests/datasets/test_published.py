"""MSR-VTT, MSVD and ActivityNet Captions, generated in their real forms, and then the real files."""

import pytest

from mimicap.pipeline.core.errors import MimicapError
from mimicap.pipeline.datasets.annotations import annotation_files, segments
from mimicap.pipeline.datasets.references import read_references
from mimicap.pipeline.datasets.settings import Source

MSVD = {
    "-aaaaaaaaaa_1_5": ("vid1", "train", "a cat naps"),
    "cc_cccccccc_10_15": ("vid1201", "val", "a dog runs"),
    "zzzzzzzzzzz_0_9": ("vid1301", "test", "a bird sings"),
}
MSVD_CSV = (
    ",VideoID,Start,End,WorkerID,Source,AnnotationTime,Language,Description\n\n"
    "0,-aaaaaaaaaa,1,5,11,clean,9,English,a cat naps\n\n"
    "1,-aaaaaaaaaa,1,5,12,clean,9,German,eine Katze schläft\n"
    "2,cc_cccccccc,10.0,15.0,11,unverified,9,English,a dog runs\n"
    "3,zzzzzzzzzzz,0,9,11,clean,9,English,a bird sings\n"
    "4,zzzzzzzzzzz,0,9,11,clean,9,English,\n"
)
MSVD_LIST = "# About this file\n#\n\n" + "".join(f"{name} {clip[2]}\n" for name, clip in MSVD.items())
MSVD_MAPPING = "".join(f"{name} {clip[0]}\n" for name, clip in MSVD.items())
MSVD_FORMS = {
    "csv": {"video_corpus.csv": MSVD_CSV},
    "list": {"AllVideoDescriptions.txt": MSVD_LIST},
    "s2vt": {"youtube_mapping.txt": MSVD_MAPPING}
    | {f"sents_{split}_lc_nopunc.txt": f"{vid}\t{caption}\n" for vid, split, caption in MSVD.values()},
}


def msrvtt(splits, sentences):
    return {
        "videos": [{"video_id": v, "split": s, "start time": 137.7, "end time": 149.4} for v, s in splits.items()],
        "sentences": [{"video_id": video, "caption": caption} for video, caption in sentences],
    }


def activitynet(*timestamps):
    return {"duration": 10.0, "timestamps": timestamps, "sentences": [" A man\nwaves."] * len(timestamps)}


def test_msrvtt(tmp_path, write, built):
    sentences = [("video0", "a"), ("video1", "b"), ("video0", "a"), ("video9", "stray")]
    write("train_val_videodatainfo.json", msrvtt({"video0": "train", "video1": "validate"}, sentences))
    write("test_videodatainfo.json", msrvtt({"video2": "test", "video3": "test"}, [("video2", "c")]))
    result = built(annotation_files("msrvtt", tmp_path), form="msrvtt")
    assert result.splits == {"video0": "train", "video1": "val", "video2": "test"}
    assert [row["caption"] for row in result.captions] == ["a", "a", "b", "c"]
    assert result.clips["video0"]["start"] is None
    assert sorted(result.repairs.values()) == [["video3"], ["video9"]]


@pytest.mark.parametrize("form", MSVD_FORMS)
def test_msvds_forms_agree(tmp_path, write, built, form):
    for name, content in MSVD_FORMS[form].items():
        write(name, content)
    result = built(annotation_files("msvd", tmp_path), form="msvd")
    assert {row["video_id"]: row["split"] for row in result.clips.values()} == {n: c[1] for n, c in MSVD.items()}
    assert {(row["clip_id"], row["text"]) for row in result.captions} == {(n, c[2]) for n, c in MSVD.items()}


def test_msvd_ids_unmatched_either_way_are_reported(tmp_path, write, built):
    write("AllVideoDescriptions.txt", MSVD_LIST + "unlisted_1_2 a fish swims\n")
    write("youtube_mapping.txt", MSVD_MAPPING + "silent_3_4 vid7\n")
    result = built(annotation_files("msvd", tmp_path), form="msvd")
    assert result.clips.keys() == MSVD.keys()
    assert sorted(result.repairs.values()) == [["silent_3_4"], ["unlisted_1_2"]]


def test_activitynet_is_repaired_and_says_so(tmp_path, write, built):
    train = {f"v_{n}": activitynet([0, 5], [5, 10]) for n in range(30)}
    write("train.json", train)
    write("val_1.json", {"v_av_b": activitynet([1, 10.01], [4, 4], [7, 6], [2, 2.1], [11, 12])})
    files = annotation_files("activitynet", tmp_path)
    result = built(files, form="activitynet")

    tested = {name: (row["start"], row["end"]) for name, row in result.clips.items() if row["split"] == "test"}
    assert tested == {"v_av_b_0": (1, 10), "v_av_b_2": (6, 7), "v_av_b_3": (2, 2.1)}
    assert segments(files, Source(form="activitynet"))["v_av_b"] == sorted(tested.values())
    assert result.repairs["empty segments left out"] == ["v_av_b_1", "v_av_b_4"]
    assert result.repairs["reversed segments turned round"] == ["v_av_b_2"]
    assert result.captions[0]["text"] == "a man waves"
    assert result.clips["v_av_b_0"]["duration"] == 10
    assert all(result.counts)
    assert all(result.splits[f"{video}_0"] == result.splits[f"{video}_1"] for video in train)


@pytest.mark.parametrize(
    ("form", "content", "message"),
    [
        ("msrvtt", {"videos": []}, "not MSR-VTT annotations: at sentences"),
        ("activitynet", {"v_a": activitynet([0, "x"])}, "at v_a/timestamps/0/1"),
        ("activitynet", {"v_a": activitynet([0, 1]) | {"sentences": []}}, "1 timestamps for 0 sentences"),
        ("msvd", MSVD_LIST + "a line that wrapped\n", "line 7: it does not start with a clip's id"),
        ("msvd", MSVD_CSV.replace("-aaaaaaaaaa", "#NAME?"), "line 3: .*spreadsheet"),
    ],
)
def test_a_damaged_file_is_refused(write, built, form, content, message):
    with pytest.raises(MimicapError, match=message):
        built([write("annotations", content)], form=form)


@pytest.mark.parametrize(
    ("form", "name"),
    [
        ("msrvtt", "test_videodatainfo.json"),
        ("msvd", "AllVideoDescriptions.txt"),
        ("activitynet", "val_1.json"),
    ],
)
def test_absent_files_are_named_with_their_folder(tmp_path, form, name):
    with pytest.raises(MimicapError, match=rf"{tmp_path}.*{name}"):
        annotation_files(form, tmp_path)


REFERENCES = {
    "msrvtt": (msrvtt({}, [("video7", "A b."), ("video7", "A b.")]), {"video7": ["A b.", "A b."]}),
    "activitynet": ({"v_a": activitynet([0, 1])}, {"v_a_0": [" A man\nwaves."]}),
    "coco": ({"images": [], "annotations": [{"image_id": 7, "id": 1, "caption": "A."}]}, {"7": ["A."]}),
    "lists by id": ({"007": ["A.", "B."]}, {"007": ["A.", "B."]}),
    "msvd csv": (MSVD_CSV, {name: [clip[2]] for name, clip in MSVD.items()}),
    "msvd list": (MSVD_LIST, {name: [clip[2]] for name, clip in MSVD.items()}),
    "s2vt": ("vid1\ta cat\nvid1\ta pet\n", {"vid1": ["a cat", "a pet"]}),
    "own csv": ("Video ID;Start;End;Description\n007.mp4;1;2;A, b.\n", {"007@1-2": ["A, b."]}),
    "own csv of whole videos": ("Video ID;Description\n007.mp4;A, b.\n", {"007.mp4": ["A, b."]}),
    "json lines": ('{"video": 1, "caption": "a"}\n{"video": 1, "caption": "b"}\n', {"1": ["a", "b"]}),
    "one json line": ({"video": "a", "captions": ["b", "c"]}, {"a": ["b", "c"]}),
    "json list": ([{"image_id": 1, "caption": "a"}], {"1": ["a"]}),
}


@pytest.mark.parametrize("form", REFERENCES)
def test_references_are_recognised_from_content_and_kept_as_published(write, form):
    content, expected = REFERENCES[form]
    assert read_references(write("no-suffix", content)) == expected


@pytest.mark.parametrize(
    ("form", "counts"), [("msrvtt", (6513, 497, 2990)), ("msvd", (1200, 100, 670))], ids=["msrvtt", "msvd"]
)
def test_real_counts(real_data, built, form, counts):
    result = built(annotation_files(form, real_data / form), form=form)
    assert result.counts == counts
    assert not result.repairs


def test_real_activitynet(real_data, built):
    result = built(annotation_files("activitynet", real_data / "activitynet"), form="activitynet")
    train, val, test = result.counts
    assert (train + val + len(result.repairs["empty segments left out"]), test) == (37_421, 17_505)


def test_real_msvd_names_alone_give_s2vts_splits(real_data, write, built):
    s2vt = built(annotation_files("msvd", real_data / "msvd"), form="msvd").splits
    listed = write("AllVideoDescriptions.txt", "".join(f"{name} a caption\n" for name in s2vt))
    assert built([listed], form="msvd").splits == s2vt
    from_csv = built(annotation_files("msvd", real_data / "samples" / "msvd_csv"), form="msvd").splits
    assert from_csv == {name: split for name, split in s2vt.items() if split != "train"}
