"""`mimicap.caption`, which `mimicap caption` prints."""

import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import mimicap
from mimicap.pipeline.core.errors import MimicapError
from mimicap.pipeline.video.scan import VideoFile, gather

if TYPE_CHECKING:
    from mimicap.pipeline.cli.captioning.describer import Caption

File = str | os.PathLike[str]
BUNDLED_MODEL = Path(mimicap.__file__).parent / "bundled" / "captioner"
BEAM, FORMS = 5, 3


class Captioned(NamedTuple):
    """One video's captions, or the `error` that says why it has none."""

    video: str
    said: Sequence["Caption"] = ()
    error: str | None = None

    def records(self) -> list[dict[str, Any]]:
        empty = {"video": self.video, "exemplar": None, "caption": None, "ted": None, "error": self.error}
        records = [empty | {"exemplar": s.exemplar, "caption": s.caption.text, "ted": s.ted} for s in self.said]
        return records or [empty]


def caption(
    videos: File | Iterable[File],
    like: str | Iterable[str] = (),
    *,
    model: File | None = None,
    parser: File | None = None,
    beam: int = BEAM,
    forms: int = FORMS,
    device: str = "auto",
) -> list[dict[str, Any]]:
    """Describe each video, or each video in a folder, in the grammar of each sentence in `like`.

    With no `like`, a video gets a plain caption and then up to `forms` others, in forms that suit it.
    `model` is a `model` folder that the workflow trained, in place of the bundled one. `parser` is a folder of
    stanza models, or `bundled`, in place of the parser that the model was trained with.

    The result has a dictionary a caption: `video`, `exemplar`, `caption`, `ted` (the edits between their two trees)
    and `error`. A video that cannot be read has one, with only `video` and `error` set. Other bad input raises
    `MimicapError`.
    """
    paths = [videos] if isinstance(videos, str | os.PathLike) else videos
    exemplars = [like] if isinstance(like, str) else list(like)
    results = caption_each(list(map(Path, paths)), exemplars, model, parser, beam, forms, device)
    return [record for result in results for record in result.records()]


def caption_each(
    paths: Sequence[Path],
    like: Sequence[str],
    model: File | None,
    parser: File | None,
    beam: int,
    forms: int,
    device: str,
) -> Iterator[Captioned]:
    """Results as they come: the paths that hold no video first, and then the videos in the order given."""
    if beam < 1 or forms < 0:
        raise MimicapError(f"`beam` is {beam} and `forms` is {forms}. The least that they can be is 1 and 0.")
    videos: list[VideoFile] = []
    for path in paths:
        try:
            videos += gather([path])
        except MimicapError as error:
            yield Captioned(str(path), error=str(error).removeprefix(f"{path}: "))
    if not videos:
        return

    # These import torch, which a mistyped path should not wait for.
    from mimicap.pipeline.cli.captioning.describer import Describer
    from mimicap.pipeline.cli.captioning.viewer import view
    from mimicap.pipeline.core.devices import acquire_device

    folder = Path(model or BUNDLED_MODEL)
    folder = folder / "model" if (folder / "model").is_dir() else folder
    describer = Describer(folder, like, Path(parser) if parser else None, beam, forms)
    with acquire_device(device) as chosen:
        describer.model.to(chosen)
        for video, seen in zip(videos, view(videos, describer.config, folder, chosen), strict=True):
            name = str(video.path)
            yield Captioned(name, error=seen) if isinstance(seen, str) else Captioned(name, describer(seen))
