import json
import logging
import resource
import shutil
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
import torch

from mimicap.pipeline.core import tables
from mimicap.pipeline.core.errors import MimicapError
from mimicap.pipeline.features.packs import open_packs
from mimicap.pipeline.job import call
from mimicap.pipeline.methods.predict import predict
from mimicap.pipeline.text.treebank import read_treebank
from mimicap.pipeline.training import train as stage
from mimicap.pipeline.training.checkpoint import load_checkpoint
from mimicap.pipeline.training.prompts import Prompts, describe
from mimicap.pipeline.training.resume import ResumeFile

pytestmark = pytest.mark.xdist_group("train")
ABOUT = {"split": "test", "features": "any", "seed": 0}


def outputs(folder):
    return {"model": str(folder / "model"), "history": str(folder / "history.parquet")}


def train(inputs, folder, **changes):
    call(stage.train, inputs | outputs(folder) | changes, threads=1)
    return stored(folder)


def stored(folder):
    return (folder / "model/weights.safetensors").read_bytes(), tables.HISTORY.read(folder / "history.parquet")


def job(inputs, folder, **options):
    (settings := folder / "settings.json").write_text(json.dumps(inputs | outputs(folder) | {"save_every": 0}))
    command = [sys.executable, "-m", "mimicap.pipeline.job", "training.train.train", "--log", folder / "train.log"]
    with settings.open() as stdin:
        return subprocess.Popen(command, stdin=stdin, stderr=subprocess.PIPE, text=True, **options)


@pytest.fixture(scope="module", autouse=True)
def one_thread():
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(threads)


@pytest.fixture(scope="module")
def unbroken(inputs, tmp_path_factory, one_thread):
    folder = tmp_path_factory.mktemp("unbroken")
    train(inputs, folder)
    return folder


@pytest.fixture
def interrupt(inputs, tmp_path, monkeypatch):
    """Train until a step's state has been saved."""

    def until(step, **changes):
        save = ResumeFile.save

        def save_then_stop(self, standing, *rest):
            save(self, standing, *rest)
            if standing.step == step:
                raise KeyboardInterrupt

        with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
            patch.setattr(ResumeFile, "save", save_then_stop)
            train(inputs, tmp_path, save_every=0, **changes)

    return until


@pytest.mark.long
def test_a_killed_job_resumes_to_the_very_same_weights(inputs, unbroken, tmp_path):
    with job(inputs, tmp_path) as killed:
        while not (tmp_path / "resume.pt").exists():
            assert killed.poll() is None, killed.stderr.read()
            time.sleep(0.01)
        killed.kill()
    assert not (tmp_path / "model").exists()
    assert "resuming at step" in job(inputs, tmp_path).communicate()[1]
    assert stored(tmp_path) == stored(unbroken)
    assert not (tmp_path / "resume.pt").exists()


def test_so_does_one_stopped_inside_an_epoch_at_its_end_and_at_the_last_step(inputs, unbroken, tmp_path, interrupt):
    for step in 4, 12, 13, 36:
        interrupt(step)
    assert train(inputs, tmp_path) == stored(unbroken)


@pytest.mark.parametrize("fault", ["other settings", "damaged"])
def test_state_that_cannot_be_trusted_is_not_resumed(inputs, unbroken, tmp_path, interrupt, fault):
    interrupt(3, training=inputs["training"] | {"learning_rate": 0.5})
    if fault == "damaged":
        (tmp_path / "resume.pt").write_bytes((tmp_path / "resume.pt").read_bytes()[:999])
    assert train(inputs, tmp_path) == stored(unbroken)


def test_a_full_disk_is_said_plainly_and_leaves_nothing(inputs, tmp_path):
    limited = job(inputs, tmp_path, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000)))
    said = limited.communicate()[1]
    assert limited.returncode == 1
    assert "no room" in said and "Traceback" not in said
    assert {file.name for file in tmp_path.iterdir()} == {"settings.json", "train.log"}


def test_a_loss_that_is_not_finite_stops_the_job(inputs, tmp_path):
    with pytest.raises(MimicapError, match=r"loss is not finite\. Lower"):
        train(inputs, tmp_path, training={"learning_rate": 1e30, "batch_size": 12})
    assert not (tmp_path / "model").exists()


def test_the_kept_weights_are_those_of_the_best_epoch_on_validation(inputs, tmp_path, monkeypatch, caplog):
    scores = iter([1.0, 9.0, 3.0, 1.0, 2.0])
    monkeypatch.setattr(stage.Validation, "__call__", lambda self, model: {"val_score": next(scores)})
    constant = inputs["training"] | {"schedule": "constant"}
    with caplog.at_level(logging.INFO):
        chosen, _ = train(inputs, tmp_path / "three", training=constant | {"epochs": 3})
    assert "kept epoch 2" in caplog.text
    assert chosen == train(inputs, tmp_path / "two", training=constant | {"epochs": 2})[0]


def test_the_history_has_rows_while_training_goes_on(tmp_path, interrupt):
    interrupt(13)
    assert set(tables.HISTORY.read(tmp_path / "history.parquet")["epoch"].to_pylist()) == {1, 2}


def test_fine_tuning_starts_from_the_models_weights_and_leaves_them(inputs, unbroken, tmp_path):
    before, tuning = stored(unbroken), {"fine_tune": unbroken / "model/weights.safetensors"}
    _, history = train(inputs, tmp_path, training=inputs["training"] | {"epochs": 1}, **tuning)
    first, *_, last = (row["value"] for row in before[1].to_pylist() if row["name"] == "caption_loss")
    assert history["value"][0].as_py() < (first + last) / 2 and stored(unbroken) == before
    with pytest.raises(MimicapError, match="its network is not this method's"):
        train(inputs, tmp_path, network={"family": "smcg"}, **tuning)


def test_another_seed_gives_other_weights(inputs, unbroken, tmp_path):
    assert train(inputs, tmp_path, seed=4)[0] != stored(unbroken)[0]


def test_the_vocabulary_is_the_training_splits_alone(unbroken):
    words = load_checkpoint(unbroken / "model")[0].words
    assert "hen" in words and "zebra" not in words


def test_a_checkpoint_refuses_features_of_another_recipe(unbroken, write_pack, tmp_path):
    clips = [{"clip_id": "a", "video_id": "a", "split": "test"}]
    pack = write_pack(
        tmp_path, clips, {"a": ([0], np.ones((1, 4)))}, recipe={"shape": [4], "time": "seconds", "weights": "xyz"}
    )
    method = {"family": "smcg", "features": "any", "beam": 1}
    with pytest.raises(MimicapError, match=r"another recipe \(weights was abc and is xyz\)"):
        predict(method, ABOUT, tmp_path / "clips.parquet", tmp_path / "out.parquet", pack, model=unbroken / "model")


def test_a_newer_or_broken_checkpoint_is_refused(unbroken, tmp_path):
    model = shutil.copytree(unbroken / "model", tmp_path / "model")
    (model / "weights.safetensors").write_bytes(b"cut off")
    with pytest.raises(MimicapError, match="not a whole checkpoint"):
        load_checkpoint(model)
    (model / "model.json").write_text('{"version": 99, "something": "new"}')
    with pytest.raises(MimicapError, match=r"format version 99.*Upgrade"):
        load_checkpoint(model)


def test_a_treebank_teaches_scaffold_a_form_that_no_caption_has(inputs, tmp_path):
    tree = "(ROOT (SINV (VB Runs) (ADVP (RB there)) (NP (DT a) (NN {})) (. !)))"
    (treebank := tmp_path / "trees.mrg").write_text(
        "\n".join(map(tree.format, ["dog", "cat", "cow", "hen", "yak"] * 4))
    )
    network = {"family": "scaffold", "model": {"width": 32, "dropout": 0.0, "frame_dropout": 0.0}}
    train(inputs, tmp_path, network=network, training=inputs["training"] | {"epochs": 20}, treebank=treebank)
    config, model = load_checkpoint(tmp_path / "model")
    forms = [str(read_treebank(treebank)[0])] * 4
    prompts = Prompts(config, open_packs(Path(inputs["frames"])), ["c36", "c37", "c38", "c39"], forms)
    said = [result["caption"] for result in describe(model, config, prompts, beam=2)]
    assert said == [f"runs there a {animal}" for animal in ("dog", "cat", "cow", "hen")]
    assert "yak" not in config.words


@pytest.mark.cuda
def test_training_on_a_card_resumes_and_learns(inputs, tmp_path, interrupt):
    longer = {"device": "cuda", "training": inputs["training"] | {"epochs": 25}}
    interrupt(8, **longer)
    _, history = train(inputs, tmp_path, **longer)
    losses = [row["value"] for row in history.to_pylist() if row["name"] == "caption_loss"]
    assert len(losses) == 25 and losses[-1] < losses[0] / 4
