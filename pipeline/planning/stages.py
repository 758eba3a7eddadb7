"""A run's stages as they go: a line for each that ends, and on a terminal a live line for those that are running."""

import os
import sys
import threading
import time
from collections import Counter
from contextlib import suppress
from datetime import timedelta
from pathlib import Path
from typing import NamedTuple

from mimicap.pipeline.core.printable import printable
from mimicap.pipeline.core.progress import CLEAR_LINE, LIVE_LINE

SECONDS_BETWEEN_DRAWS = 0.5
TAIL_BYTES = 2000


class Job(NamedTuple):
    rule: str
    log: Path | None


class Stages:
    """`planned` is the number of jobs of each rule."""

    def __init__(self, planned: dict[str, int]) -> None:
        self.planned, self.finished = Counter(planned), Counter[str]()
        self.running: dict[int, Job] = {}
        self._began = time.monotonic()
        self._lock = threading.RLock()
        self._live = sys.stderr.isatty() and os.environ.get("TERM") != "dumb"
        if self._live:
            os.environ[LIVE_LINE] = "1"
            threading.Thread(target=self._keep_drawing, daemon=True).start()

    def start(self, number: int, job: Job) -> None:
        with self._lock:
            self.running[number] = job

    def end(self, number: int, succeeded: bool) -> None:
        with self._lock:
            self.clear()
            if not (job := self.running.pop(number, None)) or not succeeded:
                return
            self.finished[job.rule] += 1
            count = self.finished[job.rule]
            if job.log and count == self.planned[job.rule]:  # a rule with no log only names targets
                self._write(f"{self._position()}  done: {_counted(job.rule, count)}\n")

    def stop(self) -> None:
        with self._lock:
            self.clear()
            self._live = False

    def clear(self) -> None:
        """Make way for another line."""
        if self._live:
            self._write(CLEAR_LINE)

    def _keep_drawing(self) -> None:
        while self._live:
            with self._lock, suppress(OSError):
                if self._live and self.running:
                    width = os.get_terminal_size(sys.stderr.fileno()).columns or 80
                    self._write(CLEAR_LINE + self._live_line()[: width - 1])
            time.sleep(SECONDS_BETWEEN_DRAWS)

    def _live_line(self) -> str:
        rules = Counter(job.rule for job in self.running.values())
        logs = [job.log for job in self.running.values() if job.log and job.log.exists() and job.log.stat().st_size]
        news = f" | {_last_line(max(logs, key=os.path.getmtime))}" if logs else ""
        return f"{self._position()}  {', '.join(_counted(*pair) for pair in rules.items())}{news}"

    def _position(self) -> str:
        total = str(self.planned.total())
        elapsed = timedelta(seconds=round(time.monotonic() - self._began))
        return f"{self.finished.total():>{len(total)}}/{total} {elapsed}"

    def _write(self, text: str) -> None:
        with suppress(OSError):  # a full disk must not end a run that writes its results elsewhere
            print(text, end="", file=sys.stderr, flush=True)


def _counted(rule: str, count: int) -> str:
    return f"{rule} ({count} jobs)" if count > 1 else rule


def _last_line(log: Path) -> str:
    """Without its date and time."""
    with log.open("rb") as stream:
        stream.seek(max(log.stat().st_size - TAIL_BYTES, 0))
        line = stream.read().decode(errors="replace").rstrip().rpartition("\n")[2]
    return printable(line.split(" ", 2)[-1])
