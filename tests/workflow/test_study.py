"""The human study from end to end, with scripts for raters."""

import csv

import pytest

from mimicap.pipeline.core import tables

pytestmark = [pytest.mark.xdist_group("toy"), pytest.mark.long]
STUDY = "results/toy/study"


def test_grades_given_on_the_page_reach_the_right_methods(toy, open_page):
    toy.configure(study={"methods": ["exemplar", "smcg-all-rec"], "samples": 3})
    assert "no grades here" in toy.refusal(f"{STUDY}/figure.svg")
    toy.run(f"{STUDY}/page.html")
    assert "smcg" not in (toy / f"{STUDY}/page.html").read_text()
    assert len(set(tables.STUDY_KEY.read(toy / f"{STUDY}/key.parquet")["clip_id"].to_pylist())) == 3

    for rater in "one", "<two>":
        page = open_page(toy / f"{STUDY}/page.html")
        page.fill("#rater", rater)
        for sample in range(3):
            assert page.locator(".clip").evaluate("image => image.naturalWidth") == 256
            exemplar = page.locator("#sample p b").inner_text()
            for caption in page.locator("fieldset").all():
                copied = caption.locator("legend").inner_text()[3:] == exemplar
                for aspect, grade in {"Meaning": 0.5 * (not copied), "Syntax": int(copied), "Fluency": 1}.items():
                    caption.get_by_role("radiogroup", name=aspect).locator(f"[value='{grade:g}']").check()
            if sample < 2:
                page.click("#next")
        page.reload()
        assert page.locator("#progress").inner_text() == "3 of 3 graded"
        with page.expect_download() as saving:
            page.click("#save")
        saving.value.save_as(toy / "grades/toy" / saving.value.suggested_filename)

    toy.run(f"{STUDY}/figure.svg")
    shares, agreement = (
        list(csv.DictReader((toy / f"{STUDY}/{name}.csv").read_text().splitlines())) for name in ("shares", "agreement")
    )
    assert {(row["aspect"], row["method"]): (row["grades"], float(row["mean"])) for row in shares} == {
        ("meaning", "exemplar"): ("6", 0),
        ("meaning", "smcg-all-rec"): ("6", 0.5),
        ("syntax", "exemplar"): ("6", 1),
        ("syntax", "smcg-all-rec"): ("6", 0),
        ("fluency", "exemplar"): ("6", 1),
        ("fluency", "smcg-all-rec"): ("6", 1),
    }
    assert [(row["raters"], row["alpha"]) for row in agreement] == [("2", "1.0000"), ("2", "1.0000"), ("2", "")]
    assert (toy / f"{STUDY}/figure.pdf").read_bytes().startswith(b"%PDF")
