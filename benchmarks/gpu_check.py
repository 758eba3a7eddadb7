"""Run the CUDA tests, time each stage on a card, and print a table for the docs. It needs no network and no data.

    python -m benchmarks.gpu_check [--device cuda] [--tiny] [tests | speeds]

What needs a library that is absent is left out, and named. `--device cpu --tiny` tries the check itself with no card.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
import time
import traceback
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec
from pathlib import Path
from typing import Literal, NamedTuple

import torch

from benchmarks.gpu_speeds import Speeds
from mimicap.pipeline.core.cards import query
from mimicap.pipeline.core.devices import acquire_device, why_unusable
from mimicap.pipeline.core.errors import MimicapError

ROOT = Path(__file__).resolve().parents[1]
TEST_SECONDS = 240  # for a file, and on a card they all run at once
NO_TESTS_CHOSEN = 5  # pytest's status when a whole file is skipped


class Outcome(NamedTuple):
    status: Literal["ok", "left out", "FAILED"]
    what: str
    result: str


def test_files() -> list[Path]:
    return [path for path in sorted(ROOT.glob("tests/**/test_*.py")) if "pytest.mark.cuda" in path.read_text()]


def run_tests(file: Path) -> Outcome:
    """In a process of its own, so that a file which cannot be imported, or a fault on the card, stops no other."""
    what = f"`{file.relative_to(ROOT)}`"
    command = [sys.executable, "-m", "pytest", "-qra", "-m", "cuda", "--color=no", "-p", "no:cacheprovider", str(file)]
    try:
        run = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=TEST_SECONDS)
    except subprocess.TimeoutExpired:
        return Outcome("FAILED", what, f"stopped after {TEST_SECONDS} s")
    return outcome_of_tests(what, run.returncode, run.stdout + run.stderr)


def outcome_of_tests(what: str, status: int, output: str) -> Outcome:
    last = output.strip().rpartition("\n")[2]
    counts = ", ".join(re.findall(r"\d+ (?:passed|failed|errors?|skipped)", last))
    reasons = "; ".join(dict.fromkeys(re.findall(r"^SKIPPED \[\d+\] \S+ (.*)", output, re.MULTILINE)))
    if status in (0, NO_TESTS_CHOSEN):
        return Outcome("ok" if "passed" in counts else "left out", what, f"{counts} ({reasons})" if reasons else counts)
    absent = re.search(r"ModuleNotFoundError: No module named '(\w+)'", output)
    if absent and status != 1:  # 1 means that tests ran, and some failed
        return Outcome("left out", what, f"needs {absent[1]}")
    print(output, file=sys.stderr)
    return Outcome("FAILED", what, counts or f"exit status {status}")


def measure(what: str, unit: str, speed: Callable[[], float]) -> Outcome:
    try:
        rate = speed()
    except Exception as error:  # the other rows still say how far the fault reaches
        if isinstance(error, ModuleNotFoundError) and error.name and "." not in error.name:
            return Outcome("left out", what, f"needs {error.name}")
        traceback.print_exc()
        return Outcome("FAILED", what, str(error).partition("\n")[0])
    finally:
        torch.cuda.empty_cache()
    return Outcome("ok", what, f"{rate:,.{0 if rate >= 100 else 1}f} {unit} a second")


def show(outcome: Outcome) -> Outcome:
    status = "" if outcome.status == "ok" else f"{outcome.status}: "
    print(f"| {outcome.what} | {status}{outcome.result} |", flush=True)
    return outcome


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--device", default="cuda")
    parser.add_argument("--tiny", action="store_true", help="with the smallest networks and data")
    parser.add_argument("only", nargs="?", choices=["tests", "speeds"])
    options = parser.parse_args()
    on_card, began = options.device != "cpu", time.monotonic()
    if on_card and (problem := why_unusable(options.device)):
        raise MimicapError(f"{problem} To try the check itself with no card, run `make gpu-check DEVICE=cpu`.")
    # Decoders and jobs must find mimicap too, and it may not be installed.
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [str(ROOT), os.environ.get("PYTHONPATH")]))
    os.environ["HF_HUB_OFFLINE"] = "1"

    outcomes = []
    print("| Check | Result |\n|---|---|", flush=True)
    if options.only != "speeds":  # before this process locks a card, for which they would wait
        with ThreadPoolExecutor(len(test_files()) if on_card else 1) as pool:
            outcomes += map(show, pool.map(run_tests, test_files()))
    with acquire_device(options.device) as device, tempfile.TemporaryDirectory() as scratch:
        if options.only != "tests":
            outcomes += [show(measure(*row)) for row in Speeds(device, options.tiny, Path(scratch)).rows()]

    where = "the CPU, which proves nothing of a card"
    if on_card:
        where = f"{torch.cuda.get_device_name(device)}, with driver {next(iter(query('driver_version').values()), '?')}"
    cores, seconds = len(os.sched_getaffinity(0)), time.monotonic() - began
    print(f"\nOn {where}. PyTorch {torch.__version__}, {cores} cores, {seconds:.0f} s in all.")
    if not find_spec("decord"):
        print("decord is absent, so no video was read with it.")
    if left_out := sum(outcome.status == "left out" for outcome in outcomes):
        print(f"Left out: {left_out} of {len(outcomes)} checks.")
    if failed := [outcome.what for outcome in outcomes if outcome.status == "FAILED"]:
        raise MimicapError(f"these checks failed, and their output is above: {'; '.join(failed)}")


if __name__ == "__main__":
    try:
        main()
    except MimicapError as error:
        sys.exit(f"error: {error}")
