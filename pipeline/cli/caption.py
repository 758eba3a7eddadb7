"""`mimicap caption`."""

import os
import re
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from mimicap.pipeline.cli.captioning.defaults import BEAM, FORMS
from mimicap.pipeline.core.errors import MimicapError
from mimicap.pipeline.core.printable import printable
from mimicap.pipeline.recasting.settings import CONTENT_WEIGHT

FormatName = StrEnum("FormatName", "text json csv srt vtt")
Images = StrEnum("Images", "auto stills frames")
SUFFIXES = {".txt": "text", ".json": "json", ".jsonl": "json", ".csv": "csv", ".srt": "srt", ".vtt": "vtt"}


def caption(
    videos: Annotated[
        list[Path], typer.Argument(metavar="VIDEO...", help="Videos, images, or folders to search for them.")
    ],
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
    as_json: Annotated[bool, typer.Option("--json", help="Short for --format json.")] = False,
    start: Annotated[str | None, typer.Option(metavar="TIME", help="Where to begin: seconds, or as in 1:30.")] = None,
    end: Annotated[str | None, typer.Option(metavar="TIME", help="Where to stop.")] = None,
    scenes: Annotated[bool, typer.Option("--scenes", help="Find the cuts, and caption each scene.")] = False,
    images: Annotated[
        Images, typer.Option(help="Whether a folder's images are stills, or one video's frames.")
    ] = Images.auto,
    fps: Annotated[float | None, typer.Option(help="The rate of a folder of frames. 25 by default.")] = None,
    format_name: Annotated[
        FormatName | None, typer.Option("--format", help="By default text, or what the suffix of --out says.")
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option(metavar="PATH", help="A file to write as it goes, or a folder for subtitles. A rerun resumes."),
    ] = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace --out, and do not resume.")] = False,
) -> None:
    """Describe each video in each exemplar's grammar, or with none, in a few forms that suit it."""
    # Read when torch is imported. Threads that spin while they wait are many times slower on a busy machine.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    from mimicap.pipeline.cli.captioning import formats
    from mimicap.pipeline.cli.captioning.api import Captioner
    from mimicap.pipeline.cli.captioning.batch import caption_all
    from mimicap.pipeline.cli.captioning.selection import Selection

    exemplars = [*(like or []), *(_lines(like_file) if like_file else [])]
    selection = Selection(_seconds("--start", start), _seconds("--end", end), scenes, str(images), fps)
    form = formats.named(_format(format_name, as_json, out), with_times=not selection.whole)
    load = partial(
        Captioner,
        model,
        parser=parser,
        beam=beam,
        forms=0 if form.subtitles else forms,
        device=device,
        endpoint=endpoint,
        never=never or [],
        content_weight=content_weight,
    )
    try:
        complete = caption_all(videos, exemplars, selection, load, form, out, overwrite)
    except MimicapError as error:  # it may quote a file's name
        raise MimicapError(printable(str(error))) from error
    raise typer.Exit(int(not complete))


def _format(name: str | None, as_json: bool, out: Path | None) -> str:
    if as_json and name not in (None, "json"):
        raise MimicapError(f"--json and --format {name} disagree. Give one of them.")
    given = "json" if as_json else name
    if not out:
        return str(given or "text")
    implied = SUFFIXES.get(out.suffix.lower())
    if not given and not implied:
        raise MimicapError(f"{printable(str(out))}: its suffix is none of {', '.join(SUFFIXES)}. Add --format.")
    if given and implied not in (given, "text", None):
        raise MimicapError(f"{printable(str(out))}: its suffix says {implied}, and the format is {given}. Change one.")
    return str(given or implied)


def _seconds(option: str, time: str | None) -> float | None:
    if time is None:
        return None
    if not re.fullmatch(r"(\d+:){0,2}(\d+(\.\d*)?|\.\d+)", time.strip()):
        raise MimicapError(f"{option}: {time!r} is not a time. Write seconds, as in 90.5, or a clock's 1:30.5.")
    return sum(float(part) * 60**place for place, part in enumerate(reversed(time.split(":"))))


def _lines(file: Path) -> list[str]:
    from mimicap.pipeline.core.readers.text import read_lines

    if not (lines := [line.strip() for line in read_lines(file) if line.strip()]):
        raise MimicapError(f"{file}: it holds no sentences. Write one a line.")
    return lines
