"""The demo, as `make demo` runs it. It downloads ResNet-18 and a word table from the hub."""

import pytest

from mimicap.pipeline.config import load_config
from mimicap.pipeline.core import tables
from mimicap.pipeline.datasets.demo import scene_of, video_ids

pytestmark = [pytest.mark.xdist_group("demo"), pytest.mark.long]
CONFIG = load_config({}, "demo")
SCENES = {video: scene_of(CONFIG.demo, video) for video in video_ids(CONFIG.demo)}
NAMES = {name for scene in SCENES.values() for name in (scene.colour, scene.shape)}


@pytest.fixture(scope="module")
def demo(new_folder):
    folder = new_folder("demo")
    folder.output = folder.run()
    return folder


def share_right(demo, method):
    """Of the captions for unseen clips, those that name the clip's colour and shape and no other."""
    path = demo / f"results/demo/demo/{CONFIG.method(method).features}/{method}/seed0/test/predictions.parquet"
    rows = tables.PREDICTIONS.read(path).to_pylist()
    scenes = [SCENES[row["clip_id"]] for row in rows]
    right = [NAMES & set(row["caption"].split()) == {s.colour, s.shape} for row, s in zip(rows, scenes, strict=True)]
    return sum(right) / len(rows)


@pytest.mark.parametrize("method", ["caption", "concat", "smcg-all-rec", "scaffold"])
def test_captions_name_the_object_and_its_colour(demo, method):
    assert share_right(demo, method) >= 0.8


def test_smcg_follows_the_exemplar(demo):
    ted = {method: float(row["ted"]) for method, row in demo.table("demo").items()}
    assert ted["exemplar"] == 0
    assert ted["smcg-all-rec"] <= ted["caption"] / 2
    assert ted["scaffold"] <= ted["caption"] / 2


def test_it_ends_with_the_table_and_some_captions(demo):
    ending = demo.output.rpartition("results/tables/demo.csv\n")[2]
    assert all(word in ending for word in ("CIDEr", "smcg-all-rec", "  video ", "  exemplar ", "  caption "))


def test_a_second_run_has_nothing_to_do(demo):
    assert "Nothing to be done" in demo.run()


@pytest.mark.slow
def test_every_method_learns_it(demo):
    demo.run("--config", "methods=all")
    table = demo.table("demo")
    assert list(table) == load_config({"methods": "all"}).methods_of("demo")
    shares = {method: share_right(demo, method) for method in table if method != "exemplar"}
    assert min(shares.values()) >= 0.8, shares
    for method in filter(lambda name: name.startswith(("smcg", "concat", "scaffold")), table):
        assert float(table[method]["ted"]) <= float(table["caption"]["ted"]) / 2, method
