import shutil

import duckdb
import numpy as np
import pytest

from mimicap.pipeline.core import tables

pytestmark = pytest.mark.xdist_group("toy")


def query(project, sql, pattern):
    return duckdb.execute(sql, [str(project / pattern)]).fetchall()


def test_a_bad_video_is_a_row_and_lowers_the_coverage(finished_toy):
    table = finished_toy.table("toy")
    assert [(method, row["clips"]) for method, row in table.items()] == [("smcg-all-rec", "4"), ("vct", "4")]
    assert float(table["vct"]["coverage"]) == pytest.approx(0.8)
    failed = query(
        finished_toy, "select video_id from read_parquet(?) where status != 'ok'", "results/toy/status/tiny/*.parquet"
    )
    assert failed == [("broken",)]


def test_missing_java_is_said_before_training_and_costs_only_meteor(finished_toy):
    assert finished_toy.output.index("METEOR needs Java") < finished_toy.output.index("/train] ")
    row = finished_toy.table("toy")["smcg-all-rec"]
    assert row["meteor"] == ""
    assert all(np.isfinite(float(row[name])) for name in ("ted", "ted_no_s", "cos", "bleu4", "rouge_l", "cider", "lsa"))


def test_a_hostile_caption_stays_text(finished_toy):
    captions = tables.CAPTIONS.read(finished_toy / "results/toy/captions.parquet")["caption"].to_pylist()
    assert finished_toy.hostile in captions
    assert not list(finished_toy.path.rglob("hacked"))


def test_the_history_has_each_loss_term(finished_toy):
    sql = "select distinct name from read_parquet(?)"
    names = {
        method: {name for (name,) in query(finished_toy, sql, f"results/toy/cpu/tiny/{method}/*/history.parquet")}
        for method in ("smcg-all-rec", "vct")
    }
    common = {"caption_loss", "total_loss", "val_cider", "val_score"}
    assert names == {
        "smcg-all-rec": common | {"video_loss", "syntax_loss", "val_same_length"},
        "vct": common | {"tagging_loss", "diversity_loss"},
    }


def test_vct_keeps_a_tag_and_mixture_weights_for_each_word(finished_toy):
    for row in tables.PREDICTIONS.read(
        finished_toy / "results/toy/cpu/tiny/vct/seed0/test/predictions.parquet"
    ).to_pylist():
        assert len(row["tags"]) == len(row["caption"].split())
        np.testing.assert_allclose(np.sum(row["mixture"], 1), np.ones(len(row["tags"])), atol=1e-5)
    assert 0 <= float(finished_toy.table("toy")["vct"]["tag_accuracy"]) <= 100


def test_every_stored_table_has_a_format_version(finished_toy):
    files = list((finished_toy / "results").rglob("*.parquet"))
    sql = "select decode(value) ->> 'version' from parquet_kv_metadata(?) where decode(key) = 'mimicap'"
    assert len(files) > 20
    assert {tuple(query(finished_toy, sql, file)) for file in files} == {(("1",),)}


@pytest.mark.long
def test_missing_videos_stop_the_run_unless_they_are_allowed(toy):
    next((toy / "my videos").glob("demo*")).unlink()
    target = "results/toy/coverage/tiny.parquet"
    assert "1 of 20 clips have no video" in (error := toy.refusal(target))
    assert "allow_missing=true" in error
    toy.run(target, "--config", "allow_missing=true")
    assert sum(tables.COVERAGE.read(toy / target)["missing"].to_pylist()) == 1


@pytest.mark.long
def test_published_features_stand_in_for_videos(toy):
    (toy / "published").mkdir()
    for number, video in enumerate(sorted((toy / "my videos").iterdir())):
        np.save(toy / f"published/{video.name}.npy", np.full((40, 6), number, np.float32))
    shutil.rmtree(toy / "my videos")
    toy.configure(
        backbones={"theirs": {"kind": "imported", "path": "published"}},
        feature_sets={"tiny": {"frames": "theirs", "local": "self-attention"}},
    )
    toy.run("results/toy/coverage/theirs.parquet", "results/toy/packs/theirs")
    assert tables.PACKED.read(toy / "results/toy/packs/theirs/index.parquet")["rows"].to_pylist() == [30] * 20
    assert toy.plan().keys().isdisjoint({"extract", "extract_local", "import_features"})


@pytest.mark.long
def test_a_shard_may_have_more_time_ranges_than_fit_in_a_command_line(toy):
    video = next((toy / "my videos").glob("demo*")).name
    rows = (f"{video},a ball,{n / 10_000},{n / 10_000 + 0.1},{['train', 'val', 'test'][n % 3]}\n" for n in range(9000))
    (toy / "captions.csv").write_text("video,caption,start,end,split\n" + "".join(rows))
    toy.configure(datasets={"toy": {"videos": "my videos", "annotations": "captions.csv", "shards": 1}})
    toy.run("results/toy/features/tiny.local/000.parquet")
    assert set(tables.VIDEOS.read(toy / "results/toy/status/tiny.local/000.parquet")["status"].to_pylist()) == {
        "ok",
        "failed",
    }
