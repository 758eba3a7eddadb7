import csv
import io

import pytest

from mimicap import MimicapError
from mimicap.pipeline.cli.sql import sql
from mimicap.pipeline.core import tables

NAME = "\x1b[2J\x9b\u202e\r"


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = [{"clip_id": NAME, "caption": "one\ntwo\r\nthree\tfour", "text": "=1\x07"}]
    tables.CAPTIONS.write(tmp_path / "results/mine/captions.parquet", rows)


@pytest.mark.parametrize("as_csv", [False, True])
def test_escape_codes_stay_text_in_cells_lists_and_headings(capsys, as_csv):
    sql(f'SELECT clip_id AS "{NAME}", [clip_id] AS l, {{"id": clip_id}} AS s FROM captions', as_csv)
    printed = capsys.readouterr().out
    assert printed.replace("\n", "").isprintable() and printed.count(r"[2J\x9b\u202e") == 4


def test_a_csv_cell_keeps_its_line_breaks(capsys):
    sql("SELECT clip_id, caption, text FROM captions", as_csv=True)
    _, row = csv.reader(io.StringIO(capsys.readouterr().out, newline=""))
    assert row == [r"\x1b[2J\x9b\u202e\r", "one\ntwo\r\nthree\tfour", r"'=1\x07"]


def test_a_cell_that_an_error_quotes_stays_text():
    with pytest.raises(MimicapError, match=r"\\x1b\[2J") as refusal:
        sql("SELECT clip_id::INTEGER FROM captions")
    assert str(refusal.value).replace("\n", "").isprintable()
