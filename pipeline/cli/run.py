"""`mimicap run`."""

import os
import sys
from pathlib import Path

import typer

import mimicap


def run(context: typer.Context) -> None:
    """Run the workflow in the current folder. Every argument goes to Snakemake; with none, it runs the demo."""
    package = Path(mimicap.__file__).parent
    flags = [f"--snakefile={package / 'Snakefile'}", f"--workflow-profile={package / 'profiles' / 'default'}"]
    os.execv(sys.executable, [sys.executable, "-P", "-m", "snakemake", *flags, *context.args])
