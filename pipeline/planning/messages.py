"""What the workflow says when it starts, succeeds and fails."""

import logging
import re
import shutil
import signal
import sys
import time
from pathlib import Path
from typing import Any

from mimicap.pipeline.core import paths
from mimicap.pipeline.core.errors import INTERRUPTED, LESS_MEMORY, MimicapError, no_room, plain_interrupt
from mimicap.pipeline.core.printable import PrintableFormatter, printable, printable_lines
from mimicap.pipeline.core.stdout import writing_to_stdout
from mimicap.pipeline.evaluation.scoring import SCORES
from mimicap.pipeline.metrics.meteor import meteor_problem
from mimicap.pipeline.planning.listener import Listener
from mimicap.pipeline.planning.runs import RunPlan
from mimicap.pipeline.report.terminal import render

LOGS = Path("results/logs")
SAMPLES = 4
# An error in a job's log, with the lines that follow it and have no date of their own.
LOGGED_ERROR = re.compile(r"^\S+ \S+ error: (.*(?:\n(?!\d{4}-\d\d-\d\d ).+)*)", re.MULTILINE)
NEARLY_FULL_BYTES = 1 << 20


class Messages:
    """`workflow` is Snakemake's."""

    def __init__(self, runs: RunPlan, workflow: Any) -> None:
        self.runs, self.began = runs, time.time()
        self.listener = Listener(workflow.output_settings)
        sys.excepthook = plain_interrupt
        planners_warnings = logging.StreamHandler()
        planners_warnings.setFormatter(PrintableFormatter())
        logging.getLogger("mimicap").addHandler(planners_warnings)

    def on_start(self) -> None:
        if self.runs.tables and (problem := meteor_problem()):
            print(f"warning: {problem}", file=sys.stderr)

    def on_success(self) -> None:
        self._end()
        with writing_to_stdout():
            for name, scores in self.runs.tables.items():
                table = Path("results/tables", f"{name}.csv")
                if table.exists():
                    print(f"\n{table}\n{render(table)}\n{_samples(scores)}")

    def on_error(self) -> None:
        """The cause and the fix are the last line."""
        self._end()
        if self.listener.interrupted:
            print(f"\nerror: {INTERRUPTED}", file=sys.stderr)
            self.listener.explained = True
            return
        for cause, log in self._failures().items():
            print(printable_lines(f"\nThe job with the log {log} failed.\nerror: {cause}"), file=sys.stderr)
            self.listener.explained = True

    def _end(self) -> None:
        if self.listener.stages:
            self.listener.stages.stop()
        _refresh_catalogue()

    def _failures(self) -> dict[str, Path]:
        """Each distinct cause, and a log of a job that it stopped."""
        fresh = [log for log in sorted(LOGS.rglob("*.log")) if log.stat().st_mtime >= self.began]
        logged = {log: LOGGED_ERROR.findall(log.read_text(errors="replace")) for log in fresh}
        for log, status in self.listener.exit_statuses.items():
            logged[log] = logged.get(log) or [_unlogged_cause(status)]
        return {cause: log for log, causes in logged.items() for cause in causes}


def _unlogged_cause(status: int) -> str:
    """Of a job that had no time, or no room, to say why it ended. Its shell gives a signal as 128 and the number."""
    number = status - 128 if status > 128 else -status
    if number == signal.SIGKILL:
        return f"the job was killed, as the system does when memory runs out. {LESS_MEMORY}"
    if shutil.disk_usage(".").free < NEARLY_FULL_BYTES:
        return str(no_room(Path.cwd()))
    fate = f"a signal ({signal.strsignal(number)})" if number in signal.valid_signals() else f"status {status}"
    return f"the job ended with {fate}. Run the same command again, and if it fails so again, please report it."


def _refresh_catalogue() -> None:
    """After every run, even a failed one, since which views have files depends on how far it got."""
    from mimicap.pipeline.report.views import write_catalogue  # DuckDB would slow every dry run

    try:
        write_catalogue()
    except MimicapError as error:
        print(f"warning: {paths.CATALOGUE} was not rewritten. {error}", file=sys.stderr)


def _samples(scores: list[str]) -> str:
    """Evenly spaced items, not picked ones, from the last run that had exemplars or else the last of all."""
    runs = [Path(path) for path in reversed(scores) if Path(path).exists()]
    if not runs:
        return ""
    run = next((path for path in runs if SCORES.read(path, ["exemplar"])["exemplar"][0].is_valid), runs[0])
    items = SCORES.read(run, ["clip_id", "exemplar", "caption"])
    lines = [f"Captions by {SCORES.about(run)['method']}:"]
    for item in items.take(sorted({at * len(items) // SAMPLES for at in range(SAMPLES)})).to_pylist():
        shown = {"video": item["clip_id"], "exemplar": item["exemplar"], "caption": item["caption"]}
        lines += ["", *(f"  {name:<9} {printable(value)}" for name, value in shown.items() if value)]
    return "\n".join(lines) + "\n"
