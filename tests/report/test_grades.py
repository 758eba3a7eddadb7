import json

import pytest

from mimicap import MimicapError
from mimicap.pipeline.report.study.agreement import krippendorff_alpha
from mimicap.pipeline.report.study.grades import Grade, read_grades

GOOD = {"version": 1, "study": "abc", "rater": "Zoë", "grades": {"0 A meaning": 0.5}}


def read(folder, *contents, encoding="utf-8"):
    files = [folder / f"{number}.json" for number in range(len(contents))]
    for file, content in zip(files, contents, strict=True):
        file.write_text(json.dumps(content, ensure_ascii=False), encoding)
    return read_grades(files, "abc", [(0, "A")])


def test_alpha_is_that_of_krippendorffs_own_example():
    """Four observers and twelve units with gaps, from "Computing Krippendorff's Alpha-Reliability" (2011)."""
    units = ["111", "2232", "3333", "3333", "2222", "1234", "4444", "1121", "2222", "555", "11", "3"]
    assert krippendorff_alpha([list(map(int, unit)) for unit in units]) == pytest.approx(0.849, abs=5e-4)


def test_alpha_is_unknown_with_one_rater():
    assert krippendorff_alpha([[0], [1]]) is None


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_file_is_read_however_it_was_saved(tmp_path, encoding):
    assert read(tmp_path, GOOD, encoding=encoding) == [Grade("Zoë", 0, "A", "meaning", 0.5)]


@pytest.mark.parametrize(
    ("contents", "said"),
    [
        ([GOOD, GOOD | {"rater": "zoë"}], "both by"),
        ([GOOD | {"study": "old"}], "for the page `old`"),
        ([{"version": 3}], "format version 3"),
        ([GOOD | {"grades": {"0 A meaning": 5}}], "not a grade"),
        ([GOOD | {"grades": {"7 A meaning": 1}}], "not a grade"),
        ([GOOD | {"grades": {}}], "no grades"),
        ([[1, 2]], "not a file of grades"),
    ],
)
def test_a_wrong_file_is_refused(tmp_path, contents, said):
    with pytest.raises(MimicapError, match=said):
        read(tmp_path, *contents)
