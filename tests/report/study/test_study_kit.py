import re
from collections import Counter

import numpy as np
import pytest
from PIL import Image

from mimicap.pipeline.core import tables


def test_the_default_draw_is_that_of_the_first_release(make_kit, paper_kit):
    """The ids were printed by commit 952ed19. They hash the clips, exemplars, letters and captions."""
    assert paper_kit.study == "075dd63ecdeb"
    assert make_kit(samples=3, seed=7).study == "970ad10b5af2"


def test_each_drawn_clip_has_its_exemplars(marks_kit):
    items = {row["sample"]: (row["clip_id"], row["exemplar"]) for row in marks_kit.rows}
    assert len(set(items.values())) == 8
    assert Counter(clip for clip, _ in items.values()) == {f"clip_{number}": 2 for number in range(4)}
    assert tables.STUDY_KEY.about(marks_kit.key)["rubric"] == "marks"


def test_capitals_and_punctuation_do_not_give_a_method_away(make_kit):
    methods = {"low": lambda *_: "a dog 's tail wags", "high": lambda *_: "A dog's tail\nwags.", "mute": lambda *_: "?"}
    kit = make_kit(methods, samples=2, per_clip=9, sheet=True)
    shown = re.findall(r"^\d+[A-Z] .*\| (.*)", (kit.sheet / "sheet.txt").read_text(), re.MULTILINE)
    samples = len({row["sample"] for row in kit.rows})
    assert Counter(shown) == {"a dog 's tail wags": samples, "(no words)": samples}
    assert samples == 3 * len({row["clip_id"] for row in kit.rows})


def test_raters_see_no_method_and_no_clip_id(marks_kit):
    names = " ".join(file.name for file in marks_kit.sheet.rglob("*"))
    for text in (marks_kit.sheet / "sheet.txt").read_text(), marks_kit.page.read_text(), names:
        assert not re.search(r"\b(copier|twin|wordy|clip_\d)\b", text)
    assert len({row["letter"] for row in marks_kit.rows if row["method"] == "plain"}) > 1


def test_each_caption_stands_under_six_even_frames_of_its_own_clip(marks_kit):
    _, *parts = (marks_kit.sheet / "sheet.txt").read_text().split("# Picture: ")
    assert len(parts) == len(list((marks_kit.sheet / "frames").iterdir())) == 4
    for part in parts:
        lines = re.findall(r"^(\d+)([A-Z]) \? \? \? \? \| (.*)", part, re.MULTILINE)
        rows = [row for row in marks_kit.rows if str(row["sample"] + 1) in {number for number, *_ in lines}]
        assert sorted(lines) == sorted({(str(row["sample"] + 1), row["letter"], row["caption"]) for row in rows})
        [clip] = {row["clip_id"] for row in rows}

        picture = np.array(Image.open(marks_kit.sheet / part.splitlines()[0]), int)
        centres = np.array([picture[y, x] for y in (180, 550, 920) for x in (320, 970)])
        assert centres[:, 0] == pytest.approx(40 + 50 * int(clip[-1]), abs=8)
        assert centres[:, 1] == pytest.approx([0, 40, 80, 140, 180, 220], abs=8)
