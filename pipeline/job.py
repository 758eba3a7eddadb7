"""Run one stage as a workflow job: `python -m mimicap.pipeline.job MODULE.FUNCTION --files JSON < SETTINGS`.

Every rule comes through here. The stage's type annotations turn the two JSON objects into paths and settings.
"""

import argparse
import atexit
import contextlib
import gc
import importlib
import inspect
import json
import logging
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, get_type_hints

import psutil
from pydantic import TypeAdapter

from mimicap.pipeline.core.content import Hashes
from mimicap.pipeline.core.errors import LESS_MEMORY, MimicapError, causes, is_out_of_room, no_room
from mimicap.pipeline.core.printable import PrintableFormatter
from mimicap.pipeline.core.progress import CLEAR_LINE, LIVE_LINE
from mimicap.pipeline.core.receipts import Receipt

log = logging.getLogger("mimicap")
LOG_ONLY = logging.getLogger("job")
THREAD_VARIABLES = ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS")


def call(stage: Callable[..., Any], arguments: dict[str, Any], threads: int) -> Any:
    """Call `stage` by keyword. One that has a `threads` parameter is told the rule's."""
    if "threads" in inspect.signature(stage).parameters:
        arguments = {**arguments, "threads": threads}
    types = get_type_hints(stage)
    return stage(**{name: TypeAdapter(types[name]).validate_python(value) for name, value in arguments.items()})


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("stage", help="a function under mimicap.pipeline, such as datasets.exemplars.draw")
    parser.add_argument("--files", type=json.loads, default={}, help="input and output paths, by parameter")
    parser.add_argument("--receipt", type=json.loads, help="the first output, the params' hash, and the inputs")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--log", type=Path, required=True)
    job = parser.parse_args()

    # Numeric libraries read these when they are imported, which the stage's module is about to do.
    os.environ.update(dict.fromkeys(THREAD_VARIABLES, str(job.threads)))
    # Importing torch makes millions of objects. Searching them for cycles, and again at exit, costs seconds.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    began = time.monotonic()
    module, _, function = job.stage.rpartition(".")
    try:
        _log_to(job.log)
        threading.Thread(target=_end_with_snakemake, daemon=True).start()
        stage = getattr(importlib.import_module(f"mimicap.pipeline.{module}"), function)
        with _leaving_receipt(job.receipt):
            call(stage, job.files | json.load(sys.stdin), job.threads)
    except MimicapError as error:
        log.error(f"error: {error}")
        return 1
    except KeyboardInterrupt:
        LOG_ONLY.warning("stopped by Ctrl-C")  # the workflow says so once, for all its jobs
        return 128 + signal.SIGINT
    except Exception as error:
        LOG_ONLY.exception("the job failed here:")
        log.error(f"error: {_explain(error)}")
        return 1
    processor = sum(os.times()[:4])  # user and system time, of this process and of its children
    LOG_ONLY.warning(f"done in {time.monotonic() - began:.1f} s, with {processor:.1f} s of CPU")
    return 0


@contextlib.contextmanager
def _leaving_receipt(asked: dict[str, Any] | None) -> Iterator[None]:
    """The inputs are hashed first, so that one which is edited while the job runs is seen to have changed."""
    if asked is None:
        yield
        return
    with Hashes() as hashes:
        receipt = Receipt.of(asked["params"], asked["inputs"], hashes)
    yield
    receipt.write(asked["output"])


def _explain(error: Exception) -> str:
    """An exception that no stage foresaw."""
    for cause in causes(error):
        if is_out_of_room(cause):
            return str(no_room(getattr(cause, "filename", None) or "the job's output"))
        if isinstance(cause, MemoryError) or "can't allocate memory" in str(cause):  # PyTorch's words
            return f"the job ran out of memory. {LESS_MEMORY}"
    return f"this is a fault in mimicap ({type(error).__name__}: {error}). Please report it, with the job's log."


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
    name = str(path.with_suffix("")).partition("logs/")[2] or path.stem
    terminal = _Terminal()
    terminal.setFormatter(PrintableFormatter(logging.Formatter("[%(job)s] %(message)s", defaults={"job": name})))
    log.addHandler(terminal)
    log.setLevel(logging.INFO)
    path.parent.mkdir(parents=True, exist_ok=True)
    file = logging.FileHandler(path, "w", encoding="utf-8")
    file.setFormatter(PrintableFormatter(logging.Formatter("%(asctime)s %(message)s")))
    logging.getLogger().addHandler(file)


class _Terminal(logging.StreamHandler):
    """Where the workflow keeps a live line, that shows a job's progress, and only a warning gets a line of its own."""

    def __init__(self) -> None:
        super().__init__()
        self.live = LIVE_LINE in os.environ and sys.stderr.isatty()
        self.setLevel(logging.WARNING if self.live else logging.INFO)

    def format(self, record: logging.LogRecord) -> str:
        return (CLEAR_LINE if self.live else "") + super().format(record)


if __name__ == "__main__":
    sys.exit(main())
