import csv
import re
import shutil
from pathlib import Path

import duckdb
import numpy as np
import pytest

from mimicap.pipeline.core import tables
from mimicap.pipeline.report.views import VIEWS, create_views

pytestmark = pytest.mark.xdist_group("toy")
COOKBOOK = re.findall(r"```sql\n(.*?)```", (Path(__file__).parents[2] / "docs/queries.md").read_text(), re.DOTALL)


@pytest.fixture
def catalogue(toy, monkeypatch):
    """The workflow's own file, after the project has moved."""
    monkeypatch.chdir(toy.path)
    with duckdb.connect("results/catalogue.duckdb", read_only=True) as connection:
        yield connection


def test_every_question_in_the_cookbook_has_an_answer(catalogue):
    answers = [catalogue.sql(query).fetchall() for query in COOKBOOK]
    assert len(answers) == 10 and all(answers)
    assert [row[:3] for row in answers[0]] == [("toy", "broken.mp4", "failed")]
    assert ("toy", "tiny", "test", 4, 5) in answers[1]
    assert answers[-1][0][1] == pytest.approx(1)  # a video is its own nearest neighbour


def test_the_views_agree_with_the_table(catalogue, toy):
    found = catalogue.sql(
        "SELECT method, avg(cider), any_value((dataset, preset, features, seed)) FROM scores GROUP BY 1"
    )
    expected = toy.table("toy")
    for method, cider, run in found.fetchall():
        np.testing.assert_allclose(cider, float(expected.pop(method)["cider"]), atol=1e-4)
        assert run == ("toy", "cpu", "tiny", 0)
    assert not expected


def test_a_view_with_no_files_has_the_same_columns_and_no_rows(catalogue, toy):
    full = {name: catalogue.sql(f"DESCRIBE {name}").fetchall() for name in VIEWS}
    shutil.rmtree(toy / "results/toy")
    with duckdb.connect() as connection:
        create_views(connection)
        assert {name: connection.sql(f"DESCRIBE {name}").fetchall() for name in VIEWS} == full
        assert not any(connection.sql(query).fetchall() for query in COOKBOOK)


def test_csv_keeps_a_formula_as_text(finished_toy):
    result = finished_toy.command("sql", "SELECT caption, -1 FROM captions WHERE caption LIKE '=%'", "--csv")
    assert list(csv.reader(result.stdout.splitlines()))[1:] == [[f"'{finished_toy.hostile}", "-1"]]


def test_mistakes_are_plain_errors(toy, tmp_path):
    tables.Table("clips", tables.CLIPS.schema, version=99).write(toy / "results/toy/clips.parquet", [])
    assert "broken" in toy.command("sql", "FROM videos WHERE status = 'failed'").stdout
    for query, said in ("FROM videos, clip", "The views are clips"), ("FROM clips", "format version 99"):
        result = toy.command("sql", query)
        assert result.returncode == 1 and said in result.stderr and "Traceback" not in result.stderr
