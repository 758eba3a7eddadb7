"""`mimicap doctor`."""

import logging
import shutil
from typing import Annotated, Any

import typer
from tabulate import tabulate

from mimicap.pipeline.core.errors import MimicapError


def doctor(
    context: typer.Context,
    dataset: Annotated[str, typer.Argument(help="msrvtt, msvd, activitynet, or one of your own.")] = "demo",
    config: Annotated[
        list[str] | None, typer.Option(metavar="KEY=VALUE...", help="As for the workflow. mimicap.yaml is read too.")
    ] = None,
    estimate: Annotated[
        str | None,
        typer.Option(
            metavar="TARGET",
            help="Time a few batches here, and give the time and disk that each stage of TARGET will take. "
            "A hub model that must be timed is downloaded.",
        ),
    ] = None,
) -> None:
    """Say what a run on a dataset needs, what is missing, and where to get it. It writes and downloads nothing."""
    from mimicap.pipeline.cli.checks import machine
    from mimicap.pipeline.cli.checks.inputs import Inputs
    from mimicap.pipeline.planning.project import Project

    logging.getLogger("mimicap").setLevel(logging.ERROR)
    words = [*(config or []), *context.args]
    if "=" in dataset:  # no dataset was named, so the second setting landed here
        dataset, words = "demo", [dataset, *words]
    project = Project(dict(map(read_setting, words)))
    if estimate:
        from mimicap.pipeline.cli.estimate.table import estimate_of

        return print(estimate_of(project, estimate, words))
    inputs = Inputs(project, dataset)
    preset = inputs.config.preset
    print(f"{dataset}, with the {preset} preset, for {', '.join(inputs.methods)}\n")
    findings = [*inputs.findings(), machine.java(), machine.gpu(project, preset), machine.disk(dataset, preset)]
    rows = [(status.upper() if status == "missing" else status, *rest) for status, *rest in findings]
    widths = [None, None, max(shutil.get_terminal_size((120, 0)).columns - 26, 34)]
    print(tabulate(rows, tablefmt="plain", maxcolwidths=widths, break_long_words=False, break_on_hyphens=False))
    missing = [finding.subject for finding in findings if finding.status == "missing"]
    print(f"\nNot ready: {', '.join(missing)}." if missing else f"\nReady for results/tables/{dataset}.csv.")
    raise typer.Exit(int(bool(missing)))


def read_setting(word: str) -> tuple[str, Any]:
    import yaml

    key, equals, value = word.partition("=")
    try:
        if equals:
            return key, yaml.safe_load(value)
    except yaml.YAMLError:
        pass
    raise MimicapError(f"--config: `{word}` is not a setting. Write KEY=VALUE, such as preset=cpu.")
