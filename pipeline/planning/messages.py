"""What the workflow says when it starts, succeeds and fails."""

import re
import sys
import time
from dataclasses import dataclass, field
from pathlib import Path

from mimicap.pipeline.core import paths
from mimicap.pipeline.core.errors import MimicapError
from mimicap.pipeline.evaluation.scoring import SCORES
from mimicap.pipeline.metrics.meteor import meteor_problem
from mimicap.pipeline.planning.runs import RunPlan
from mimicap.pipeline.report.terminal import render

LOGS = Path("results/logs")
SAMPLES = 4


@dataclass(frozen=True)
class Messages:
    runs: RunPlan
    began: float = field(default_factory=time.time)

    def on_start(self) -> None:
        if self.runs.tables and (problem := meteor_problem()):
            print(f"warning: {problem}", file=sys.stderr)

    def on_success(self) -> None:
        _refresh_catalogue()
        for name, scores in self.runs.tables.items():
            table = Path("results/tables", f"{name}.csv")
            if table.exists():
                print(f"\n{table}\n{render(table)}\n{_samples(scores)}")

    def on_error(self) -> None:
        """Snakemake's own report of a failed job would scroll the cause out of sight."""
        _refresh_catalogue()
        for log in sorted(LOGS.rglob("*.log")):
            if log.stat().st_mtime >= self.began:
                for cause in re.findall(r"^\S+ \S+ (error: .*)", log.read_text(errors="replace"), re.MULTILINE):
                    print(f"\n{cause}\n(from {log})", file=sys.stderr)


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
        lines += ["", *(f"  {name:<9} {value}" for name, value in shown.items() if value)]
    return "\n".join(lines) + "\n"
