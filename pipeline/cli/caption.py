"""`mimicap caption`."""

import json
import shutil
import sys
from pathlib import Path
from typing import Annotated

import typer

from mimicap.pipeline.cli.captioning.alignment import aligned_words, two_lines
from mimicap.pipeline.cli.captioning.api import BEAM, FORMS, Captioned, caption_each
from mimicap.pipeline.core.errors import MimicapError


def caption(
    videos: Annotated[list[Path], typer.Argument(metavar="VIDEO...", help="Videos, or folders to search for them.")],
    like: Annotated[
        list[str] | None, typer.Option(metavar="TEXT", help="A sentence whose grammar to borrow. May be repeated.")
    ] = None,
    like_file: Annotated[Path | None, typer.Option(metavar="FILE", help="Such sentences, one a line.")] = None,
    model: Annotated[
        Path | None, typer.Option(metavar="DIR", help="A model that the workflow trained, not the bundled one.")
    ] = None,
    parser: Annotated[
        Path | None, typer.Option(metavar="DIR", help="stanza models, or `bundled`. By default the model's own.")
    ] = None,
    beam: Annotated[int, typer.Option(min=1, max=100, help="The width of the search.")] = BEAM,
    forms: Annotated[int, typer.Option(min=0, help="With no exemplar: captions beside the plain one.")] = FORMS,
    device: Annotated[str, typer.Option(help="auto, cpu, cuda or cuda:N.")] = "auto",
    as_json: Annotated[bool, typer.Option("--json", help="Print a JSON line for each caption.")] = False,
) -> None:
    """Describe each video in each exemplar's grammar, or with none, in a few forms that suit it."""
    exemplars = [*(like or []), *(_lines(like_file) if like_file else [])]
    failed = False
    for result in caption_each(videos, exemplars, model, parser, beam, forms, device):
        if result.error:
            failed = True
            print(f"error: {_printable(result.video)}: {result.error}", file=sys.stderr, flush=True)
        elif as_json:
            for record in result.records():
                print(json.dumps({key: value for key, value in record.items() if key != "error"}), flush=True)
        else:
            print(_shown(result), flush=True)
    raise typer.Exit(int(failed))


def _lines(file: Path) -> list[str]:
    from mimicap.pipeline.core.readers.text import read_lines

    if not (lines := [line.strip() for line in read_lines(file) if line.strip()]):
        raise MimicapError(f"{file}: it holds no sentences. Write one a line.")
    return lines


def _shown(result: Captioned) -> str:
    width = max(shutil.get_terminal_size((120, 0)).columns - 20, 30)
    lines = [_printable(result.video)]
    for said in result.said:
        if not said.form:
            lines += [f"  caption  {said.caption.text}", ""]
            continue
        pairs = [(said.form.text, said.caption.text)]
        if said.form.tree and said.caption.tree:
            pairs = aligned_words(said.form.tree, said.caption.tree)
        for top, bottom in two_lines(pairs, width):
            lines += [f"  like     {top}", f"  caption  {bottom}"]
        lines[-1] += f"  (TED {said.ted})"
        lines.append("")
    return "\n".join(lines)


def _printable(name: str) -> str:
    """A file's name must not drive the terminal."""
    return name if name.isprintable() else ascii(name)
