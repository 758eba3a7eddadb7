import re

import pytest

from mimicap.pipeline.report.papers import PAPER_TABLES


def test_every_table_has_its_rows():
    assert {name: len(rows) for name, rows in PAPER_TABLES.items()} == {
        "smcg-1": 9, "smcg-2": 9, "smcg-3": 6, "vct-2": 8, "vct-3": 1, "vct-4": 1, "vct-5": 1, "vct-6": 5,
    }  # fmt: skip


@pytest.mark.parametrize("name", PAPER_TABLES)
def test_the_figures_are_as_printed(real_data, name):
    paper = (real_data.parent / "papers" / f"{name.partition('-')[0]}.txt").read_text(encoding="utf-8")
    columns = ["ted", "cos", "bleu4", "rouge_l", "meteor", "cider", "lsa", "self_cider"]
    for row in PAPER_TABLES[name]:
        order = columns if name.startswith("smcg") else ["bleu4", "meteor", "rouge_l", "cider"]
        figures = r"\s".join(re.escape(row.figures[metric]) for metric in order if metric in row.figures)
        label = "Ours" if row.label == "VCT" else re.escape(row.label)
        assert re.search(rf"{label}\s(.*\s)?{figures}\s", paper), row
