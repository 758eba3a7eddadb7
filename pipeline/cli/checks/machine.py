"""Checks of the machine: Java, a GPU and the disk."""

import shutil
from pathlib import Path

from mimicap.pipeline.cli.checks.findings import Finding
from mimicap.pipeline.metrics.meteor import meteor_problem
from mimicap.pipeline.planning.project import Project

# What the `paper` preset writes, as docs/datasets.md works it out.
GIGABYTES = {"msrvtt": 33, "msvd": 6, "activitynet": 37}
LEAST_GIGABYTES = 1


def java() -> Finding:
    problem = meteor_problem()
    return Finding("warning", "Java", problem) if problem else Finding("ok", "Java", f"{shutil.which('java')}")


def gpu(project: Project, preset: str) -> Finding:
    device = project.config.device
    if device == "cpu":
        return Finding("ok", "GPU", "not wanted, since `device` is cpu")
    if project.cards or device != "auto":
        import torch

        from mimicap.pipeline.core.devices import USE_THE_CPU, why_unusable

        if problem := why_unusable(device):
            if not project.cards and shutil.which("sbatch"):
                return Finding("warning", "GPU", "none on this login node. Each job checks the card that it is given.")
            needed = device != "auto" or preset == "paper"
            return Finding("missing" if needed else "warning", "GPU", f"{problem} {USE_THE_CPU}")
        cards = ", ".join(map(torch.cuda.get_device_name, range(torch.cuda.device_count())))
        return Finding("ok", "GPU", f"{cards}: a kernel ran. Jobs a card: {project.machine.jobs_per_card}")
    if preset == "paper":
        return Finding("warning", "GPU", "none found, and the `paper` preset takes weeks without. Try `preset=cpu`.")
    return Finding("ok", "GPU", f"none found, and the `{preset}` preset needs none")


def disk(dataset: str, preset: str) -> Finding:
    free = shutil.disk_usage("results" if Path("results").is_dir() else ".").free / 1e9
    needed = GIGABYTES.get(dataset, LEAST_GIGABYTES) if preset == "paper" else LEAST_GIGABYTES
    if free < needed:
        advice = f"{free:.1f} GB free, and a run may write {needed} GB. Free some, or link results/ to a larger disk."
        return Finding("warning", "disk", advice)
    return Finding("ok", "disk", f"{free:,.0f} GB free")
