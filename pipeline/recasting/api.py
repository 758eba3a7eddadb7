"""`mimicap.recast`, which `mimicap recast` prints."""

from collections.abc import Iterable
from dataclasses import asdict
from functools import cache
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from mimicap.pipeline.core.errors import MimicapError
from mimicap.pipeline.recasting.recaster import Recaster, Request
from mimicap.pipeline.recasting.settings import CONTENT_WEIGHT, RecastSettings
from mimicap.pipeline.text.parser.load import load_parser

_load_parser = cache(load_parser)


def recast(
    sentence: str,
    like: str | Iterable[str],
    *,
    parser: str | Path | None = None,
    content_weight: float = CONTENT_WEIGHT,
    never: str | Iterable[str] = (),
) -> list[dict[str, Any]]:
    """Rewrite `sentence` in the grammatical form of each exemplar in `like`, adding no fact.

    Any further sentences in `sentence` are facts that a longer form may draw on. Words in [brackets] in an exemplar
    are kept. `parser` is `general` (the default), `bundled` or a folder. A lower `content_weight` follows the form
    further, and keeps less of the sentence. `never` are words to keep out, in any inflection.

    Each result has `draft`, `exemplar`, `sentence` (finished), `caption` (normalised), `tree`, `exemplar_tree`, `ted`,
    `form` ("same", "partly" or "plain"), `note` and `suitability`. Bad input raises `MimicapError`.
    """
    exemplars = [like] if isinstance(like, str) else list(like)
    try:
        settings = RecastSettings(content_weight=content_weight, never=[never] if isinstance(never, str) else [*never])
    except ValidationError as error:
        problem = error.errors()[0]
        raise MimicapError(f"`{problem['loc'][0]}` is {problem['input']!r}. {problem['msg']}.") from error
    recaster = Recaster(_load_parser(parser or "general"), settings)
    results = recaster.recast([Request(sentence, exemplar) for exemplar in exemplars])
    return [
        {"draft": sentence, "exemplar": exemplar, **asdict(result)}
        for exemplar, result in zip(exemplars, results, strict=True)
    ]
