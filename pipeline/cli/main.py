"""The entry point. Subcommands import their heavy libraries only when they run, so `--help` is quick."""

import logging
import sys

import typer

from mimicap.pipeline.cli import caption, doctor, export, extract, parse, recast, run, score, sql
from mimicap.pipeline.core.errors import MimicapError

app = typer.Typer(
    help="Describe a video in the grammar of any sentence.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.command()(caption.caption)
app.command()(recast.recast)
app.command(add_help_option=False, context_settings={"allow_extra_args": True, "ignore_unknown_options": True})(run.run)
app.command()(extract.extract)
app.command()(parse.parse)
app.command()(score.score)
app.command(context_settings={"allow_extra_args": True})(export.export)
app.command()(sql.sql)
app.command(context_settings={"allow_extra_args": True})(doctor.doctor)


def main() -> None:
    log = logging.getLogger("mimicap")
    log.addHandler(logging.StreamHandler())
    log.setLevel(logging.INFO)
    try:
        app()
    except MimicapError as error:
        sys.exit(f"error: {error}")
