"""`mimicap run`."""

import os
import sys
from importlib.util import find_spec
from pathlib import Path

import typer

import mimicap
from mimicap.pipeline.core.caches import cache_path, user_cache
from mimicap.pipeline.core.errors import MimicapError

HELP = """\
Usage: mimicap run [TARGET...] [FLAGS] [--config KEY=VALUE...]

Run the workflow in the current folder. It does only what is not yet done.
With no target, it runs the demo.

Targets. DATASET is demo, msrvtt, msrvtt-1ka, msvd, activitynet, or your own.
  results/tables/DATASET.csv        train, predict and score each method
  results/tables/DATASET.val.csv    the same on the validation split
  results/reports/DATASET.html      scores, tests and captions on one page
  results/DATASET/packs/BACKBONE    the features alone
  results/DATASET/study/page.html   a page on which to grade captions blind
  results/tables/smcg-1.csv         a paper's table: smcg-1 to 3, vct-2 to 6

Keys, in mimicap.yaml or after --config, which must come last.
  preset=cpu            paper (the default, for a GPU) or cpu
  data=resources        the folder of videos and annotations
  methods=smcg,vct      the table's rows; `all` is those that need no VLM
  features=resnet18     feature sets, a row for each
  seeds=0,1,2           train once with each
  device=cpu            auto, cpu, cuda or cuda:N
  threads=4             the most that one job takes
  allow_missing=true    go on with the videos that are there
docs/configuration.md has every key. `mimicap doctor DATASET` checks the inputs.

Flags. All but --slurm and --help-all go to Snakemake.
  --cores N             use at most N cores; all by default
  -n, --dry-run         say what would run, and why
  --forcerun RULE       redo a stage; --list-rules names them
  --keep-going          finish what does not depend on a job that failed
  --printshellcmds      show Snakemake's full account of each job
  --unlock              clear the lock that a killed run left
  --slurm               submit the jobs to a cluster
  --help-all            this, and every flag of Snakemake's
"""
# `python -m snakemake`, which by itself answers Ctrl-C with a traceback until it has read the Snakefile.
SNAKEMAKE = (
    "import runpy, sys; from mimicap.pipeline.core.errors import plain_interrupt; sys.excepthook = plain_interrupt; "
    "runpy.run_module('snakemake', run_name='__main__', alter_sys=True)"
)


def run(context: typer.Context) -> None:
    """Run the workflow in the current folder. With no target, it runs the demo.

    `--slurm` submits the jobs to a cluster. Every other argument goes to Snakemake.
    """
    package, slurm = Path(mimicap.__file__).parent, "--slurm" in context.args
    arguments = [argument for argument in context.args if argument != "--slurm"]
    if {"-h", "--help", "--help-all"} & set(arguments):
        print(HELP, flush=True)
        if "--help-all" not in arguments:
            return
        arguments = ["--help"]
    flags = [f"--snakefile={package / 'Snakefile'}"]
    if not any(argument.startswith("--workflow-profile") for argument in arguments):
        flags.append(f"--workflow-profile={package / 'profiles' / ('slurm' if slurm else 'default')}")
    if slurm and not find_spec("snakemake_executor_plugin_slurm"):
        raise MimicapError("--slurm needs Snakemake's plugin. Run `pip install snakemake-executor-plugin-slurm`.")
    _use_a_writable_cache()
    os.execv(sys.executable, [sys.executable, "-P", "-c", SNAKEMAKE, *flags, *arguments])


def _use_a_writable_cache() -> None:
    """Snakemake does not start without one. The hub's token would move with the cache, so it is told its place."""
    if (cache := cache_path("snakemake").parent) != user_cache():
        hub = Path(os.environ.get("HF_HOME") or user_cache() / "huggingface")
        os.environ.setdefault("HF_TOKEN_PATH", str(hub / "token"))
        os.environ["XDG_CACHE_HOME"] = str(cache)
