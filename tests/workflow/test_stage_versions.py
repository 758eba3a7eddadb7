"""Each stage's output on tiny data is pinned to its version. If only the output changed, users would keep the old.

After raising a rule's version, run this with MIMICAP_REPIN=1. That never repins an output whose version is the same.
"""

import hashlib
import json
import os
import re
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet as pq
import pytest

from mimicap.pipeline.core import tables
from mimicap.pipeline.evaluation.scoring import SCORES
from mimicap.pipeline.report.table import write_paper_table

pytestmark = [pytest.mark.xdist_group("toy"), pytest.mark.long]
PINS = Path(__file__).with_name("stage_versions.json")
RULES = "".join(map(Path.read_text, (Path(__file__).parents[2] / "workflow/rules").iterdir()))
VERSIONS = {rule: int(number) for rule, number in re.findall(r"^rule (\w+):.*?version=(\d+)", RULES, re.M | re.S)}
# What follows a trained model is pinned on `exemplar`, whose captions are the same on every processor.
RUN, STUDY = "results/toy/cpu/tiny/exemplar/seed0/test", "results/toy/study"
OUTPUTS = {
    "demo_videos": "results/toy/status/tiny/001.parquet",
    "demo_annotations": "captions.csv",
    "demo_corpus": "sentences.txt",
    "annotations": "results/toy/captions.parquet",
    "filter_corpus": "results/toy/corpus.parquet",
    "draw_exemplars": "results/toy/exemplars.parquet",
    "parse_captions": "results/toy/parses/bundled/captions.parquet",
    "parse_exemplars": "results/toy/parses/bundled/exemplars.parquet",
    "tag_captions": "results/toy/tokens/bundled/parser.parquet",
    "check_coverage": "results/toy/coverage/tiny.parquet",
    "extract": "results/toy/features/tiny/000.parquet",
    "extract_local": "results/toy/features/tiny.local/000.parquet",
    "import_features": "results/toy/features/theirs/000.parquet",
    "pack": "results/toy/packs/tiny/index.parquet",
    "train": "results/toy/cpu/tiny/smcg-all-rec/seed0/history.parquet",
    "draft": "results/toy/drafts/vlm/test/000.parquet",
    "select_clips": "results/part/captions.parquet",
    "list_videos": "results/bare/clips.parquet",
    "predict": f"{RUN}/predictions.parquet",
    "parse_predictions": f"{RUN}/parses.parquet",
    "tag_predictions": f"{RUN}/tokens.parquet",
    "select_vectors": "results/toy/vectors/custom.parquet",
    "fluency": f"{RUN}/fluency.parquet",
    "similarity": f"{RUN}/similarity.parquet",
    "score": f"{RUN}/scores.parquet",
    "table": "results/tables/toy.csv",
    "paper_table": "paper.csv",
    "previews": "results/toy/previews.parquet",
    "report_page": "results/reports/toy.html",
    "study_kit": f"{STUDY}/key.parquet",
    "study_outcome": f"{STUDY}/shares.csv",
}
# bfloat16 and float32 differ by about this much.
TOLERANCES = {"extract": 0.02, "extract_local": 0.02, "train": 0.02, "similarity": 0.02}


@pytest.fixture(scope="module")
def project(finished_toy, tiny_image_text_model, serve_chat, tmp_path_factory):
    toy = finished_toy.copy(tmp_path_factory.mktemp("pinned") / "toy")
    (toy / "published").mkdir()
    for number in range(6):
        np.save(toy / f"published/{number}.npy", np.arange(12.0).reshape(3, 4) + number)
    siglip = {"weights": str(tiny_image_text_model(toy / "siglip")), "precision": "float32"}
    toy.configure(
        backbones=toy.settings["backbones"] | {"theirs": {"kind": "imported", "path": "published"}, "siglip": siglip},
        datasets=toy.settings["datasets"]
        | {"part": {"part_of": "toy", "test_ids": "ids.txt"}, "bare": {"videos": "my videos"}},
        similarity="siglip",
        judge_parser="general",
        methods=["exemplar"],
        study={"methods": ["exemplar"], "samples": 2},
        fluency="distilbert/distilgpt2",
    )
    (toy / "ids.txt").write_text("demo016\n")
    rules = "table", "report_page", "import_features", "study_kit", "draft", "select_clips", "list_videos"
    with serve_chat() as server:
        toy.configure(vlm={"model": "any", "endpoint": server.url})
        toy.run(*map(OUTPUTS.get, rules))
    grades = {"version": 1, "study": tables.STUDY_KEY.about(toy / OUTPUTS["study_kit"])["study"], "rater": "a"}
    (toy / "grades/toy").mkdir(parents=True)
    (toy / "grades/toy/a.json").write_text(json.dumps(grades | {"grades": {"0 A meaning": 1, "1 A meaning": 0.5}}))
    toy.run(OUTPUTS["study_outcome"])
    scores = toy / OUTPUTS["score"]
    SCORES.write(toy / "vct", SCORES.read(scores), SCORES.about(scores) | {"method": "vct"})
    write_paper_table("vct-5", [toy / "vct"], ["activitynet"], toy / "paper.csv", toy / "paper.md", toy / "paper.tex")
    return toy


def summary(file):
    """A hash of what is exact, and the summed size of each column of floats. Pictures depend on their encoder."""
    if file.suffix in (".txt", ".html"):
        exact, floats = re.sub(r"base64,[^\"]*|mimicap[ :][\d.]+", "", file.read_text()), {}
    else:
        table = pq.read_table(file) if file.suffix == ".parquet" else pyarrow.csv.read_csv(file)
        if "val_score" in str(table):  # it follows from the captions, which a last bit can change
            table = table.filter(pc.ends_with(table["name"], "_loss"))
        exact, floats = {}, {}
        for name, column in zip(table.column_names, table.columns, strict=True):
            while pa.types.is_list(column.type):
                column = pc.list_flatten(column)
            if pa.types.is_floating(column.type):
                floats[name] = round(float(np.abs(column.drop_null().to_numpy().astype(float)).sum()), 4)
            elif column.type != pa.binary():
                exact[name] = re.sub(r"mimicap:[\d.]+", "", str(column.to_pylist()))
    return {"hash": hashlib.sha256(str(exact).encode()).hexdigest()[:16], "sums": floats}


def test_the_optional_scores_reach_the_table_and_its_signature(project):
    row = project.table("toy")["exemplar"]
    assert float(row["ted_judge"]) == 0 and float(row["copied"]) == float(row["unsupported"]) > 50
    assert row["siglip_score"] and row["fluency"]
    assert re.search(r"parser:bundled-.*lm:distilgpt2.*judge:general-.*similarity:siglip-base", row["signature"])


def test_every_stage_is_pinned():
    """Downloads make nothing themselves, and the bundled parsers are known by a hash of their weights."""
    parser_rules = re.findall(r"^rule (\w+):", (PINS.parents[2] / "workflow/rules/parser.smk").read_text(), re.M)
    assert {rule for rule in VERSIONS if not rule.startswith("fetch_")} - set(parser_rules) == OUTPUTS.keys()


@pytest.mark.parametrize("rule", OUTPUTS)
def test_an_output_changes_only_with_its_version(project, rule):
    pins, found = json.loads(PINS.read_text()), summary(project / OUTPUTS[rule])
    if os.environ.get("MIMICAP_REPIN") and VERSIONS[rule] > pins.get(rule, {"version": 0})["version"]:
        pins[rule] = {"version": VERSIONS[rule], **found}
        PINS.write_text("{\n" + ",\n".join(f' "{name}": {json.dumps(pin)}' for name, pin in pins.items()) + "\n}\n")
    assert VERSIONS[rule] == pins[rule]["version"], "Run this test with MIMICAP_REPIN=1."
    expected = {"hash": pins[rule]["hash"], "sums": pytest.approx(pins[rule]["sums"], rel=TOLERANCES.get(rule, 1e-4))}
    assert found == expected, f"The output of `{rule}` has changed. Raise its version, and those of what it changes."
