"""`mimicap parse`."""

import sys
from pathlib import Path
from typing import Annotated

import typer


def parse(
    file: Annotated[Path | None, typer.Argument(help="A sentence a line. Standard input if left out.")] = None,
    parser: Annotated[
        str, typer.Option(help="`bundled` for captions, `general` for any English, or a folder.")
    ] = "bundled",
) -> None:
    """Print a bracketed tree for each line. A line that has none gives an empty line and exit status 1."""
    import tempfile

    from mimicap.pipeline.core.readers.text import read_lines
    from mimicap.pipeline.text.normalise import normalise

    with tempfile.TemporaryDirectory() as scratch:
        if file is None or str(file) == "-":
            file = Path(scratch, "stdin")
            file.write_bytes(sys.stdin.buffer.read())
            if not file.stat().st_size:
                return
        lines = list(read_lines(file))

    from mimicap.pipeline.text.parser.load import load_parser

    parses = load_parser(parser).parse([normalise(line) for line in lines])
    failed = False
    for number, (line, result) in enumerate(zip(lines, parses, strict=True), 1):
        print(result.tree or "")
        if line.strip() and not result.tree:
            print(f"error: line {number} has no tree: {result.reason}.", file=sys.stderr)
            failed = True
    raise typer.Exit(int(failed))
