"""Time each part beside its baseline, check that both give the same answer, and print the table.

DATA is laid out as the workflow's input, and needs MSR-VTT's annotations and MSVD's videos.
"""

import argparse
import sys
import tempfile
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path

import torch

from benchmarks import demo, drafting, extraction, long_video, plain_models, runtimes, search, steps, training
from benchmarks.parsing import parsing
from benchmarks.planning import dry_run
from benchmarks.rows import Row, report
from benchmarks.sample import Sample
from mimicap.pipeline.core.devices import acquire_device, tune_host
from mimicap.pipeline.core.errors import MimicapError
from mimicap.pipeline.video.scan import scan

# Clips in the training sample, steps of the plain loops, and clips searched. A card needs more to be timed well.
SIZES = {"cpu": (48, 3, 10), "cuda": (400, 30, 20)}


def parts(data: Path, device: torch.device, scratch: Path) -> dict[str, Callable[[], Iterable[Row]]]:
    clips, plain_steps, searched = SIZES[device.type]
    sample = cache(lambda: Sample(data, clips, scratch))
    threads = torch.get_num_threads()
    videos = data / "msvd" / "videos"
    return {
        "extraction": lambda: extraction.rows(videos, 64, str(device), threads=threads),
        "runtimes": lambda: runtimes.rows(videos),
        "long-video": lambda: long_video.rows(scan(videos)[0].path, scratch, str(device)),
        "drafting": lambda: drafting.rows(videos, 1 if device.type == "cpu" else 8, str(device)),
        "smcg": lambda: [training.row(sample(), "smcg-all-rec", plain_models.smcg_loss, device, plain_steps)],
        "vct": lambda: [training.row(sample(), "vct", plain_models.vct_loss, device, plain_steps)],
        "steps": lambda: steps.rows(sample(), scratch),
        "search": lambda: search.rows(sample(), device, searched),
        "parsing": lambda: [parsing(sample(), data, 300)],
        "planning": lambda: [dry_run(scratch)],
        "demo": lambda: [demo.row(scratch)],
    }


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("resources"))
    parser.add_argument("--device", default="auto")
    names = "extraction, runtimes, long-video, drafting, smcg, vct, steps, search, parsing, planning or demo"
    parser.add_argument("only", nargs="*", help=f"{names}; all by default")
    options = parser.parse_args()
    tune_host()  # for the baselines too
    with acquire_device(options.device) as device, tempfile.TemporaryDirectory() as scratch:
        known = parts(options.data, device, Path(scratch))
        if unknown := set(options.only) - known.keys():
            parser.error(f"there is no benchmark called {unknown.pop()}")
        name = torch.cuda.get_device_name(device) if device.type == "cuda" else "the CPU"
        print(f"On {name}, with {torch.get_num_threads()} threads\n")
        report(row for part in options.only or known for row in known[part]())


if __name__ == "__main__":
    try:
        main()
    except MimicapError as error:
        sys.exit(f"error: {error}")
