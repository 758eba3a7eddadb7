"""The real workflow on a machine whose driver lists cards that PyTorch cannot use."""

import re

import pytest
import torch

SHARD = "results/toy/features/tiny/000.parquet"
NVIDIA_SMI = """#!/bin/sh
case $1 in
-L) echo 'GPU 0: NVIDIA H100 (UUID: GPU-a)'; echo 'GPU 1: NVIDIA H100 (UUID: GPU-b)';;
*driver_version) echo 'GPU-a, 535.104.05';;
*memory.total) echo 'GPU-a, 24564'; echo 'GPU-b, 24564';;
esac
"""
pytestmark = pytest.mark.skipif(torch.cuda.is_available(), reason="needs a machine with no working card")


@pytest.fixture
def project(folder):
    for name in ".tools", "videos":
        (folder / name).mkdir()
    (folder / "videos/a.mp4").write_text("not a video")
    (folder / ".tools/nvidia-smi").write_text(NVIDIA_SMI)
    (folder / ".tools/nvidia-smi").chmod(0o755)
    folder.configure(
        datasets={"toy": {"videos": "videos"}}, backbones={"tiny": {"name": "test_resnet", "weights": "random"}}
    )
    return folder


def test_under_paper_it_is_refused_before_any_job_and_the_folder_stays_unlocked(project):
    assert re.search(r"a GPU is listed, but .*pip install.*device=cpu", project.refusal(SHARD))
    assert not (project / "results").exists() and not list((project / ".snakemake").glob("locks/*"))


@pytest.mark.long
def test_under_another_preset_it_is_a_warning_and_the_job_logs_the_cpu(project):
    output = project.run(SHARD, "--config", "preset=cpu", "datasets={toy: {shards: 1}}", "--printshellcmds")
    assert "warning: jobs may run on the CPU, since" in output
    assert re.search(r"Provided resources: gpu=\D*6\D*, drafters=\D*2", output)
    assert "device: cpu" in (project / "results/logs/toy/extract/tiny/000.log").read_text()


@pytest.mark.parametrize(
    ("flags", "threads"),
    [
        (["--cores", "32"], 5),  # six places share 31 cores
        pytest.param(["--cores", "2"], 1, marks=pytest.mark.long),
        pytest.param(["--cores", "8", "--resources", "gpu=1"], 7, marks=pytest.mark.long),
        pytest.param(["--cores", "32", "--config", "device=cpu"], 8, marks=pytest.mark.long),
    ],
)
def test_a_dry_run_is_not_refused_and_shares_the_cores_among_the_decoders(project, flags, threads):
    planned = project.run(SHARD, "--dry-run", *flags)
    assert (re.findall(r"threads: (\d+)", planned) or ["1"]) == [str(threads)]


def test_no_job_beside_a_card_takes_all_the_cores(project):
    planned = project.run("results/tables/demo.csv", "--dry-run", "--cores", "8", "--config", "threads=8")
    jobs = re.findall(r"^(?:local)?rule (\w+):\n((?: +.*\n)+)", planned, re.MULTILINE)
    asked = {(rule, *re.findall(r"threads: \d+", lines)) for rule, lines in jobs if "gpu=1" in lines}
    assert asked == {(rule, "threads: 2") for rule in ("extract", "train", "predict")}


@pytest.mark.long
def test_as_many_jobs_start_together_as_the_cards_have_places(project):
    shards = [SHARD.replace("000", f"{number:03}") for number in range(8)]
    output = project.run(*shards, "--printshellcmds", "--cores", "32", "--config", "preset=cpu")
    assert re.findall(r"Execute (\d+) jobs", output)[0] == "6"
