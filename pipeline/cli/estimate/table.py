"""Add up the jobs' costs by stage."""

import os
import shutil
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

import torch
from tabulate import tabulate

from mimicap.pipeline.cli.estimate.costs import Cost, Costs
from mimicap.pipeline.cli.estimate.jobs import Job, planned_jobs
from mimicap.pipeline.core.cards import JOBS_PER_CARD
from mimicap.pipeline.core.devices import acquire_device, tune_host
from mimicap.pipeline.planning.project import Project

SHORT_JOBS = "short jobs"
# The stages that have rows, in the order of a run, each with the wildcard that tells its rows apart.
STAGES = {
    **dict.fromkeys(["extract", "extract_local", "import_features"], "store"),
    "pack": "pack",
    **dict.fromkeys(["parse_captions", "parse_exemplars"], "parser"),
    **dict.fromkeys(["draft", "train", "predict"], "method"),
    **dict.fromkeys(["parse_predictions", "judge_predictions", "fluency", "similarity", "score"], ""),
}


def estimate_of(project: Project, target: str, settings: Sequence[str]) -> str:
    order = [*STAGES]
    jobs = planned_jobs(target, settings)
    jobs.sort(key=lambda job: (order.index(job.rule) if job.rule in order else len(order), _stage(job)))
    if not jobs:
        return f"{target} is up to date."
    os.environ[JOBS_PER_CARD] = str(project.machine.jobs_per_card)
    tune_host()
    with acquire_device(project.config.device) as device, tempfile.TemporaryDirectory() as scratch:
        where = torch.cuda.get_device_name(device) if device.type == "cuda" else "this CPU"
        print(f"Timing a few batches of each stage on {where}. It may take some minutes.", file=sys.stderr)
        costs = Costs(project, device, Path(scratch))
        found = [(job, costs.of(job)) for job in jobs]
    known = [(job, cost) for job, cost in found if cost]
    lines = [f"An estimate for the {len(jobs):,} jobs that {target} still needs:\n", _table(known), ""]
    if untimed := sorted({_stage(job) if job.rule in STAGES else job.rule for job, cost in found if not cost}):
        lines.append(f"Not timed, and not counted: {', '.join(untimed)}.")
    cores, places = len(os.sched_getaffinity(0)), project.cards * project.machine.jobs_per_card
    least = duration(least_seconds(known, cores, places))
    free = shutil.disk_usage("results" if Path("results").is_dir() else ".").free
    lines.append(f"With jobs side by side on {cores} cores, it takes {least} or more. {size(free)} of disk are free.")
    return "\n".join(lines)


def least_seconds(costs: Sequence[tuple[Job, Cost]], cores: int, places: int) -> float:
    """With every core, or every place on a card, always in use. A run is no shorter than its longest job."""
    of_cores = sum(cost.seconds * job.threads for job, cost in costs) / cores
    of_cards = sum(cost.seconds for job, cost in costs if job.on_card) / max(places, 1)
    return max([of_cores, of_cards, *(cost.seconds for _, cost in costs)])


def duration(seconds: float) -> str:
    if seconds < 100:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 3600 else f"{seconds / 3600:,.1f} h"


def size(count: float) -> str:
    if count < 1e9:
        return f"{count / 1e6:.0f} MB" if count >= 1e6 else "<1 MB"
    return f"{count / 1e9:,.1f} GB"


def _table(costs: Sequence[tuple[Job, Cost]]) -> str:
    stages: dict[str, list[Cost]] = {}
    for job, cost in costs:
        stages.setdefault(_stage(job), []).append(cost)
    stages["all, one job at a time"] = [cost for _, cost in costs]
    rows = [
        (name, len(own), duration(sum(cost.seconds for cost in own)), size(sum(cost.bytes for cost in own)))
        for name, own in stages.items()
    ]
    return tabulate(rows, ["Stage", "Jobs", "Time", "Disk"], colalign=["left", "right", "right", "right"])


def _stage(job: Job) -> str:
    if job.rule not in STAGES:
        return SHORT_JOBS
    return f"{job.wildcards.dataset}: {job.rule} {job.wildcards.get(STAGES[job.rule]) or ''}".strip()
