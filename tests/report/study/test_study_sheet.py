import json
import re

import pytest

from mimicap import MimicapError
from mimicap.pipeline.core import tables
from mimicap.pipeline.report.study.grades import read_grades
from mimicap.pipeline.report.study.rubrics import MARKS, PAPER

HEAD = "study: abc\nrater: Zoë\nsource: model\n"


def read(folder, text, rubric=MARKS, encoding="utf-8"):
    file = folder / "zoe.txt"
    file.write_bytes(text.encode(encoding))
    grades = read_grades([file], "abc", {(0, "A"), (0, "B")}, rubric)
    assert {(grade.rater, grade.source) for grade in grades} == {("Zoë", "model")}
    return {(grade.sample, grade.letter, grade.aspect): grade.value for grade in grades}


def filled(kit, file, rater, source, answers):
    """The kit's own sheet, with `answers(caption)` in place of the question marks."""
    text = (kit.sheet / "sheet.txt").read_text()
    text = text.replace("rater: ?", f"rater: {rater}").replace("source: ?", f"source: {source}")
    file.write_text(re.sub(r"(?m)^(\w+) [? ]+\| (.*)", lambda line: f"{line[1]} {answers(line[2])} | {line[2]}", text))
    return file


@pytest.mark.parametrize(
    "line",
    [
        "1B yes no ? no | y | n",
        "1B y n ? n",
        "1b: YN?N",
        "  1 B\tYes, no, ?, no ",
        "```\n1B yn?n\n```",
        f"1B ? ? ? ? | a dog\n{HEAD}1B yn?n",
    ],
)
def test_answers_are_read_however_they_are_spelt(tmp_path, line):
    assert read(tmp_path, HEAD + line) == {(0, "B", "true"): 1, (0, "B", "grammatical"): 0, (0, "B", "publishable"): 0}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_sheet_is_read_however_it_was_saved(tmp_path, encoding):
    grades = read(tmp_path, f"{HEAD}1A 1 0,5 0".replace("\n", "\r\n"), PAPER, encoding)
    assert grades == {(0, "A", "meaning"): 1, (0, "A", "syntax"): 0.5, (0, "A", "fluency"): 0}


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (f"{HEAD}1A nyyy\n1B ynyy", r"(?s)zoe.txt, line 4: .*not true cannot be.*line 5: .*not grammatical cannot"),
        (f"{HEAD}1A y y y", "line 4: 'y y y' is not 4 answers"),
        (f"{HEAD}1A y y y y ?", "line 4: .* is not 4 answers"),
        (f"{HEAD}1A y y maybe y", "line 4: .* is not 4 answers"),
        (f"{HEAD}1A yyyy\nyyyn", "line 5: 'yyyn' is not a line of answers"),
        (f"{HEAD}1C yyyy", "line 4: the sheet has no caption 1C"),
        (f"{HEAD}1A yyyy\n1A yyyn", "line 5: 1A is also graded at .*line 4"),
        (f"{HEAD}1A yyyy\nrater: Al\n1B yyyy", "line 5: `rater` is `Al` here"),
        (f"{HEAD}1A ????", "no grades"),
        (f"{HEAD}version: 3", "format version 3"),
        (f"{HEAD}rubric: paper", "the rubric `paper`"),
        (HEAD.replace("abc", "old"), "for the page `old`"),
        (HEAD.replace("model", "?"), "`source:` line is missing or not filled in"),
        (HEAD.replace("model", "robot"), "must be `source: person` or"),
        ("1A yyyy", "`study:` line is missing"),
    ],
)
def test_a_wrong_sheet_is_refused(tmp_path, text, said):
    with pytest.raises(MimicapError, match=said):
        read(tmp_path, text)


def test_a_saved_file_that_contradicts_itself_is_refused(tmp_path):
    saved = {"version": 2, "study": "abc", "rubric": "marks", "rater": "Al"}
    (file := tmp_path / "al.json").write_text(json.dumps(saved | {"grades": {"0 A true": 0, "0 A publishable": 1}}))
    with pytest.raises(MimicapError, match=r"al.json, at `0 A`: a caption that is not true"):
        read_grades([file], "abc", {(0, "A")}, MARKS)


def test_filled_sheets_reach_the_figure_with_people_and_models_apart(marks_kit, outcome, tmp_path):
    def strict(caption):
        if "runs" in caption:
            return "yyyy" if "cat" in caption else "yyny"
        return "nnyn" if "tail" in caption else "nyyn"

    (note := tmp_path / "note.txt").write_text("Ask Al again in May.")
    result = outcome(
        marks_kit.key,
        note,
        filled(marks_kit, tmp_path / "a.txt", "Al", "person", strict),
        filled(marks_kit, tmp_path / "b.txt", "Bo", "Person", strict),
        filled(marks_kit, tmp_path / "m.txt", "m-1", "model", lambda caption: "yes yes yes yes"),
    )

    def means(source, method):
        return [float(row["mean"]) for name, row in result.shares.items() if name[::2] == (source, method)]

    assert means("person", "plain") == means("person", "twin") == [1, 1, 0.25, 1, 0.25]
    assert means("person", "wordy") == [0, 0, 1, 0, 0]
    assert means("model", "wordy") == [1] * 5
    # One clip of four passes. Of four draws, 32% have it never, 5.1% three times or more, and 0.4% four times.
    both = result.shares["person", "in_form_and_publishable", "plain"]
    assert [float(both[name]) for name in ("grades", "clips", "mean_low", "mean_high")] == [16, 4, 0, 0.75]

    assert [result.agreement[source, "true"]["alpha"] for source in ("person", "model")] == ["1.0000", ""]
    # 24 pairs, 16 of them unlike, with 32 ones and 16 zeros in all: 1 - 47 * 16 / (32 * 16).
    assert float(result.agreement["person against model", "true"]["alpha"]) == pytest.approx(1 - 47 / 32, abs=1e-4)
    assert "Grades by 2 people" in result.figure
    assert "Grades by 1 model (model-labelled)" in result.figure


def test_a_key_and_grades_of_version_1_are_a_persons_on_the_papers_rubric(paper_kit, outcome, tmp_path):
    tables.STUDY_KEY.write(key := tmp_path / "key.parquet", paper_kit.rows, {"study": paper_kit.study})
    old = {"version": 1, "study": "075dd63ecdeb", "rater": "Al", "grades": {"0 C meaning": 1, "1 B meaning": 0.5}}
    (saved := tmp_path / "al.json").write_text(json.dumps(old))
    sheet = filled(paper_kit, tmp_path / "b.txt", "Bo", "person", lambda caption: "0 ? 1")
    result = outcome(key, saved, sheet)
    assert list(result.shares["person", "meaning", "plain"].items())[:7] == [
        *(("aspect", "meaning"), ("method", "plain"), ("grades", "6"), ("mean", "0.2500")),
        *(("share_0", "0.6667"), ("share_0.5", "0.1667"), ("share_1", "0.1667")),
    ]
    assert list(result.agreement["person", "meaning"])[:4] == ["aspect", "raters", "captions_graded_twice", "alpha"]
    assert "model-labelled" not in result.figure
