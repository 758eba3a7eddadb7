"""Kill the demo at seeded moments, resume it each time, and compare the result with an unbroken run's.

    python -m benchmarks.crashes [--kills 20] [--seed 0] [--unbroken FOLDER]

It exits with 1 if the table or any model's weights differ by a byte.
"""

import argparse
import contextlib
import random
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import psutil

from mimicap.pipeline.core.downloads import DOWNLOADS

RUN = [sys.executable, "-m", "mimicap", "run", "--config", "device=cpu", "save_every=2", "--cores", "2"]
COMPARED = ["results/tables/demo.csv", "results/demo/demo/*/*/*/model/weights.safetensors"]


def start(folder: Path, *arguments: str) -> subprocess.Popen[bytes]:
    with (folder / "output.log").open("ab") as log:
        return subprocess.Popen([*RUN, *arguments], cwd=folder, stdout=log, stderr=log)


def finish(folder: Path, *arguments: str) -> None:
    if start(folder, *arguments).wait():
        sys.exit(f"the run failed:\n{(folder / 'output.log').read_text()[-3000:]}")


def kill(run: subprocess.Popen[bytes]) -> list[str]:
    """SIGKILL for Snakemake and all below it, as a power cut would. Returns the stages that were running."""
    snakemake = psutil.Process(run.pid)
    snakemake.suspend()  # or it would see a job die, and tidy up after it
    stages = []
    for process in [*snakemake.children(recursive=True), snakemake]:
        with contextlib.suppress(psutil.NoSuchProcess):
            command = process.cmdline()
            process.kill()
            if command[3:4] == ["mimicap.pipeline.job"]:
                stages.append(command[4])
    run.wait()
    return stages


def outcome(folder: Path) -> dict[Path, bytes]:
    return {file.relative_to(folder): file.read_bytes() for pattern in COMPARED for file in folder.glob(pattern)}


def break_a_run(folder: Path, kills: int, longest_wait: float, moments: random.Random) -> int:
    """Run to the end, killed at most `kills` times on the way. Returns how many times that was."""
    for done in range(kills):
        wait, run = moments.uniform(0.1, 1) * longest_wait, start(folder)
        with contextlib.suppress(subprocess.TimeoutExpired):
            if run.wait(wait) == 0:
                return done
            sys.exit(f"a resumed run failed:\n{(folder / 'output.log').read_text()[-3000:]}")
        print(f"killed after {wait:4.1f} s, in: {', '.join(kill(run)) or 'Snakemake itself'}", flush=True)
        finish(folder, "--unlock")  # the one step that Snakemake asks for
    finish(folder)
    return kills


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=20)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--longest-wait", type=float, default=24, help="seconds before a kill, at most")
    parser.add_argument("--unbroken", type=Path, help="a folder in which the demo has already run, on a CPU")
    options = parser.parse_args()
    moments = random.Random(options.seed)
    with tempfile.TemporaryDirectory() as scratch:
        unbroken = options.unbroken or Path(tempfile.mkdtemp(dir=scratch))
        finish(unbroken)
        expected = outcome(unbroken)

        left = options.kills
        while left:  # a run that ends before all its kills is followed by another
            broken = Path(tempfile.mkdtemp(dir=scratch))
            shutil.copytree(unbroken / DOWNLOADS, broken / DOWNLOADS)
            left -= break_a_run(broken, left, options.longest_wait, moments)
            found = outcome(broken)
            different = [str(file) for file in expected if found.get(file) != expected[file]]
            resumes = (broken / "output.log").read_text().count("resuming")
            print(f"{len(expected) - len(different)} of {len(expected)} files are identical; {resumes} jobs resumed")
            if different:
                print("different:", *different)
                return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
