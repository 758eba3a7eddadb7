"""`mimicap.Captioner` and `mimicap.caption`, which `mimicap caption` prints."""

import logging
import os
import weakref
from collections.abc import Container, Iterable, Iterator
from contextlib import ExitStack, closing
from itertools import tee
from pathlib import Path
from typing import Any, Self

from mimicap.pipeline.cli.captioning.defaults import BEAM, FORMS
from mimicap.pipeline.cli.captioning.results import Captioned, Described
from mimicap.pipeline.cli.captioning.selection import Part, Selection
from mimicap.pipeline.core.errors import MimicapError
from mimicap.pipeline.core.printable import printable
from mimicap.pipeline.recasting.settings import CONTENT_WEIGHT, RecastSettings
from mimicap.pipeline.video.decoders import Decoders
from mimicap.pipeline.video.images import is_image
from mimicap.pipeline.video.scan import VideoFile

log = logging.getLogger(__name__)
File = str | os.PathLike[str]
# A video of more than this many seconds is likely to hold several scenes.
LONG_VIDEO = 20


class Captioner:
    """Loads its models once, and keeps them and its device until it is closed or dropped.

        captioner = Captioner()
        for video in videos:
            rows = captioner.caption(video, like="There is a heron standing in the river.")

    A vision-language model drafts a plain caption, which is then recast. `model` is another such model (a name on the
    hub, a folder, or a name on the server at `endpoint`); or `small`, or a folder that the workflow trained, which
    search with `beam`. `parser` is `general`, `bundled` or a folder. `never` are words to keep out. A lower
    `content_weight` follows the form further, and keeps less of the draft. With no exemplar, a video gets the plain
    caption and up to `forms` others, in forms that suit it.
    """

    def __init__(
        self,
        model: File | None = None,
        *,
        parser: File | None = None,
        beam: int = BEAM,
        forms: int = FORMS,
        device: str = "auto",
        endpoint: str | None = None,
        never: str | Iterable[str] = (),
        content_weight: float = CONTENT_WEIGHT,
    ) -> None:
        for name, value, least in ("beam", beam, 1), ("forms", forms, 0), ("content_weight", content_weight, 0):
            if not least <= value < float("inf"):
                raise MimicapError(f"`{name}` is {value}. It must be a number, {least} or more.")
        # These import torch, which a mistyped path should not wait for.
        from mimicap.pipeline.cli.captioning.drafted import RecastCaptioner
        from mimicap.pipeline.cli.captioning.models import TrainedModel, choose_model
        from mimicap.pipeline.cli.captioning.trained import TrainedCaptioner
        from mimicap.pipeline.core.devices import acquire_device

        chosen = choose_model(str(model) if model else None, endpoint)
        folder, banned = Path(parser) if parser else None, _texts(never)
        self._method: TrainedCaptioner | RecastCaptioner
        with ExitStack() as stack:
            self._decoders = stack.enter_context(closing(Decoders(1)))
            acquired = stack.enter_context(acquire_device(device))
            if isinstance(chosen, TrainedModel):
                self._method = TrainedCaptioner(chosen, folder, beam, forms, banned, acquired)
            else:
                settings = RecastSettings(never=banned, content_weight=content_weight)
                self._method = RecastCaptioner(chosen, folder, forms, settings, acquired)
            self._release = weakref.finalize(self, stack.pop_all().close)
        self._hinted = False
        # What its captions depend on, so that a resumed run can tell whether it is the same.
        self.settings: dict[str, Any] = {"model": chosen.identity, "parser": str(folder), "beam": beam, "forms": forms}
        self.settings |= {"never": banned, "content_weight": content_weight}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Stop the decoder's process, and let other jobs have the card."""
        self._release()

    def caption(
        self,
        videos: File | Iterable[File],
        like: str | Iterable[str] = (),
        *,
        start: float | None = None,
        end: float | None = None,
        scenes: bool = False,
        images: str = "auto",
        fps: float | None = None,
    ) -> list[dict[str, Any]]:
        """Describe each video or image, or each in a folder, in the grammar of each sentence in `like`.

        `start` and `end` are seconds, and with `scenes` each scene between them is captioned. `images` says whether
        a folder's are `stills`, or one video's `frames`, taken at `fps`.

        The result has a dictionary a caption: `video`, `exemplar`, `caption` (lower case and bare), `ted` (the edits
        between their two trees), `sentence` (finished), `form` (same, partly or plain), `note`, `draft`, `error`,
        `start` and `end`. A video that cannot be read has one, with only `video` and `error` set. Other bad input
        raises `MimicapError`.
        """
        selection = Selection(start, end, scenes, images, fps)
        found, errors = selection.find(_paths(videos))
        return _records([*errors, *self.each(found, _texts(like), selection)])

    def each(
        self,
        videos: Iterable[VideoFile],
        like: list[str],
        selection: Selection,
        done: Container[tuple[VideoFile, int]] = (),
    ) -> Iterator[Captioned]:
        """Results as they come, for the command. The scenes that are `done` are left out."""
        if not self._release.alive:
            raise MimicapError("this Captioner is closed. Make another.")
        parts, ahead = tee(selection.parts(videos, self._decoders, done))
        excerpts = (part.excerpt for part in ahead if isinstance(part, Part))
        described = self._method.caption(excerpts, like, self._decoders)
        for part in parts:
            result = _captioned(part, next(described)) if isinstance(part, Part) else part
            if selection.whole and (result.end or 0) > LONG_VIDEO and not self._hinted:
                self._hinted = True
                log.warning(
                    f"hint: {printable(result.video)} is {result.end:.0f} s long, and is captioned as one scene. "
                    "`--scenes` captions each scene, and `--start` and `--end` choose a part."
                )
            yield result


def caption(
    videos: File | Iterable[File],
    like: str | Iterable[str] = (),
    *,
    model: File | None = None,
    parser: File | None = None,
    beam: int = BEAM,
    forms: int = FORMS,
    device: str = "auto",
    endpoint: str | None = None,
    never: str | Iterable[str] = (),
    content_weight: float = CONTENT_WEIGHT,
    start: float | None = None,
    end: float | None = None,
    scenes: bool = False,
    images: str = "auto",
    fps: float | None = None,
) -> list[dict[str, Any]]:
    """Describe each video in the grammar of each sentence in `like`, with models that are loaded for this one call.

    `Captioner` and its `caption` explain the keywords and the result.
    """
    selection = Selection(start, end, scenes, images, fps)
    found, errors = selection.find(_paths(videos))
    if not found:
        return _records(errors)
    with Captioner(
        model,
        parser=parser,
        beam=beam,
        forms=forms,
        device=device,
        endpoint=endpoint,
        never=never,
        content_weight=content_weight,
    ) as captioner:
        return _records([*errors, *captioner.each(found, _texts(like), selection)])


def _captioned(part: Part, described: Described) -> Captioned:
    excerpt, path = part.excerpt, part.excerpt.video.path
    if not described.captions:
        scene = f"its scene at {excerpt.start:g} s: " if part.scenes > 1 else ""
        return Captioned(str(path), error=f"{scene}{described.problem}", scene=part.scene, scenes=part.scenes)
    if described.problem:
        log.warning(printable(f"warning: {path}: {described.problem}"))
    if is_image(path):
        return Captioned(str(path), described.captions)
    end = min(excerpt.end, described.duration)
    return Captioned(str(path), described.captions, None, excerpt.start, end, part.scene, part.scenes)


def _paths(videos: File | Iterable[File]) -> list[Path]:
    return [Path(path) for path in ([videos] if isinstance(videos, str | os.PathLike) else videos)]


def _texts(given: str | Iterable[str]) -> list[str]:
    return [given] if isinstance(given, str) else list(given)


def _records(results: Iterable[Captioned]) -> list[dict[str, Any]]:
    return [record for result in results for record in result.records()]
