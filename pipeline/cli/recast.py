"""`mimicap recast`."""

import json
import sys
from typing import Annotated

import typer

from mimicap.pipeline.recasting.settings import CONTENT_WEIGHT


def recast(
    sentence: Annotated[str, typer.Argument(help="What to say. Further sentences are facts that it may draw on.")],
    like: Annotated[list[str], typer.Option(help="A sentence whose form to follow. Give it again for more.")],
    never: Annotated[list[str] | None, typer.Option(help="A word to keep out. Give it again for more.")] = None,
    content_weight: Annotated[
        float, typer.Option(min=0, help="Lower follows the form further, and higher keeps more of the sentence.")
    ] = CONTENT_WEIGHT,
    parser: Annotated[str | None, typer.Option(help="A parser's name or folder.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print a JSON object a line, with trees and TED.")] = False,
) -> None:
    """Rewrite a sentence in the grammatical form of another, adding no fact."""
    from mimicap.pipeline.recasting import api

    for result in api.recast(sentence, like, parser=parser, content_weight=content_weight, never=never or ()):
        print(json.dumps(result) if as_json else result["sentence"], flush=True)
        if result["note"] and not as_json:
            print(f"  {result['note']}", file=sys.stderr)
