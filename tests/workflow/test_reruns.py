"""What a change makes Snakemake redo, by its own dry run."""

import shutil
from pathlib import Path

import pytest

import mimicap

pytestmark = pytest.mark.xdist_group("toy")
EXTRACTION = {"extract", "extract_local"}
PARSING_OF_INPUTS = {"parse_captions", "parse_exemplars"}
ONE_RUN = {"train": 1, "predict": 1, "parse_predictions": 1, "tag_predictions": 1, "score": 1, "table": 1}


def test_a_moved_project_has_nothing_to_do(toy):
    assert toy.plan() == {}


def test_a_reinstalled_package_and_another_device_rerun_nothing(toy, tmp_path):
    package = shutil.copytree(Path(mimicap.__file__).parent, tmp_path / "site/mimicap", copy_function=shutil.copy)
    arguments = "-n", "results/tables/toy.csv", "--config", "device=auto", "threads=2", "save_every=5"
    assert "Nothing to be done" in toy.run(*arguments, PYTHONPATH=str(package.parent))


@pytest.mark.parametrize("change", ["add", "replace", "remove"])
def test_one_video_redoes_one_shard(toy, change):
    first, second, *_ = sorted((toy / "my videos").glob("demo*"))
    if change == "remove":
        first.unlink()
    else:
        shutil.copy(first, second if change == "replace" else second.with_name("new.mp4"))
    plan = toy.plan("--config", "allow_missing=true")
    assert (plan["extract"], plan["extract_local"]) == (1, 1)
    assert not PARSING_OF_INPUTS & plan.keys()


def test_a_changed_corpus_redoes_no_features_and_no_training(toy):
    with (toy / "sentences.txt").open("a") as corpus:
        corpus.write("an old sailor is mending a net on the pier\n")
    plan = toy.plan()
    assert (plan["draw_exemplars"], plan["predict"]) == (1, 1)
    assert not {*EXTRACTION, "pack", "parse_captions", "train"} & plan.keys()


def test_a_changed_learning_rate_redoes_only_the_run_that_uses_it(toy):
    assert toy.plan("--config", "vct={training: {learning_rate: 0.01}}") == ONE_RUN


def test_a_changed_beam_redoes_no_training(toy):
    assert toy.plan("--config", "smcg={beam: 2}").keys() == ONE_RUN.keys() - {"train"}


def test_another_method_runs_only_that(toy):
    assert toy.plan("--config", "methods=smcg-all-rec,vct,concat") == ONE_RUN


def test_another_seed_runs_only_that(toy):
    assert toy.plan("--config", "seeds=0,1", "methods=vct") == ONE_RUN


def test_a_corrected_caption_redoes_no_features(toy):
    captions = toy / "captions.csv"
    captions.write_text(captions.read_text().replace("a ball", "a bell", 1))
    plan = toy.plan()
    assert plan["train"] == 2
    assert not EXTRACTION & plan.keys()


def test_a_raised_version_reruns_that_stage_and_what_follows(toy, tmp_path):
    package = shutil.copytree(Path(mimicap.__file__).parent, tmp_path / "next")
    rules = package / "workflow/rules/scores.smk"
    rules.write_text(rules.read_text().replace('.score_run", version=', '.score_run", version=1 + '))
    assert toy.plan("--snakefile", package / "Snakefile") == {"score": 2, "table": 1}


def test_a_stage_can_be_forced_by_name(toy):
    assert toy.plan("--forcerun", "score") == {"score": 2, "table": 1}


def test_another_preset_replaces_no_run(toy):
    output = toy.run("-n", "results/tables/toy.csv", "--config", "preset=demo")
    assert "results/toy/demo/tiny/vct/seed0/model" in output
    assert "results/toy/cpu/" not in "".join(line for line in output.splitlines() if "output:" in line)


@pytest.mark.long
def test_jobs_in_another_order_give_the_same_table(toy):
    before = (toy / "results/tables/toy.csv").read_bytes()
    shutil.rmtree(toy / "results/toy/cpu")
    shutil.rmtree(toy / "results/.kept/models")
    toy.run("results/tables/toy.csv", "--cores", "1", "--config", "methods=vct", PYTHONHASHSEED="7")
    toy.run("results/tables/toy.csv", PYTHONHASHSEED="8")
    assert (toy / "results/tables/toy.csv").read_bytes() == before
