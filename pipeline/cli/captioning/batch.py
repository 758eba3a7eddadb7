"""Send a run's results to the terminal or to `--out`, with its errors and its progress on standard error."""

import logging
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict
from itertools import chain, groupby
from pathlib import Path

from mimicap.pipeline.cli.captioning.api import Captioner
from mimicap.pipeline.cli.captioning.formats import Format
from mimicap.pipeline.cli.captioning.output import Output
from mimicap.pipeline.cli.captioning.results import Captioned
from mimicap.pipeline.cli.captioning.selection import Selection
from mimicap.pipeline.core.errors import MimicapError
from mimicap.pipeline.core.printable import printable
from mimicap.pipeline.core.progress import progress
from mimicap.pipeline.video.images import is_image
from mimicap.pipeline.video.scan import VideoFile

log = logging.getLogger(__name__)


def caption_all(
    paths: Sequence[Path],
    like: list[str],
    selection: Selection,
    load: Callable[[], Captioner],
    form: Format,
    out: Path | None,
    overwrite: bool,
) -> bool:
    """Whether everything got its captions."""
    videos, errors = selection.find(paths)
    for error in errors:
        _report(error)
    if not videos:
        return False
    if form.subtitles:
        _check_subtitles(videos, out)
    output = Output(out, form, videos) if out else None
    with load() as captioner:
        if output is None:
            results = captioner.each(videos, like, selection)
            print(form.header, end="")
            failed = _send(results, len(videos), lambda result: print(form.write(result), end="", flush=True))
            return not (errors or failed)
        with output.resumed(captioner.settings | asdict(selection) | {"like": like, "format": form.name}, overwrite):
            total, waiting = len(output.videos), len(output.waiting)
            log.info(f"{waiting:,} to caption" + (f", and {total - waiting:,} done before" if waiting < total else ""))
            try:
                failed = _send(captioner.each(output.waiting, like, selection, output.done), waiting, output.add)
            except KeyboardInterrupt:
                log.warning(f"{printable(str(out))}: it keeps what was done, and the same command carries on.")
                raise
    log.info(f"{printable(str(out))}: {total - failed:,} of {total:,} captioned")
    return not (errors or failed)


def _check_subtitles(videos: Sequence[VideoFile], out: Path | None) -> None:
    if still := next((video.path for video in videos if is_image(video.path)), None):
        raise MimicapError(f"{still}: a still image has no times for subtitles. Use `--format csv`.")
    if len(videos) > 1 and not out:
        raise MimicapError(
            f"subtitles are for one video, and there are {len(videos):,}. Add `--out FOLDER`, and each gets a file."
        )


def _send(results: Iterable[Captioned], videos: int, write: Callable[[Captioned], None]) -> int:
    """How many videos had an error."""
    failed = set()
    for _, scenes in progress(groupby(results, lambda result: result.video), "captioned", videos):
        for result in _with_progress(scenes):
            if result.error:
                failed.add(result.video)
                _report(result)
            else:
                write(result)
    return len(failed)


def _with_progress(scenes: Iterator[Captioned]) -> Iterable[Captioned]:
    first = next(scenes)
    if first.scenes == 1:
        return chain([first], scenes)
    return progress(chain([first], scenes), f"scenes of {printable(first.video)}", first.scenes - first.scene + 1)


def _report(result: Captioned) -> None:
    print(printable(f"error: {result.video}: {result.error}"), file=sys.stderr, flush=True)
