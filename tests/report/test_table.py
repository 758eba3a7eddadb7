import csv
import re

import pytest
from markdown_it import MarkdownIt

from mimicap import MimicapError
from mimicap.pipeline.report.papers import PAPER_TABLES
from mimicap.pipeline.report.table import write_paper_table, write_tables
from mimicap.pipeline.report.terminal import render


def read(path):
    with path.open(encoding="utf-8", newline="") as stream:
        return list(csv.DictReader(stream))


def shown(markdown):
    """The table's rows and the other text, as a Markdown reader sees them. Any markup in a cell fails."""
    rows, other, inside = [], [], False
    for token in MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(markdown.read_text("utf-8")):
        inside = token.type == "table_open" or (inside and token.type != "table_close")
        if token.type == "tr_open":
            rows.append([])
        elif token.type == "inline":
            assert not inside or {child.type for child in token.children} <= {"text"}
            (rows[-1] if inside else other).append("".join(child.content for child in token.children))
    return [dict(zip(rows[0], row, strict=True)) for row in rows[1:]], "\n".join(other)


@pytest.fixture
def write(outputs, tmp_path):
    return lambda scores, dataset="msrvtt", label="MSR-VTT stills": write_tables(
        scores, dataset, label, **outputs, comparisons=tmp_path / "tests.csv", ranking=tmp_path / "ranking.csv"
    )


def test_a_row_a_method_with_seeds_pooled(write, scores, outputs, tmp_path):
    runs = [
        scores("smcg", cider=10, ted=4),
        scores("caption", cider=30),
        scores("smcg", seed=1, cider=14, ted=4),
    ]
    write(runs)
    smcg, caption = read(outputs["csv"])
    assert (smcg["method"], smcg["cider"], smcg["cider_spread"]) == ("smcg", "12.0000", "2.8284")
    assert (smcg["seeds"], smcg["clips"], smcg["coverage"]) == ("2", "10", "0.2500")
    assert 11 < float(smcg["cider_low"]) < 12 < float(smcg["cider_high"]) < 13
    assert caption["ted"] == caption["cider_spread"] == caption["meteor"] == ""
    [test] = read(tmp_path / "tests.csv")
    assert [test[key] for key in ("method", "other_method", "metric")] == ["smcg", "caption", "cider"]
    assert (test["difference"], test["p"]) == ("-18.0000", "0.0005")

    first = outputs["csv"].read_bytes()
    write(runs)
    assert outputs["csv"].read_bytes() == first


def test_the_papers_row_stands_below_ours_with_a_warning(write, scores, outputs):
    write([scores("smcg", cider=10, notes=["`meteor` is empty."]), scores("scaffold", cider=20)])
    (ours, theirs, new), text = shown(outputs["markdown"])
    assert re.fullmatch(r"10\.00 \[9\.\d\d, 10\.\d\d\]", ours["CIDEr"])
    assert (ours["Source"], ours["Clips"], new["Method"]) == ("ours", "10 of 40", "scaffold")
    assert (theirs["Source"], theirs["Features"], theirs["CIDEr"]) == ("Yuan et al. 2020", "irv2", "10.67")
    for said in ("resnet18, not irv2", "cpu, not paper", "10 clips, not MSR-VTT's 2,990", "empty. (smcg)"):
        assert said in text
    assert "not comparable" in outputs["latex"].read_text()
    assert "10.67" not in outputs["csv"].read_text()


def test_no_warning_for_a_run_made_as_the_papers_and_no_papers_row_for_other_data(write, scores, outputs):
    run = scores("vct", "resnet152", preset="paper", clips=670, cider=80)
    write([run], "msvd")
    rows, text = shown(outputs["markdown"])
    assert rows[1]["CIDEr"] == "80.6"
    assert "Warning" not in text
    write([run], "mine")
    assert len(shown(outputs["markdown"])[0]) == 1


def test_names_stay_text(write, scores, outputs):
    name = r"=[a](b) | *c* <i>_d_</i> `e` 5% & $f$ \g{h}"
    write([scores(name, cider=1)], label=name)
    assert read(outputs["csv"])[0]["method"] == f"'{name}"
    [row], text = shown(outputs["markdown"])
    assert row["Method"] == text.splitlines()[0] == name
    header, row = (line for line in outputs["latex"].read_text().splitlines() if line.endswith(r"\\"))
    assert row.count(" & ") == header.count(" & ")
    assert not re.search(r"(?<!\\)[%$_]|[<>|]|\\g", row)


def test_escape_codes_stay_text(write, scores, outputs):
    name, seen = "\x1b[2J\x9b\u202e\x00", r"\x1b[2J\x9b\u202e\x00"
    write([scores(name, name, notes=[name], cider=1)], label=f"two\nlines {name}")
    for text in render(outputs["csv"]), *(path.read_text() for path in outputs.values()):
        assert text.replace("\n", "").isprintable()
    assert [read(outputs["csv"])[0][key] for key in ("method", "features", "notes")] == [seen] * 3
    [row], text = shown(outputs["markdown"])
    assert (row["Method"], text.splitlines()[0]) == (seen, f"two lines {seen}")
    assert r"\textbackslash{}x1b{[}2J" in outputs["latex"].read_text()

    outputs["csv"].write_text(outputs["csv"].read_text().replace(seen, name))  # as an earlier release wrote it
    assert render(outputs["csv"]).count(seen) == 4


def test_a_seed_given_twice_is_refused(write, scores):
    with pytest.raises(MimicapError, match="same method, features and seed"):
        write([scores("smcg", cider=1), scores("smcg", cider=2)])


def test_render_fits_a_terminal(write, scores, outputs):
    means = dict.fromkeys(["ted", "ted_no_s", "tree_match", "cos", "rouge_l", "cider", "lsa", "self_cider"], 100)
    write([scores("m" * 200, "f" * 200, notes=["Why. " * 50], **means), scores("vct", cider=47.126)])
    text = render(outputs["csv"])
    assert max(map(len, text.splitlines())) <= 110
    for said in ("47.13", "Self-CIDEr", "25.0%", "Why."):
        assert said in text


def test_a_sampled_row_is_not_given_as_the_coverage_of_all(write, scores, outputs):
    write([scores("vct", cider=1, clips=40), scores("sampled", cider=1)])
    assert "Coverage: 25.0% to 100.0%" in render(outputs["csv"])


@pytest.mark.parametrize("name", PAPER_TABLES)
def test_each_table_of_the_papers(name, scores, outputs):
    wanted = PAPER_TABLES[name]
    metric = "lsa" if name == "smcg-3" else "cider"
    runs = [
        (scores(row.method, row.features, seed, **{metric: number + seed}), row.dataset)
        for seed in (0, 1)
        for number, row in enumerate(wanted)
    ]
    write_paper_table(name, *map(list, zip(*reversed(runs), strict=True)), **outputs)
    found = [(row["dataset"], float(row[metric]), row[f"paper_{metric}"]) for row in read(outputs["csv"])]
    assert found == [(row.dataset, number + 0.5, row.figures[metric]) for number, row in enumerate(wanted)]
    assert len(shown(outputs["markdown"])[0]) == 2 * len(wanted)
    assert wanted[0].method in render(outputs["csv"])


def test_a_papers_table_needs_each_of_its_methods(scores, outputs):
    with pytest.raises(MimicapError, match="`convcap` on msvd"):
        write_paper_table("vct-6", [scores("vct", cider=1)], ["msvd"], **outputs)
