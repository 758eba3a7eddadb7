"""Keep the shards and models that were made before work was kept, before any job can delete them or their inputs."""

import inspect
import re
import sys
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from mimicap.pipeline import job as jobs
from mimicap.pipeline.core import paths
from mimicap.pipeline.core.atomic import write_text
from mimicap.pipeline.core.errors import MimicapError
from mimicap.pipeline.core.receipts import Receipt
from mimicap.pipeline.planning.calls import Call

EXTRACTION = "extract", "extract_local"
TRAINED_FROM = "captions", "frames", "motion", "local", "parses", "tokens", "treebank", "fine_tune"
NOTICE = """Reading the earlier results once, so that they are known by their content. Nothing is extracted or trained.
Release 0.1.0 misread some annotation files, and some videos: see "Upgrading" in docs/workflow.md. If yours are such,
redo them with `--forcerun annotations` or `--forcerun extract extract_local`."""
Job = Any


def adopt_earlier_work(
    planned: list[Job], standing: list[Job], command_of: Callable[[str], str | None], incomplete: Collection[str]
) -> None:
    """`standing` are the jobs that need not run. Any other output is tried once, with the command that made it."""
    stands = {str(job.output[0]): job for job in standing}
    found = {output: job for output, job in _costly_outputs(planned) if output not in incomplete}
    left = [each for each in found if not Receipt.read(each) and (each in stands or not _mark(each).exists())]
    if left and not Path(paths.KEPT, "tried").exists():
        print(NOTICE, file=sys.stderr, flush=True)
    for output in left:
        job = found[output]
        recorded = None if output in stands else command_of(output)
        if recorded or job:
            with suppress(MimicapError, OSError, ValueError):  # its job, if it runs, will say what is wrong
                call = Call.of(recorded) if recorded else Call.planned_for(job)
                _adopt(Path(output), call.arguments, output in stands)
        write_text(_mark(output), "")


def _costly_outputs(planned: list[Job]) -> Iterator[tuple[str, Job | None]]:
    """Each with a job of its settings, if the plan has one. A later pair takes an earlier one's place."""
    costly = [job for job in planned if job.rule.name in (*EXTRACTION, "train")]
    for folder, job in {Path(job.output[0]).parent: job for job in costly if job.rule.name != "train"}.items():
        yield from ((str(shard), job) for shard in folder.glob("[0-9][0-9][0-9].parquet"))
    # Even a model that is not asked for, since this run may replace what it was trained from.
    yield from ((str(model), None) for model in Path().glob(re.sub(r"\{\w+\}", "*", paths.MODEL)))
    yield from ((str(job.output[0]), job) for job in costly if Path(job.output[0]).exists())


def _adopt(output: Path, arguments: dict[str, Any], stands: bool) -> None:
    if "model" not in arguments:
        from mimicap.pipeline.features import kept_shards

        status = Path(arguments["status"]).with_name(output.name)
        _call(kept_shards.adopt, arguments | {"features": output, "status": status, "stands": stands})
        return
    inputs = [Path(arguments[name]) for name in TRAINED_FROM if name in arguments]
    if stands or all(path.stat().st_mtime <= Path(arguments["history"]).stat().st_mtime for path in inputs):
        from mimicap.pipeline.training import kept_models, material  # they import torch

        read = _call(material.read_material, arguments)
        training = kept_models.Training.model_validate(arguments["training"])
        kept_models.adopt(read, training, arguments["seed"], output, Path(arguments["history"]))


def _call(function: Callable[..., Any], arguments: dict[str, Any]) -> Any:
    taken = inspect.signature(function).parameters
    return jobs.call(function, {name: value for name, value in arguments.items() if name in taken}, threads=1)


def _mark(output: str) -> Path:
    return Path(paths.KEPT, "tried", f"{output.removeprefix('results/')}.txt")
