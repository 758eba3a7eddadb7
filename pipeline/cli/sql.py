"""`mimicap sql`."""

import contextlib
import csv
import io
import re
import sys
from pathlib import Path
from typing import Annotated

import typer

from mimicap.pipeline.core.errors import MimicapError
from mimicap.pipeline.core.printable import printable_lines

SHOWN_ROWS = 100


def sql(
    query: Annotated[str, typer.Argument(help="DuckDB SQL, or - to read it from standard input. Try `SHOW TABLES`.")],
    as_csv: Annotated[bool, typer.Option("--csv", help="Print every row, as CSV.")] = False,
) -> None:
    """Query what the workflow has written in this folder, even while it runs."""
    import duckdb

    from mimicap.pipeline.report.formats import escape_cell
    from mimicap.pipeline.report.views import VIEWS, create_views

    query = sys.stdin.read() if query == "-" else query
    named = [name for name in VIEWS if re.search(rf"\b{name}\b", query, re.IGNORECASE)]
    if named and not Path("results").is_dir():
        raise MimicapError(f"{Path.cwd()}: there is no results/ here. Go to the folder that the workflow ran in.")
    try:
        with duckdb.connect() as connection:
            # Only those named, so that one damaged table does not stand in the way of the others.
            create_views(connection, named or VIEWS)
            if as_csv:
                cursor, writer = connection.execute(query), csv.writer(sys.stdout, lineterminator="\n")
                writer.writerow(escape_cell(name) for name, *_ in cursor.description or [])
                while rows := cursor.fetchmany(10_000):
                    writer.writerows(map(escape_cell, row) for row in rows)
            elif (result := connection.sql(query)) is not None:
                # DuckDB's table escapes ASCII's control characters, but not the others, nor bidi overrides.
                with contextlib.redirect_stdout(io.StringIO()) as table:
                    result.show(max_rows=SHOWN_ROWS)
                print(printable_lines(table.getvalue()), end="")
    except duckdb.Error as error:
        raise MimicapError(
            f"{error}\nThe views are {', '.join(VIEWS)}. `DESCRIBE clips` lists one's columns."
        ) from None
