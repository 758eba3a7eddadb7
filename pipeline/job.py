"""Run one stage as a workflow job: `python -m mimicap.pipeline.job MODULE.FUNCTION --files JSON < SETTINGS`.

Every rule comes through here. The stage's type annotations turn the two JSON objects into paths and settings.
"""

import argparse
import contextlib
import importlib
import inspect
import json
import logging
import os
import sys
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, get_type_hints

import psutil
from pydantic import TypeAdapter

from mimicap.pipeline.core.errors import MimicapError

log = logging.getLogger("mimicap")
THREAD_VARIABLES = ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS")


def call(stage: Callable[..., None], arguments: dict[str, Any], threads: int) -> None:
    """Call `stage` by keyword. One that has a `threads` parameter is told the rule's."""
    if "threads" in inspect.signature(stage).parameters:
        arguments = {**arguments, "threads": threads}
    types = get_type_hints(stage)
    stage(**{name: TypeAdapter(types[name]).validate_python(value) for name, value in arguments.items()})


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("stage", help="a function under mimicap.pipeline, such as datasets.exemplars.draw")
    parser.add_argument("--files", type=json.loads, default={}, help="input and output paths, by parameter")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--log", type=Path, required=True)
    job = parser.parse_args()

    # Numeric libraries read these when they are imported, which the stage's module is about to do.
    os.environ.update(dict.fromkeys(THREAD_VARIABLES, str(job.threads)))
    _log_to(job.log)
    threading.Thread(target=_end_with_snakemake, daemon=True).start()
    began = time.monotonic()
    module, _, function = job.stage.rpartition(".")
    try:
        stage = getattr(importlib.import_module(f"mimicap.pipeline.{module}"), function)
        call(stage, job.files | json.load(sys.stdin), job.threads)
    except MimicapError as error:
        log.error(f"error: {error}")
        return 1
    except Exception:
        log.exception("error: this is a fault in mimicap. Please report it, with this log.")
        return 1
    processor = sum(os.times()[:4])  # user and system time, of this process and of its children
    logging.getLogger("cost").warning(f"done in {time.monotonic() - began:.1f} s, with {processor:.1f} s of CPU")
    return 0


def _end_with_snakemake() -> None:
    """`kill -9` of Snakemake alone would leave this job running, to race the next run for the same files."""
    with contextlib.suppress(psutil.NoSuchProcess):
        shell = psutil.Process(os.getppid())
        snakemake = shell.ppid()
        while shell.ppid() == snakemake:
            time.sleep(0.5)
    log.error("error: this job stopped because the Snakemake that started it has ended. Run it again to go on.")
    os._exit(1)


def _log_to(path: Path) -> None:
    """Our own lines go to the terminal and the log. Other libraries' go to the log alone."""
    logging.raiseExceptions = False  # a full disk is reported once, by the stage, and not for each log line
    logging.captureWarnings(True)
    path.parent.mkdir(parents=True, exist_ok=True)
    logging.basicConfig(filename=path, filemode="w", encoding="utf-8", format="%(asctime)s %(message)s")
    name = str(path.with_suffix("")).partition("logs/")[2] or path.stem
    terminal = logging.StreamHandler()
    terminal.setFormatter(logging.Formatter("[%(job)s] %(message)s", defaults={"job": name}))
    log.addHandler(terminal)
    log.setLevel(logging.INFO)


if __name__ == "__main__":
    sys.exit(main())
