"""`mimicap doctor --estimate`, against the jobs and files of a real run. docs/performance.md compares its times."""

import re
import shutil

import pytest

from mimicap.pipeline.cli.checks.inputs import Wildcards
from mimicap.pipeline.cli.estimate.costs import Cost, Costs
from mimicap.pipeline.cli.estimate.jobs import Job
from mimicap.pipeline.cli.estimate.table import least_seconds
from mimicap.pipeline.cli.estimate.timing import spread
from mimicap.pipeline.planning.project import Project

pytestmark = pytest.mark.xdist_group("toy")
TABLE = "results/tables/toy.csv"


def job(rule, threads=1, on_card=False, **wildcards):
    return Job(rule, Wildcards(dataset="toy", **wildcards), threads, on_card)


@pytest.mark.long
def test_it_times_every_job_that_is_left_and_writes_no_result(toy):
    assert toy.command("doctor", "--estimate", TABLE).stdout == f"{TABLE} is up to date.\n"
    shutil.rmtree(toy / "results")
    planned, result = toy.plan(), toy.command("doctor", "--estimate", TABLE)
    assert result.returncode == 0, result.stderr
    rows = re.findall(r"^(.*?) +(\d+) +[\d.]+ (?:s|min|h) +<?\d+ MB$", result.stdout, re.MULTILINE)
    jobs = {stage: int(count) for stage, count in rows}
    assert jobs["all, one job at a time"] == planned.total() and "Not timed" not in result.stdout
    assert jobs["toy: extract tiny"] + jobs["toy: extract_local tiny.local"] == 4
    assert jobs["toy: train vct"] == jobs["toy: train smcg-all-rec"] == 1
    assert not (toy / "results").exists()


@pytest.mark.long
def test_the_disk_of_packs_and_models_is_near_a_real_runs(toy, monkeypatch, tmp_path):
    import torch

    monkeypatch.chdir(toy.path)
    costs = Costs(Project({}), torch.device("cpu"), tmp_path / "scratch")
    for pack in "tiny", "tiny.local":
        largest = max(file.stat().st_size for file in (toy / f"results/toy/packs/{pack}").iterdir())
        assert costs.of(job("pack", pack=pack)).bytes == pytest.approx(largest, rel=0.3)
    for method in "smcg-all-rec", "vct":
        (weights,) = toy.path.glob(f"results/toy/cpu/tiny/{method}/seed0/model/*.safetensors")
        run = job("train", preset="cpu", features="tiny", method=method, seed="0")
        assert costs.of(run).bytes == pytest.approx(weights.stat().st_size, rel=0.3)


@pytest.mark.long
@pytest.mark.parametrize(
    ("target", "words"), [("nothing.csv", "nothing.csv: the workflow cannot"), ("results/tables/msvd.csv", "msvd")]
)
def test_a_target_that_cannot_be_made_is_a_plain_error(folder, target, words):
    result = folder.command("doctor", "--estimate", target)
    assert result.returncode == 1 and re.fullmatch(rf"error: .*{words}.*\n", result.stderr), result.stderr


@pytest.mark.parametrize(
    ("jobs", "cores", "places", "seconds"),
    [
        ([job("train")] * 8, 4, 0, 20),
        ([job("train", threads=2)] * 8, 4, 0, 40),
        ([job("train", threads=2, on_card=True)] * 8, 64, 2, 40),
        ([job("train")], 64, 0, 10),
    ],
)
def test_a_run_waits_for_its_cores_its_cards_or_its_longest_job(jobs, cores, places, seconds):
    assert least_seconds([(one, Cost(10)) for one in jobs], cores, places) == seconds


def test_however_few_are_sampled_they_have_about_the_mean_size():
    sampled = spread(range(1001), size=float)
    assert sorted(sampled) == list(range(1001))
    assert all(sum(sampled[:count]) / count == pytest.approx(500, rel=0.25) for count in range(1, 40))
