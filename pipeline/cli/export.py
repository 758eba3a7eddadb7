"""`mimicap export`."""

import json
import subprocess
import sys
from pathlib import Path
from typing import Annotated

import typer

from mimicap.pipeline.cli.doctor import read_setting
from mimicap.pipeline.core.errors import MimicapError


def export(
    context: typer.Context,
    dataset: Annotated[str, typer.Argument(help="msrvtt, msrvtt-1ka, or any other.")],
    split: Annotated[str, typer.Option(help="test or val.")] = "test",
    config: Annotated[
        list[str] | None, typer.Option(metavar="KEY=VALUE...", help="As for the workflow. mimicap.yaml is read too.")
    ] = None,
) -> None:
    """Print the benchmark: a JSON line for each clip and exemplar. It draws and parses them if need be."""
    from mimicap.pipeline.core import paths, tables
    from mimicap.pipeline.methods.predict import items_of, with_videos
    from mimicap.pipeline.planning.project import Project
    from mimicap.pipeline.planning.text import TextPlan
    from mimicap.pipeline.planning.video import VideoPlan

    if split not in ("test", "val"):
        raise MimicapError(f"--split is `{split}`, and only test and val clips have exemplars. Give one of those.")
    words = [*(config or []), *context.args]
    project = Project(dict(map(read_setting, words)))
    text = TextPlan(project)
    names = {"dataset": dataset, **text.labels(project.config_of(dataset))}
    clips, exemplars, parses = (
        Path(p.format_map(names)) for p in (paths.CLIPS, paths.EXEMPLARS, paths.EXEMPLAR_PARSES)
    )
    command = [sys.executable, "-P", "-m", "mimicap", "run", str(parses), "--quiet", "all"]
    if subprocess.run([*command, *(["--config", *words] if words else [])], stdout=sys.stderr).returncode:
        raise typer.Exit(1)

    wanted = {clip["clip_id"]: clip for clip in tables.CLIPS.read(clips).to_pylist() if clip["split"] == split}
    try:
        wanted |= with_videos(wanted, VideoPlan(project, text).folder(dataset))
    except MimicapError as error:
        print(f"warning: `video` is null. {error}", file=sys.stderr)
    for item in items_of(wanted, exemplars, parses):
        line = {key: item.get(key) for key in ("clip_id", "video", "start", "end", "number", "exemplar", "tree")}
        print(json.dumps(line, default=str))
