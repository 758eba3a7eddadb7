"""Follow a run through Snakemake's log records, and keep those that only narrate it off the terminal.

Its log file, under .snakemake/log, still gets them all.
"""

import logging
import sys
from pathlib import Path
from subprocess import CalledProcessError
from typing import Any

from mimicap.pipeline.core.errors import MimicapError, causes, is_out_of_room, no_room
from mimicap.pipeline.core.printable import PrintableFormatter
from mimicap.pipeline.planning.stages import Job, Stages

NARRATING_EVENTS = {"workflow_started", "resources_info", "run_info", "job_info", "job_started", "job_finished"}
NARRATING_EVENTS |= {"progress"}
# These have no event. A line that Snakemake rewords is merely shown.
NARRATING_LINES = (
    "Assuming unrestricted",
    "Building DAG",
    "Using shell",
    "Select jobs",
    "Removing output files",
    "Shutting down",
    "Exiting because",
    "Complete log",
    "Elapsed time",
)


class Listener:
    """`settings` are Snakemake's for its output. A dry run, `--verbose` and `--printshellcmds` hide nothing."""

    def __init__(self, settings: Any) -> None:
        self.exit_statuses: dict[Path, int] = {}  # of the jobs that failed, by their logs
        self.interrupted = False
        self.explained = False  # whether the run's failure has had its last line
        self.stages: Stages | None = None
        logger = logging.getLogger("snakemake.logging")
        terminal = next((each for each in logger.handlers if each.name == "DefaultStreamHandler"), None)
        wants_all = settings.dryrun or settings.verbose or settings.printshellcmds or settings.show_failed_logs
        self._brief = terminal is not None and not wants_all
        self._shows_stages = self._brief and not settings.quiet
        logging.raiseExceptions = False  # on a full disk, each line that cannot be logged would print a traceback
        for handler in logger.handlers:
            handler.setFormatter(PrintableFormatter(handler.formatter))
        logger.addFilter(self._hear)
        if terminal and self._brief:
            terminal.addFilter(self._is_shown)

    def _hear(self, record: Any) -> bool:
        """It runs in the thread that logs, so the exception that is being reported is at hand."""
        event, faults = getattr(record, "event", None), list(causes(sys.exception()))
        failure = next((fault for fault in faults if isinstance(fault, CalledProcessError)), None)
        self.interrupted |= any(isinstance(fault, KeyboardInterrupt) for fault in faults)
        if event == "job_error" and failure and record.log:
            self.exit_statuses[Path(record.log[0])] = failure.returncode
        elif event == "job_info" and record.log:
            self.exit_statuses.pop(Path(record.log[0]), None)  # it is being tried again
        self._follow(event, record)

        narrates = event in NARRATING_EVENTS or str(record.msg).startswith(NARRATING_LINES)
        record.hidden = narrates or (event in ("error", "job_error") and bool(failure or self.explained))
        if event == "error" and (plain := _plain(faults)):
            print(f"error: {plain}", file=sys.stderr, flush=True)
            record.hidden = True
        return True

    def _follow(self, event: str | None, record: Any) -> None:
        if event == "run_info" and self._shows_stages:
            self.stages = Stages({rule: count for rule, count in record.stats.items() if rule != "total"})
        elif self.stages and event == "job_info":
            self.stages.start(record.jobid, Job(record.rule_name, Path(record.log[0]) if record.log else None))
        elif self.stages and event == "job_finished":
            self.stages.end(record.job_id, succeeded=True)
        elif self.stages and event == "job_error":
            self.stages.end(record.jobid, succeeded=False)

    def _is_shown(self, record: Any) -> bool:
        if self.stages and not record.hidden:
            self.stages.clear()
        return not record.hidden


def _plain(faults: list[BaseException]) -> MimicapError | None:
    """What to say of an exception in Snakemake's own process, in place of its traceback."""
    for fault in faults:
        if isinstance(fault, MimicapError):
            return fault
        if is_out_of_room(fault):
            return no_room(getattr(fault, "filename", None) or Path.cwd())
    return None
