"""`make gpu-check` with no card, on a machine that lacks the libraries that it can do without."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
import torch

ROOT = Path(__file__).parents[1]
WITHOUT_LIBRARIES = """
from importlib.machinery import PathFinder

ABSENT, find_spec = {"decord", "av", "stanza", "duckdb", "snakemake"}, PathFinder.find_spec
PathFinder.find_spec = classmethod(lambda _, name, *rest: None if name in ABSENT else find_spec(name, *rest))
"""
pytestmark = pytest.mark.skipif(torch.cuda.is_available(), reason="needs a machine with no working card")


def check(*arguments, **variables):
    command = [sys.executable, "-m", "benchmarks.gpu_check", *arguments]
    run = subprocess.run(command, cwd=ROOT, env=os.environ | variables, capture_output=True, text=True)
    print(run.stdout)
    return run, dict(re.findall(r"^\| (.*) \| (.*) \|$", run.stdout, re.MULTILINE)[1:])


@pytest.mark.long
def test_with_no_card_it_fails_and_says_how_to_try_it():
    run, rows = check()
    assert run.returncode == 1 and not rows
    assert re.fullmatch(r"error: .*no CUDA card.*DEVICE=cpu`.\n", run.stderr)


@pytest.mark.slow
def test_it_times_every_stage():
    run, rows = check("--device", "cpu", "--tiny", "speeds")
    assert run.returncode == 0, run.stderr
    assert {what.split()[0].strip(",") for what in rows} == {"Extraction", "Training", "Search", "Drafting"}
    assert all(re.fullmatch(r"[\d,.]+ \w+ a second", result) for result in rows.values())


@pytest.mark.slow
@pytest.mark.parametrize(("part", "needs_av"), [("tests", "tests/video"), ("speeds", "from MP4")])
def test_it_names_what_it_leaves_out_and_runs_the_rest(tmp_path, part, needs_av):
    (tmp_path / "sitecustomize.py").write_text(WITHOUT_LIBRARIES)
    run, rows = check("--device", "cpu", "--tiny", part, PYTHONPATH=str(tmp_path))
    assert run.returncode == 0, run.stderr
    lacking = {what: result for what, result in rows.items() if not re.search("a second|needs a CUDA card", result)}
    assert [(needs_av in what, result) for what, result in lacking.items()] == [(True, "left out: needs av")]
    assert len(rows) >= 8
    assert "decord is absent" in run.stdout and "proves nothing of a card" in run.stdout


@pytest.mark.parametrize(
    ("body", "status", "result"),
    [
        ("def test_it(): pass", "ok", "1 passed"),
        ("def test_it(): assert False", "FAILED", "1 failed"),
        ("def test_it(): pytest.skip('no way')", "left out", "1 skipped (no way)"),
        ("import not_installed", "left out", "needs not_installed"),
        ("import os; os._exit(139)", "FAILED", "exit status 139"),
    ],
)
def test_only_tests_that_passed_count_as_passed(tmp_path, monkeypatch, body, status, result):
    monkeypatch.syspath_prepend(ROOT)
    from benchmarks import gpu_check

    monkeypatch.setattr(gpu_check, "ROOT", tmp_path)
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    (tmp_path / "test_it.py").write_text(f"import pytest\npytestmark = getattr(pytest.mark, 'cuda')\n{body}\n")
    assert gpu_check.run_tests(tmp_path / "test_it.py") == (status, "`test_it.py`", result)
