"""A report of 3,000 clips, in Chromium. Its inputs are tables whose right answers are known."""

import csv
import re

import numpy as np
import pytest
from playwright.sync_api import expect

from mimicap.pipeline.core import tables
from mimicap.pipeline.evaluation.scoring import SCORES
from mimicap.pipeline.metrics.catalogue import METRICS
from mimicap.pipeline.report.html.report import write_report
from mimicap.pipeline.report.previews import as_webp
from mimicap.pipeline.report.table import write_tables

pytestmark = pytest.mark.xdist_group("report")
DESK = {"viewport": {"width": 1280, "height": 720}}
PHONE = {"viewport": {"width": 360, "height": 640}, "has_touch": True, "is_mobile": True}
CLIPS = [f"video{number:04}" for number in range(3000)]
FAILED = [f"broken{number:03}" for number in range(230)]
EXEMPLARS = [
    "the film shows one hungry goat that is running across the beach",
    "rain falls",
    "snow melts",
    "wind blows",
]
CAPTION, VCT_CAPTION = "the picture shows some small thing that is moving over the floor", "someone quickly paints"
REFERENCES = {
    "video0001": "A tired cat sleeps",
    "video0002": "A RED car stops",
    "video0003": "The car is red.",
    "video0004": "The man's café <b>opens</b> 🎉",
    "video0005": "一只猫在睡觉",
}
MEANINGS = {"exemplar": "Only copies.", "smcg": "The paper's <b>model</b>.", "twin": "Another.", "vct": "Tags first."}


def tree(text):
    return f"(ROOT (S {' '.join(f'(NP (NN {word}))' for word in text.split())}))"


def run_of(method, ted, cider, caption=CAPTION, clips=CLIPS):
    """`ted` and `cider` are [clips, exemplars]. With no `ted` a clip is one item."""
    exemplars = [None] if ted is None else EXEMPLARS
    return method, [
        {"clip_id": clip, "number": number, "exemplar": exemplar, "caption": caption or exemplar}
        | {"ted": exemplar and ted[at, number], "cider": None if cider is None else cider[at, number]}
        | {"mixture": None if exemplar else [[7, 1, 1, 1], [1, 1, 7, 1], [1, 7, 1, 1]]}
        for at, clip in enumerate(clips)
        for number, exemplar in enumerate(exemplars)
    ]


def write(folder, runs, references=True, **options):
    splits = [{"clip_id": clip, "split": "test"} for clip in CLIPS]
    tables.CLIPS.write(folder / "clips", splits)
    said = [
        (clip, text) for clip in CLIPS * references for text in ("Something happens", REFERENCES.get(clip, "So on"))
    ]
    tables.CAPTIONS.write(folder / "captions", [{"clip_id": clip, "caption": text} for clip, text in said])
    tables.PARSES.write(folder / "parses", [{"text": text, "tree": tree(text)} for text in [*EXEMPLARS, CAPTION]])
    for method, rows in runs:
        about = {"method": method, "features": "resnet18", "seed": 0, "preset": "cpu", "notes": [], "signature": "s"}
        SCORES.write(folder / f"{method}.scores", rows, about | {"split_clips": len(CLIPS)})
        tables.PREDICTIONS.write(folder / f"{method}.predictions", rows)
    scores, predictions = ([folder / f"{method}.{kind}" for method, _ in runs] for kind in ("scores", "predictions"))
    write_report(
        *(scores, predictions, [folder / "parses"] * len(runs), folder / "clips", folder / "captions"),
        *("msrvtt", "MSR-VTT", folder / "report.html"),
        exemplar_parses=folder / "parses",
        **options,
    )
    return folder / "report.html"


@pytest.fixture(scope="module")
def smcg():
    random = np.random.default_rng(0)
    return {"TED": random.integers(1, 30, (3000, 4)).astype(float), "CIDEr": random.uniform(0, 40, (3000, 4))}


@pytest.fixture(scope="module")
def report(tmp_path_factory, smcg):
    """`twin` has the first 100 clips. Its TED there is smcg's give or take 1, and its CIDEr is 5 lower."""
    folder, wobble = tmp_path_factory.mktemp("report"), np.resize([[1], [-1]], (100, 1))
    runs = [
        run_of("exemplar", np.zeros((3000, 4)), np.ones((3000, 4)), caption=None),
        run_of("smcg", smcg["TED"], smcg["CIDEr"]),
        run_of("twin", smcg["TED"][:100] + wobble, smcg["CIDEr"][:100] - 5 + wobble, clips=CLIPS[:100]),
        run_of("vct", None, smcg["CIDEr"] + 20, VCT_CAPTION),
    ]
    packed = [{"clip_id": clip, "split": "test", "status": "ok"} for clip in CLIPS]
    packed += [{"clip_id": clip, "split": "train", "status": "failed", "reason": "<i>no</i> video"} for clip in FAILED]
    tables.PACKED.write(folder / "resnet18/index.parquet", packed)
    image = as_webp([np.zeros((72, 384, 3), np.uint8)])
    tables.PREVIEWS.write(folder / "previews", [{"clip_id": clip, "image": image} for clip in CLIPS])
    options = {"packs": [folder / "resnet18"], "previews": folder / "previews"}
    return write(folder, runs, meanings=MEANINGS, unranked=["exemplar"], **options)


@pytest.fixture
def page(report, open_page):
    return open_page(report, **DESK)


def cells(page, rows):
    return page.eval_on_selector_all(rows, "rows => rows.map(row => [...row.cells].map(cell => cell.innerText))")


def listed(page):
    return page.locator("h3").all_inner_texts()


def test_the_table_explains_itself_and_marks_the_best_but_never_the_copier(page, smcg):
    rows = {row[0].splitlines()[0]: row for row in cells(page, "#scores tr.ours, #scores tr.unranked")}
    assert smcg["TED"][:100].mean() != smcg["TED"].mean()
    lower, higher = ("smcg", "twin") if smcg["TED"].mean() < smcg["TED"][:100].mean() else ("twin", "smcg")
    marks = {name: [re.match("[★≈]?", cell)[0] for cell in row[1:]] for name, row in rows.items()}
    assert marks == {"exemplar": ["", ""], lower: ["★", ""], higher: ["≈", ""], "vct": ["", "★"]}
    assert "not ranked" in rows["exemplar"][0] and "100 of 3,000 clips" in rows["twin"][0]
    assert rows["smcg"][2].startswith(f"{smcg['CIDEr'].mean():.2f}\n[")
    assert page.locator("#methods dd").all_inner_texts() == list(MEANINGS.values())
    assert page.locator("#metrics dd").all_inner_texts() == [METRICS["ted"].meaning, METRICS["cider"].meaning]


def test_the_papers_rows_the_failed_clips_and_vcts_colours(page):
    theirs = [[row[0].splitlines()[0], *row[1:]] for row in cells(page, ".theirs")]
    assert theirs == [["Exemplar-based", "0.00", "0.26"], ["SMCG", "3.46", "10.67"], ["VCT", "", "49.1"]]
    expect(page.locator(".warning").first).to_contain_text("not comparable with the paper")

    assert cells(page, "#data tbody tr")[::2] == [["train", "0", "0", "230", "0"], ["test", "3,000", "0", "0", "0"]]
    page.get_by_text("Why 230 failed").click()
    reasons = page.locator("#data li").all_inner_texts()
    assert reasons[0] == "broken000 (failed): <i>no</i> video" and reasons[200].startswith("The other 30 ")

    look = "words => words.map(word => [word.title, getComputedStyle(word).backgroundColor])"
    words = page.locator("article").first.locator("[class^=component]").evaluate_all(look)
    key = page.locator("#components span").evaluate_all(look.replace("title", "textContent"))
    assert words == [key[0], key[2], key[1]] and len({colour for _, colour in key}) == 4


def test_the_paired_tests_are_those_of_the_tables_csv(page, report, outputs, tmp_path):
    runs = [report.with_name(f"{method}.scores") for method in ("smcg", "twin")]
    write_tables(runs, "d", "D", **outputs, comparisons=tmp_path / "tests.csv", ranking=tmp_path / "ranking.csv")
    ted, cider = csv.DictReader((tmp_path / "tests.csv").read_text().splitlines())
    low, high = float(cider["low"]), float(cider["high"])

    page.select_option("#against", "smcg")
    assert cells(page, "#differences tr")[1][2:] == ["unclear", f"{ted['p']}\n100 clips"]
    page.select_option("#tested", "CIDEr")
    _, twin, vct = cells(page, "#differences tr")
    assert twin == ["twin", f"-5.00\n[{-high:+.2f}, {-low:+.2f}]", "worse", f"{cider['p']}\n100 clips"]
    assert vct[2] == "better"
    page.select_option("#against", "twin")
    assert cells(page, "#differences tr")[1][:3] == ["smcg", f"+5.00\n[{low:+.2f}, {high:+.2f}]", "better"]


def test_a_phone_opens_on_two_whole_scores_and_nothing_widens_it(report, open_page):
    page = open_page(report, **PHONE)
    for cell in page.locator("#scores tr.ours").first.locator("td").all():
        expect(cell).to_be_in_viewport(ratio=0.99)
    page.locator("summary.said").first.tap()
    page.wait_for_selector(".trees")
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_search_finds_whole_words_and_phrases_and_marks_them(page):
    assert page.locator("article").count() == 12
    expect(page.locator("#count")).to_have_text("3,000 of 3,000 clips")
    for search, numbers, marks in [
        ("red", [2, 3], ["RED", "red"]),
        ("car red", [2, 3], ["RED", "car", "car", "red"]),
        ('"red car"', [2], ["RED car"]),
        ("“red car”", [2], ["RED car"]),
        ('"car is', [3], ["car is"]),
        ('"happens a red"', [], []),
        ("tire", [], []),
        ("tire*", [1], ["tired"]),
        ("caf", [], []),
        ("man\u2019s CAFÉ 🎉", [4], ["man's", "café", "🎉"]),
        ("猫", [5], ["猫"]),
        ("(.*[\\", [], []),
        ("2999", [2999], ["2999"]),
        ('video0007 "quickly paints" snow', [7], ["video0007", "snow", "snow", "quickly", "paints"]),
    ]:
        page.fill("#search", search)
        assert listed(page) == [CLIPS[number] for number in numbers], search
        assert page.locator("mark.found:visible").all_inner_texts() == marks, search


@pytest.mark.parametrize(("end", "measure", "sign"), [("Best", "CIDEr", -1), ("Best", "TED", 1), ("Worst", "TED", -1)])
def test_the_order_is_by_the_clips_own_score_which_is_shown(page, smcg, end, measure, sign):
    means = dict(zip(CLIPS, smcg[measure].mean(axis=1).tolist(), strict=True))
    page.select_option("#order", f"{end} {measure} first: smcg")
    shown = [float(re.search(rf"{measure} (\S+)", text)[1]) for text in page.locator(".ordering").all_inner_texts()]
    assert shown == [round(means[clip], 1) for clip in listed(page)]
    assert shown == [round(mean, 1) for mean in sorted(means.values(), key=lambda mean: sign * mean)[:12]]

    page.select_option("#order", f"{end} {measure} first: twin")
    assert set(listed(page)) <= set(CLIPS[:100])
    assert "Best TED first: vct" not in page.locator("#order").inner_text()


def gap_under_the_bar(page, element):
    bar = page.locator("#controls").bounding_box()
    return element.bounding_box()["y"] - bar["y"] - bar["height"]


def test_a_new_list_starts_at_its_top(page):
    for change in (
        lambda: page.keyboard.type("vid*"),
        lambda: page.select_option("#order", "Best TED first: smcg"),
        lambda: page.keyboard.type(" nothing"),
    ):
        page.focus("#search")
        page.locator("article").nth(8).evaluate("clip => clip.scrollIntoView()")
        change()
        assert page.locator("#controls").bounding_box()["y"] == pytest.approx(0, abs=1.5)
        assert gap_under_the_bar(page, page.locator("#clips")) == pytest.approx(0, abs=1.5)


def test_back_and_reload_keep_the_controls_and_the_list_together(page, report):
    page.fill("#search", "video00*")
    page.click("nav >> text=Gallery")
    page.select_option("#order", "Worst CIDEr first: vct")
    page.click("#more")
    page.select_option("#tested", "CIDEr")
    page.select_option("#against", "twin")

    def state():
        values = [page.input_value(control) for control in ("#search", "#order", "#tested", "#against")]
        return values, listed(page), page.inner_text("#count"), page.inner_text("#differences")

    before = state()
    assert len(before[1]) == 24 and before[2] == "100 of 3,000 clips"
    page.goto("about:blank")
    for step in page.go_back, page.go_back, page.reload:  # the second is within the page
        step()
        assert state() == before


def test_focus_is_never_under_the_bar_and_goes_on_after_show_more(page):
    page.focus("#more")
    page.keyboard.press("Enter")
    expect(page.locator("h3").nth(12)).to_be_focused()
    expect(page.locator(":focus")).to_be_in_viewport()
    for _ in range(45):
        page.keyboard.press("Shift+Tab")
        assert gap_under_the_bar(page, page.locator(":focus")) >= 0


def test_two_trees_of_twelve_words_stand_side_by_side(page):
    page.locator("summary.said", has_text="smcg").first.click()
    left, right = (page.locator(".trees figure").nth(at).bounding_box() for at in (0, 1))
    assert left["y"] == right["y"] and left["x"] + left["width"] <= right["x"] <= 1280 - right["width"]


def test_one_method_on_clips_with_no_references_has_no_empty_parts(tmp_path, open_page):
    page = open_page(write(tmp_path, [run_of("mine", np.ones((1, 4)), None, clips=CLIPS[:1])], references=False))
    assert page.locator("nav a").all_inner_texts() == ["Scores", "Gallery"]
    assert page.locator("option").all_inner_texts() == ["By id", "Best TED first: mine", "Worst TED first: mine"]
    assert not re.search("★|null|undefined|NaN|None", page.inner_text("main"))


def test_a_row_that_wins_on_the_clips_it_shares_with_the_best_is_not_called_worse(tmp_path, open_page):
    easy = np.array([[90.0]] * 20 + [[10.0]] * 20)
    runs = [
        run_of("whole", None, easy + 5, VCT_CAPTION, CLIPS[:40]),
        run_of("part", None, easy, VCT_CAPTION, CLIPS[:20]),
    ]
    page = open_page(write(tmp_path, runs))
    assert [row[1].splitlines()[0] for row in cells(page, "#scores tbody tr")] == ["≈ 55.00", "★ 90.00"]
    assert cells(page, "#differences tr")[0][2] == "better"
