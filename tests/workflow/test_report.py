"""The report, in a real browser."""

import pytest

from mimicap.pipeline.core import tables
from mimicap.pipeline.evaluation.scoring import SCORES

pytestmark = pytest.mark.xdist_group("toy")
RUNS = "results/toy/cpu/tiny"


@pytest.fixture
def page(finished_toy, open_page):
    return open_page(finished_toy / "results/reports/toy.html", viewport={"width": 375, "height": 700})


def test_it_shows_the_table_the_charts_and_the_failures(finished_toy, page):
    row = finished_toy.table("toy")["vct"]
    shown = page.locator("#scores tr", has_text="vct").inner_text()
    assert f"{float(row['cider']):.2f}" in shown and f"{float(row['cider_high']):.2f}]" in shown
    widths = page.eval_on_selector_all("img", "images => images.map(image => image.naturalWidth)")
    assert len(widths) == 3 + 4 and all(widths)
    assert "broken (failed)" in page.locator("#data").text_content()


def test_each_method_is_explained_by_its_family(page):
    assert page.locator("#methods dt").all_inner_texts() == ["smcg-all-rec", "vct"]
    smcg, vct = page.locator("#methods dd").all_inner_texts()
    assert "reconstruct the video and the syntax" in smcg and "given no exemplar" in vct


def test_markup_in_a_caption_stays_text_and_can_be_searched_for(finished_toy, page):
    assert page.locator("article").count() == 4
    page.fill("#search", "ONERROR hyperlink")
    assert page.locator("#count").inner_text() == "1 of 4 clips"
    assert finished_toy.hostile in page.locator(".reference").all_text_contents()
    assert page.title() == "toy: mimicap report"


def test_the_marks_on_two_trees_add_up_to_their_ted_and_fit_a_phone(finished_toy, page):
    page.eval_on_selector_all("details", "all => all.forEach(details => details.open = true)")
    scores = SCORES.read(finished_toy / f"{RUNS}/smcg-all-rec/seed0/test/scores.parquet")
    page.wait_for_selector(f".trees >> nth={len(scores) - 1}")
    count = "pair => pair.querySelectorAll('.added, .removed').length + pair.querySelectorAll('.changed').length / 2"
    assert [pair.evaluate(count) for pair in page.locator(".trees").all()] == scores["ted"].to_pylist()
    assert page.evaluate("document.documentElement.scrollWidth") == 375


def test_vcts_words_carry_their_main_component(finished_toy, page):
    first = min(
        tables.PREDICTIONS.read(finished_toy / f"{RUNS}/vct/seed0/test/predictions.parquet").to_pylist(),
        key=lambda row: row["clip_id"],
    )
    names = ["object", "motion", "property", "context"]
    expected = [
        [word, names[w.index(max(w))]] for word, w in zip(first["caption"].split(), first["mixture"], strict=True)
    ]
    words = page.locator("article").first.locator("[class^=component]")
    assert words.evaluate_all("words => words.map(word => [word.textContent, word.title])") == expected


def test_clips_can_be_ordered_by_a_methods_score(finished_toy, page):
    scores = SCORES.read(finished_toy / f"{RUNS}/vct/seed0/test/scores.parquet").to_pylist()
    cider = {row["clip_id"]: round(row["cider"], 1) for row in scores}
    for label, descending in ("Best", True), ("Worst", False):
        page.select_option("#order", label=f"{label} CIDEr first: vct")
        shown = [cider[clip] for clip in page.locator("h3").all_inner_texts()]
        assert shown == sorted(cider.values(), reverse=descending)
