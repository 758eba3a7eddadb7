"""Crashes of the whole workflow. `benchmarks/crashes.py` does the same to the demo, at many moments."""

import shutil
import time

import psutil
import pytest

pytestmark = [pytest.mark.xdist_group("toy"), pytest.mark.long]
PARSES = "results/toy/parses/bundled/captions.parquet"


def test_killing_snakemake_ends_its_job_and_the_next_run_names_the_one_step_it_needs(toy):
    before, log = (toy / PARSES).read_bytes(), toy / "results/logs/toy/parse_captions/bundled.log"
    log.unlink()
    with toy.start(PARSES, "--force") as snakemake:
        while not log.exists():
            assert snakemake.poll() is None
            time.sleep(0.05)
        jobs = psutil.Process(snakemake.pid).children(recursive=True)
        snakemake.kill()
        snakemake.communicate()  # it returns once no process holds the other end of the pipe
    assert jobs and not (toy / PARSES).exists()
    assert "the Snakemake that started it has ended" in log.read_text()

    assert "--unlock" in toy.attempt(PARSES).stdout
    toy.run("--unlock")
    toy.run(PARSES)
    assert (toy / PARSES).read_bytes() == before


def test_a_file_from_a_job_that_was_killed_is_not_trusted(toy):
    """Even a whole one: the job may have had more to write."""
    shutil.copy(toy / PARSES, toy / "kept")
    with toy.start(PARSES, "--force") as snakemake:
        while (toy / PARSES).exists() or not psutil.Process(snakemake.pid).children():
            time.sleep(0.05)
        snakemake.kill()
        snakemake.communicate()
    shutil.copy(toy / "kept", toy / PARSES)
    toy.run("--unlock")
    assert toy.planned(PARSES) == {"parse_captions": 1}
