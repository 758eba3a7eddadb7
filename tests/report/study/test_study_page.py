"""The raters' page, in Chromium."""

import json
import re

import pytest
from playwright.sync_api import expect

PHONE = {"viewport": {"width": 360, "height": 640}, "has_touch": True, "is_mobile": True}


def begin(page, rater):
    page.fill("#rater", rater)
    return page


def another_tab(page):
    tab = page.context.new_page()
    tab.goto(page.url)
    return tab


def grade(page, name, value):
    page.check(f"[name='{name}'][value='{value}']")


def download(page, button="#save"):
    with page.expect_download() as saving:
        page.click(button)
    return saving.value


def saved_grades(page):
    return json.loads(download(page).path().read_text())["grades"]


def test_a_tab_keeps_the_grades_that_another_gave(paper_kit, open_page):
    first = begin(open_page(paper_kit.page), "Al")
    grade(first, "0 A meaning", 1)
    second = begin(another_tab(first), "al")
    grade(second, "0 A meaning", 0.5)
    grade(second, "0 B syntax", 0)
    expect(first.locator("[name='0 B syntax'][value='0']")).to_be_checked()
    first.click("#next")
    second.reload()
    assert saved_grades(first) == saved_grades(second) == {"0 A meaning": 0.5, "0 B syntax": 0}


def test_a_double_tap_on_next_gives_no_grade_and_a_grade_can_be_cleared(paper_kit, open_page):
    page = begin(open_page(paper_kit.page, **PHONE), "Al")
    # The test stops time, so that a busy machine cannot pull the two taps apart.
    page.clock.install(time=0)
    page.clock.pause_at(60)
    page.tap("#next")
    choice = page.locator("[name='1 A meaning'][value='0']")
    box = choice.bounding_box()
    place = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    page.touchscreen.tap(*place)
    expect(page.locator(":checked[type=radio]")).to_have_count(0)

    page.clock.run_for(600)
    page.touchscreen.tap(*place)
    expect(choice).to_be_checked()
    page.get_by_role("button", name="Clear Meaning").tap()
    expect(choice).not_to_be_checked()
    assert saved_grades(page) == {}
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_each_rater_in_a_browser_has_their_own_grades(paper_kit, open_page):
    page = open_page(paper_kit.page)
    expect(page.locator("[type=radio]:enabled")).to_have_count(0)
    grade(begin(page, "Al"), "0 A meaning", 1)
    begin(page, "Bo")
    expect(page.locator(":checked[type=radio]")).to_have_count(0)
    grade(page, "0 B syntax", 0)
    assert saved_grades(page) == {"0 B syntax": 0}

    visit = another_tab(page)
    expect(visit.locator("#rater")).to_have_value("")
    visit.get_by_role("button", name="Go on as Al").click()
    assert saved_grades(visit) == {"0 A meaning": 1}


@pytest.mark.parametrize("when", ["from the start", "later"])
def test_the_page_says_when_it_cannot_remember(paper_kit, open_page, when):
    page = begin(open_page(paper_kit.page), "Al")
    grade(page, "0 A meaning", 1)
    expect(page.get_by_text("remembers your grades")).to_be_visible()
    if when == "later":
        page.evaluate("() => { Storage.prototype.setItem = () => { throw new DOMException('full'); }; }")
    else:
        page.add_init_script("Object.defineProperty(window, 'localStorage', { get() { throw new Error('off'); } })")
        page.reload()
        expect(page.locator("#forgets")).to_be_visible()
        grade(page, "0 A meaning", 1)
    grade(page, "0 B syntax", 0)
    expect(page.get_by_text("remembers your grades")).to_be_hidden()
    expect(page.locator("#reminder")).to_contain_text("cannot keep your grades")

    with page.expect_event("dialog") as asking:
        page.close(run_before_unload=True)
    asking.value.dismiss()
    assert saved_grades(page) == {"0 A meaning": 1, "0 B syntax": 0}


def test_grades_that_a_version_1_page_remembered_are_kept(paper_kit, open_page):
    page = open_page(paper_kit.page)
    old = json.dumps({"rater": "Al", "at": 2, "grades": {"0 A meaning": 0.5}})
    page.evaluate("([key, old]) => localStorage.setItem(key, old)", [f"mimicap study {paper_kit.study}", old])
    page.reload()
    expect(begin(page, "Al").locator("h2")).to_have_text("Clip 3 of 4")
    assert saved_grades(page) == {"0 A meaning": 0.5}


def test_marks_go_from_the_last_clips_prompt_to_the_figure(make_kit, open_page, outcome):
    methods = {"good": lambda *_: "a pet runs", "bad": lambda *_: "runs a a"}
    kit = make_kit(methods, samples=2, per_clip=2, rubric="marks", seed=1)
    samples = len({row["sample"] for row in kit.rows})
    page = open_page(kit.page)
    page.select_option("#source", "model")
    begin(page, "<m-1>")
    for sample in range(samples):
        if sample:
            expect(page.locator("#reminder")).to_be_hidden()
            page.click("#next")
        for words, answers in {"a pet runs": "yes yes no yes", "runs a a": "no no yes no"}.items():
            rows = page.locator("fieldset", has_text=words).get_by_role("radiogroup").all()
            for row, answer in zip(rows, answers.split(), strict=True):
                row.get_by_label(answer, exact=True).dispatch_event("click")
    expect(page.locator("#reminder")).to_contain_text("Everything is graded")

    publishable = page.locator("fieldset", has_text="runs a a").get_by_role("radiogroup", name="Publishable")
    publishable.get_by_label("yes").check()
    expect(page.locator("#reminder")).to_contain_text("the last one, with 1 still to grade")
    page.click("#save-now")
    expect(page.get_by_role("alert")).to_contain_text("not true or grammatical cannot be publishable")
    expect(page.get_by_role("alert")).to_contain_text("Then save again")
    publishable.get_by_label("no", exact=True).check()

    page.reload()
    saved = download(page, "#save-now")
    saved.save_as(file := kit.key.with_name(saved.suggested_filename))
    result = outcome(kit.key, file)
    assert {(row["source"], row["grades"]) for row in result.shares.values()} == {("model", str(samples))}
    assert [float(row["mean"]) for row in result.shares.values() if row["method"] == "good"] == [1, 1, 0, 1, 0]
    assert [float(row["mean"]) for row in result.shares.values() if row["method"] == "bad"] == [0, 0, 1, 0, 0]
    assert "model-labelled" in result.figure


def test_the_papers_grades_go_from_two_raters_saved_files_to_the_figure(make_kit, open_page, outcome):
    kit = make_kit({"good": lambda *_: "a pet runs", "bad": lambda *_: "runs a a"}, samples=2, seed=1)
    page, files = open_page(kit.page), []
    for rater, for_bad in ("Al", 0), ("Zoë/2", 0.5):
        begin(page, rater)
        for words, value in {"a pet runs": 1, "runs a a": for_bad}.items():
            page.locator("fieldset", has_text=words).locator(f"[name$=meaning][value='{value}']").check()
        saved = download(page)
        saved.save_as(file := kit.key.with_name(saved.suggested_filename))
        files.append(file)
    result = outcome(kit.key, *files)
    shares = {name: [float(row[f"share_{grade}"]) for grade in (0, 0.5, 1)] for name, row in result.shares.items()}
    assert shares == {("person", "meaning", "good"): [0, 0, 1], ("person", "meaning", "bad"): [0.5, 0.5, 0]}
    # Matplotlib writes each text as a comment. These are the first panel's bars, after its axes.
    texts = [text for text in re.findall(r"<!-- (.*?) -->", result.figure, re.DOTALL) if text.strip()]
    assert texts[texts.index("good") : texts.index("Meaning")] == ["good", "bad", "50", "50", "100"]
    assert "Grades by 2 people" in texts
