"""The demo's CPU time, beside the first release's.

    python -m benchmarks.demo [KEY=VALUE...]

Each runs from an empty folder, downloads included. The seconds are the user and system time of Snakemake and all its
jobs. Settings go to both, and can make a shorter demo: `methods=exemplar,scaffold`.
"""

import argparse
import csv
import os
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from benchmarks.release import RELEASE, ROOT, release_tree
from benchmarks.rows import Row, report

# Of the `exemplar` row, which passes through the parser and the scorer. Trained rows change with the training code.
COMPARED = ("ted", "cos", "bleu4", "meteor", "rouge_l", "cider")


def row(scratch: Path, settings: Sequence[str] = ()) -> Row:
    with release_tree() as release:
        their_seconds, theirs = _run(release, scratch / "release-demo", settings)
    our_seconds, ours = _run(ROOT, scratch / "demo", settings)
    same = ours.keys() == theirs.keys() and ours.get("exemplar") == theirs.get("exemplar")
    check = "the same methods, and equal scores for `exemplar`" if "exemplar" in ours else "the same methods"
    work = " ".join(["The demo's CPU time", *(f"`{setting}`" for setting in settings)])
    return Row(work, f"commit {RELEASE}", their_seconds, our_seconds, same, check)


def _run(tree: Path, folder: Path, settings: Sequence[str]) -> tuple[float, dict[str, list[str]]]:
    """Its CPU seconds, and each method's scores."""
    folder.mkdir()
    command = [sys.executable, "-P", "-m", "mimicap", "run", "--cores", "1", "--config", "device=cpu", *settings]
    before = os.times()
    done = subprocess.run(command, cwd=folder, env=os.environ | {"PYTHONPATH": str(tree)}, capture_output=True)
    after = os.times()
    if done.returncode:
        sys.exit(done.stderr.decode())
    seconds = after.children_user + after.children_system - before.children_user - before.children_system
    table = csv.DictReader((folder / "results/tables/demo.csv").read_text().splitlines())
    return seconds, {line["method"]: [line.get(name, "") for name in COMPARED] for line in table}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("settings", nargs="*", metavar="KEY=VALUE")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        report([row(Path(scratch), options.settings)])


if __name__ == "__main__":
    main()
