"""`mimicap.caption`, which `mimicap caption` prints."""

import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from mimicap.pipeline.cli.captioning.results import Captioned
from mimicap.pipeline.core.errors import MimicapError
from mimicap.pipeline.recasting.settings import CONTENT_WEIGHT, RecastSettings
from mimicap.pipeline.video.scan import VideoFile, gather

File = str | os.PathLike[str]
BEAM, FORMS = 5, 3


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
) -> list[dict[str, Any]]:
    """Describe each video, or each video in a folder, in the grammar of each sentence in `like`.

    A vision-language model drafts a plain caption, which is then recast. With no `like`, a video gets the plain
    caption and up to `forms` others, in forms that suit it. `model` is another such model (a name on the hub, a folder,
    or a name on the server at `endpoint`); or `small`, or a folder that the workflow trained, which search with `beam`.
    `parser` is `general`, `bundled` or a folder. `never` are words to keep out. A lower `content_weight` follows the
    form further, and keeps less of the draft.

    The result has a dictionary a caption: `video`, `exemplar`, `caption` (lower case and bare), `ted` (the edits
    between their two trees), `sentence` (finished), `form` (same, partly or plain), `note`, `draft` and `error`.
    A video that cannot be read has one, with only `video` and `error` set. Other bad input raises `MimicapError`.
    """
    paths = [Path(path) for path in ([videos] if isinstance(videos, str | os.PathLike) else videos)]
    exemplars, banned = ([given] if isinstance(given, str) else list(given) for given in (like, never))
    results = caption_each(paths, exemplars, model, parser, beam, forms, device, endpoint, banned, content_weight)
    return [record for result in results for record in result.records()]


def caption_each(
    paths: Sequence[Path],
    like: Sequence[str],
    model: File | None,
    parser: File | None,
    beam: int,
    forms: int,
    device: str,
    endpoint: str | None,
    never: list[str],
    content_weight: float,
) -> Iterator[Captioned]:
    """Results as they come: the paths that hold no video first, and then the videos in the order given."""
    for name, value, least in ("beam", beam, 1), ("forms", forms, 0), ("content_weight", content_weight, 0):
        if not least <= value < float("inf"):
            raise MimicapError(f"`{name}` is {value}. It must be a number, {least} or more.")
    videos: list[VideoFile] = []
    for path in paths:
        try:
            videos += gather([path])
        except MimicapError as error:
            yield Captioned(str(path), error=str(error).removeprefix(f"{path}: "))
    if not videos:
        return

    # These import torch, which a mistyped path should not wait for.
    from mimicap.pipeline.cli.captioning.drafted import RecastCaptioner
    from mimicap.pipeline.cli.captioning.models import TrainedModel, choose_model
    from mimicap.pipeline.cli.captioning.trained import TrainedCaptioner
    from mimicap.pipeline.core.devices import acquire_device

    chosen, parser = choose_model(str(model) if model else None, endpoint), Path(parser) if parser else None
    captioner: TrainedCaptioner | RecastCaptioner
    if isinstance(chosen, TrainedModel):
        captioner = TrainedCaptioner(chosen, like, parser, beam, forms, never)
    else:
        settings = RecastSettings(never=never, content_weight=content_weight)
        captioner = RecastCaptioner(chosen, like, parser, forms, settings)
    with acquire_device(device) as acquired:
        yield from captioner.caption(videos, acquired)
