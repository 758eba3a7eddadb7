"""Tables as CSV, Markdown and LaTeX. Whatever a name holds, it stays text in each."""

import csv
import io
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from tabulate import tabulate

from mimicap.pipeline.core.printable import printable

_LATEX = str.maketrans(
    {
        **{mark: f"\\{mark}" for mark in "&%$#_{}"},
        **{mark: f"{{{mark}}}" for mark in "[]*"},  # after `\\`, these would be read as its options
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "|": r"\textbar{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "`": "'",
        "±": r"$\pm$",
        "↓": r"$\downarrow$",
    }
)


class Sheet(NamedTuple):
    """A table for people to read. Its first `names` columns are text, and the rest are figures."""

    title: str
    header: list[str]
    names: int
    rows: list[list[str]]
    notes: list[str]


def as_csv(header: Sequence[str], rows: Sequence[Mapping[str, Any]]) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerows([header, *([_csv_cell(row.get(name)) for name in header] for row in rows)])
    return text.getvalue()


def as_markdown(sheet: Sheet) -> str:
    notes = [f"- {_markdown(note)}" for note in sheet.notes]
    return "\n".join([f"**{_markdown(sheet.title)}**", "", _table(sheet, "pipe", _markdown), "", *notes, ""])


def as_latex(sheet: Sheet) -> str:
    # tabulate's own booktabs format leaves `|`, `[` and `*` unescaped.
    table = _table(sheet, "latex_raw", _latex)
    for rule in (r"\toprule", r"\midrule", r"\bottomrule"):
        table = table.replace(r"\hline", rule, 1)
    lines = [
        r"% Needs \usepackage{booktabs,graphicx}.",
        r"\begin{table*}",
        rf"\caption{{{_latex(sheet.title)}}}",
        rf"\resizebox{{\textwidth}}{{!}}{{{table}}}",
        r"\par\smallskip\footnotesize\raggedright",
        *(rf"{_latex(note)}\par" for note in sheet.notes),
        r"\end{table*}",
    ]
    return "\n".join([*lines, ""])


def _table(sheet: Sheet, style: str, escape: Callable[[str], str]) -> str:
    header, *rows = ([escape(cell) for cell in row] for row in [sheet.header, *sheet.rows])
    alignment = ["left"] * sheet.names + ["right"] * (len(header) - sheet.names)
    return tabulate(rows, header, style, colalign=alignment, disable_numparse=True)


def _csv_cell(value: Any) -> Any:
    return f"{value:z.4f}" if isinstance(value, float) else escape_cell(value)


def escape_cell(value: Any) -> Any:
    """A CSV cell that steers neither a terminal nor a spreadsheet. Tabs and line breaks are data there, and stay."""
    if isinstance(value, str) and not value.isprintable():
        value = re.sub(r"(?:(?!\r\n)[^\t\n])+", lambda stretch: printable(stretch[0]), value)
    return escape_formula(value)


def escape_formula(value: Any) -> Any:
    """Text that a spreadsheet would run as a formula gets an apostrophe before it."""
    return f"'{value}" if isinstance(value, str) and value.lstrip().startswith(tuple("=+-@")) else value


def _markdown(text: str) -> str:
    # Brackets make a link only when a target follows, so intervals stay readable in the source.
    return re.sub(r"[\\`*_|<>&~$]|(?<=\])[(\[:]", r"\\\g<0>", one_line(text))


def _latex(text: str) -> str:
    return one_line(text).translate(_LATEX)


def one_line(text: str) -> str:
    return printable(" ".join(text.split()))
