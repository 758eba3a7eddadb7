import pytest

from mimicap.pipeline.core.errors import MimicapError
from mimicap.pipeline.core.readers.numbers import decimal_mark, parse_seconds

TIMES = {"75": 75, "7,5 s": 7.5, "1:08.21": 68.21, "01:15": 75, "90:00": 5400, "1:02:03,450": 3723.45}
TIMES |= {" 1,5 ": 1.5, "1.234": 1.234, "1234,567": 1234.567, "1,5E+2": 150, "1e-05": 0.00001}
TIMES |= {"1,234.5": 1234.5, "1.234,5": 1234.5, "1\xa0234,5": 1234.5}


@pytest.mark.parametrize("text", TIMES)
def test_times(text):
    assert parse_seconds(text, "here") == TIMES[text]


@pytest.mark.parametrize("text", ["", "nan", "inf", "1e999", "1_0", "1,2,3", "12 34", "about 3"])
def test_not_numbers(text):
    with pytest.raises(MimicapError, match=r"line 3: .* is not a time"):
        parse_seconds(text, "line 3")


@pytest.mark.parametrize("text", ["-1", "1:75", "1:75:00", "1:5", "00:00:01:12", "12:00:05 AM", "5 ms", "n/a"])
def test_not_times(text):
    with pytest.raises(MimicapError, match="line 3"):
        parse_seconds(text, "line 3")


def test_the_rest_of_the_file_settles_an_ambiguous_number():
    assert parse_seconds("1,250", "here", decimal_mark(["1,250", "3", "0:07,5"])) == 1.25


@pytest.mark.parametrize(
    ("text", "others"), [("1,250", ["3"]), ("1,250", ["2.5"]), ("1,250", ["2.5", "2,5"]), ("1.250", ["2,5"])]
)
def test_an_ambiguous_number_is_refused(text, others):
    with pytest.raises(MimicapError, match=r"line 3: .* could mean 1250"):
        parse_seconds(text, "line 3", decimal_mark([text, *others]))
