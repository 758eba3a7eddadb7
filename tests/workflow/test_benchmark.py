"""docs/benchmark.md, on the toy project."""

import json
import re
import shutil
from pathlib import Path

import pytest

import mimicap
from mimicap.pipeline.core import tables

pytestmark = [pytest.mark.xdist_group("toy"), pytest.mark.long]
MANUAL = (Path(__file__).parents[2] / "docs/benchmark.md").read_text()
SMCG = "results/toy/cpu/tiny/smcg-all-rec/seed0"
COSTLY = {"extract", "extract_local", "train"}


def captions(project, run):
    rows = tables.PREDICTIONS.read(project / f"results/{run}/seed0/test/predictions.parquet").to_pylist()
    return {(row["clip_id"], row["exemplar"]): row["caption"] for row in rows}


def test_exported_items_come_back_as_a_row_with_the_commands_signature(toy):
    items = list(map(json.loads, toy.command("export", "toy").stdout.splitlines()))
    assert len(items) == 5 * 3 and list(items[0]) == ["clip_id", "video", "start", "end", "number", "exemplar", "tree"]
    assert all((toy / item["video"]).is_file() and item["tree"].startswith("(ROOT") for item in items)
    answers = [item | {"exemplar": item["exemplar"].title() + ".", "caption": "A red ball."} for item in items[:-2]]
    (toy / "answers.jsonl").write_text("\n".join(map(json.dumps, reversed(answers))))
    toy.configure(method_settings={"mine": {"family": "predictions", "path": "answers.jsonl"}}, methods=["vct", "mine"])
    toy.run("results/tables/toy.csv")
    row = toy.table("toy")["mine"]
    assert "Items with no caption: 2 of 15" in row["notes"]
    printed = (toy / "results/tables/toy.md").read_text().replace(" ", "")
    assert "|mine|none|imported|" in printed and "|vct|tiny|ours|" in printed
    assert "vct,tiny,mine,none,cider" in (toy / "results/tables/toy.comparisons.csv").read_text()
    options = {"split": "test", "vectors": toy / "vectors.txt", "parser": toy.settings.get("parser")}
    for references in "results/toy/captions.parquet", "captions.csv":
        if references == "captions.csv":  # it names files, and the workflow's table names clips
            (toy / references).write_text((toy / references).read_text().replace(".mp4", ""))
        scores = mimicap.score(toy / "answers.jsonl", toy / references, metrics="ted,cos,cider", **options)
        assert (scores["signature"], round(scores["cider"], 4)) == (row["signature"], float(row["cider"]))

    (toy / "answers.jsonl").write_text(json.dumps(answers[0] | {"exemplar": "another sentence"}))
    error = toy.refusal("results/toy/cpu/none/mine/seed0/test/predictions.parquet")
    assert "'another sentence' is not one that this clip drew" in error


def test_the_manuals_model_runs_with_no_fork(toy):
    (toy / "words.py").write_text(re.search(r"```python\n(.*?)```", MANUAL, re.DOTALL)[1])
    toy.configure(method_settings={"words": {"family": "words", "features": "tiny"}})
    toy.run("results/toy/cpu/tiny/words/seed0/test/predictions.parquet", PYTHONPATH=str(toy.path))
    said = captions(toy, "toy/cpu/tiny/words")
    assert said.keys() == captions(toy, "toy/cpu/tiny/smcg-all-rec").keys()
    assert all(len(c.split()) == len(exemplar.split()) and c != exemplar for (_, exemplar), c in said.items())

    clips = mimicap.load_features("toy", "tiny", "val", project=toy.path)
    assert [(clip["frames"].shape, len(clip["captions"])) for clip in clips] == [((4, 96), 4)] * 3


def test_a_checkpoint_is_used_as_it_is_even_where_its_own_method_has_changed(toy):
    origin = json.loads((toy / f"{SMCG}/model/training.json").read_text())
    history = tables.HISTORY.read(toy / f"{SMCG}/history.parquet").to_pylist()
    best = max(row["value"] for row in history if row["name"] == "val_score")
    assert (origin["dataset"], origin["seed"], origin["val_score"]) == ("toy", 0, best)

    changed = toy.settings["smcg"] | {"training": {"epochs": 7}}
    toy.configure(smcg=changed, method_settings={"theirs": {"family": "smcg", "checkpoint": SMCG}})
    assert "done: train" not in toy.run("results/toy/cpu/tiny/theirs/seed0/test/predictions.parquet")
    assert captions(toy, "toy/cpu/tiny/theirs") == captions(toy, "toy/cpu/tiny/smcg-all-rec")


def test_a_part_shares_features_and_models_and_a_bare_folder_gets_a_gallery(toy, open_page):
    whole = captions(toy, "toy/cpu/tiny/smcg-all-rec")
    listed = sorted({clip for clip, _ in whole})[:2]
    (toy / "ids.csv").write_text("key,video_id,sentence\n" + "".join(f"k,{clip},text\n" for clip in listed))
    (toy / "archive").mkdir()
    shutil.copy(toy / f"my videos/{listed[0]}.mp4", toy / "archive")
    more = {
        "part": {"part_of": "toy", "test_ids": "ids.csv"},
        "archive": {"videos": "archive", "trained_on": "toy", "shards": 1},
    }
    toy.configure(datasets=toy.settings["datasets"] | more, methods=["smcg-all-rec"])
    assert not COSTLY & toy.planned("results/tables/part.csv").keys()
    toy.run("results/part/cpu/tiny/smcg-all-rec/seed0/test/predictions.parquet", "results/reports/archive.html")
    for dataset, clips in ("part", listed), ("archive", listed[:1]):
        expected = {item: caption for item, caption in whole.items() if item[0] in clips}
        assert captions(toy, f"{dataset}/cpu/tiny/smcg-all-rec") == expected
    assert open_page(toy / "results/reports/archive.html").locator(".words").all_inner_texts() == [*expected.values()]

    (toy / "ids.csv").write_text("demo000\n")
    assert "are not test clips" in toy.refusal("results/part/clips.parquet")


def test_a_sweep_has_a_row_for_each_value_and_trains_only_what_differs(toy):
    wide = {"family": "smcg", "model": {"width": [16, 24]}, "beam": [1, 2]}
    toy.configure(method_settings={"wide": wide}, methods=["wide"])
    plan = toy.plan()
    # A width of 16 is `smcg-all-rec`, which is trained already.
    assert (plan["score"], plan["train"]) == (4, 1)
