"""`mimicap run`."""

import os
import sys
from importlib.util import find_spec
from pathlib import Path

import typer

import mimicap
from mimicap.pipeline.core.errors import MimicapError


def run(context: typer.Context) -> None:
    """Run the workflow in the current folder. With no target, it runs the demo.

    `--slurm` submits the jobs to a cluster. Every other argument goes to Snakemake.
    """
    package, slurm = Path(mimicap.__file__).parent, "--slurm" in context.args
    arguments = [argument for argument in context.args if argument != "--slurm"]
    flags = [f"--snakefile={package / 'Snakefile'}"]
    if not any(argument.startswith("--workflow-profile") for argument in arguments):
        flags.append(f"--workflow-profile={package / 'profiles' / ('slurm' if slurm else 'default')}")
    if slurm and not find_spec("snakemake_executor_plugin_slurm"):
        raise MimicapError("--slurm needs Snakemake's plugin. Run `pip install snakemake-executor-plugin-slurm`.")
    os.execv(sys.executable, [sys.executable, "-P", "-m", "snakemake", *flags, *arguments])
