"""The entry point. Subcommands import their heavy libraries only when they run, so `--help` is quick."""

import logging
import sys
from typing import Annotated

import typer

import mimicap
from mimicap.pipeline.cli import caption, doctor, export, extract, kept, parse, recast, run, score, sql
from mimicap.pipeline.core.errors import MimicapError
from mimicap.pipeline.core.printable import PrintableFormatter
from mimicap.pipeline.core.stdout import writing_to_stdout

TYPERS_STATUS_FOR_CTRL_C = 130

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
app.command()(kept.kept)
app.command(context_settings={"allow_extra_args": True})(doctor.doctor)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"mimicap {mimicap.__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    pass


def main() -> None:
    terminal = logging.StreamHandler()
    terminal.setFormatter(PrintableFormatter())
    log = logging.getLogger("mimicap")
    log.addHandler(terminal)
    log.setLevel(logging.INFO)
    try:
        with writing_to_stdout():
            app()
    except MimicapError as error:
        sys.exit(f"error: {error}")
    except SystemExit as ending:
        if ending.code == TYPERS_STATUS_FOR_CTRL_C:
            print("\nerror: stopped by Ctrl-C.", file=sys.stderr)
        raise
