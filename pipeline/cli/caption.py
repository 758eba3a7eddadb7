"""`mimicap caption`."""

import json
import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from mimicap.pipeline.cli.captioning.api import BEAM, FORMS, caption_each
from mimicap.pipeline.cli.captioning.results import Captioned
from mimicap.pipeline.core.errors import MimicapError
from mimicap.pipeline.recasting.settings import CONTENT_WEIGHT


def caption(
    videos: Annotated[list[Path], typer.Argument(metavar="VIDEO...", help="Videos, or folders to search for them.")],
    like: Annotated[
        list[str] | None, typer.Option(metavar="TEXT", help="A sentence whose grammar to borrow. May be repeated.")
    ] = None,
    like_file: Annotated[Path | None, typer.Option(metavar="FILE", help="Such sentences, one a line.")] = None,
    model: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="A vision-language model, `small`, or a folder that the workflow trained."),
    ] = None,
    endpoint: Annotated[
        str | None, typer.Option(metavar="URL", help="An OpenAI-compatible server of --model. Frames are sent there.")
    ] = None,
    never: Annotated[
        list[str] | None, typer.Option(metavar="WORD", help="A word to keep out. May be repeated.")
    ] = None,
    content_weight: Annotated[
        float, typer.Option(min=0, help="Lower follows the form further, and higher keeps more of the draft.")
    ] = CONTENT_WEIGHT,
    parser: Annotated[
        Path | None, typer.Option(metavar="NAME", help="general, bundled or a folder. By default the model's own.")
    ] = None,
    beam: Annotated[int, typer.Option(min=1, max=100, help="The width of a trained model's search.")] = BEAM,
    forms: Annotated[int, typer.Option(min=0, help="With no exemplar: captions beside the plain one.")] = FORMS,
    device: Annotated[str, typer.Option(help="auto, cpu, cuda or cuda:N.")] = "auto",
    as_json: Annotated[bool, typer.Option("--json", help="Print a JSON line for each caption.")] = False,
) -> None:
    """Describe each video in each exemplar's grammar, or with none, in a few forms that suit it."""
    # Read when torch is imported. Threads that spin while they wait are many times slower on a busy machine.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    exemplars = [*(like or []), *(_lines(like_file) if like_file else [])]
    failed = False
    results = caption_each(videos, exemplars, model, parser, beam, forms, device, endpoint, never or [], content_weight)
    for result in results:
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
    blocks = []
    for caption in result.captions:
        parts = {"like": caption.exemplar, "caption": caption.sentence, "note": caption.note}
        blocks.append("".join(f"  {name:<8} {_printable(text)}\n" for name, text in parts.items() if text))
    return f"{_printable(result.video)}\n" + "\n".join(blocks)


def _printable(text: str) -> str:
    """A file's name, an exemplar or a model's reply must not drive the terminal."""
    return text if text.isprintable() else ascii(text)
