"""The jobs that a target still needs, as Snakemake's dry run lists them."""

import re
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import mimicap
from mimicap.pipeline.cli.checks.inputs import Wildcards
from mimicap.pipeline.core.errors import MimicapError


class Job(NamedTuple):
    rule: str
    wildcards: Wildcards
    threads: int
    on_card: bool


def planned_jobs(target: str, settings: Sequence[str]) -> list[Job]:
    """`settings` are the words after `--config`."""
    package = Path(mimicap.__file__).parent
    command = [sys.executable, "-P", "-m", "snakemake", target, "--dry-run", "--nocolor"]
    command += [f"--snakefile={package / 'Snakefile'}", f"--workflow-profile={package / 'profiles' / 'default'}"]
    command += ["--config", *settings] if settings else []
    planned = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    if planned.returncode:
        ours = re.findall(r"^error: (.*)", planned.stdout, re.MULTILINE)
        raise MimicapError(
            ours[-1]
            if ours
            else f"{target}: the workflow cannot make it. Give a target such as results/tables/msrvtt.csv. "
            "`mimicap run --dry-run TARGET` says more."
        )
    blocks = re.findall(r"^(?:local)?rule (\w+):\n((?: +.*\n)+)", planned.stdout, re.MULTILINE)
    return [_job(rule, lines) for rule, lines in blocks]


def _job(rule: str, lines: str) -> Job:
    fields = dict(re.findall(r"^ +(\w+): (.*)", lines, re.MULTILINE))
    wildcards = Wildcards(**dict(re.findall(r"(\w+)=([^,]*)", fields.get("wildcards", ""))))
    return Job(rule, wildcards, int(fields.get("threads", 1)), "gpu=1" in fields.get("resources", ""))
