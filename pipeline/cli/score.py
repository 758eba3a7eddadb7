"""`mimicap score`."""

import json
import sys
from pathlib import Path
from typing import Annotated, Any

import typer
from tabulate import tabulate

import mimicap
from mimicap.pipeline.core.errors import MimicapError
from mimicap.pipeline.core.printable import printable
from mimicap.pipeline.metrics.catalogue import METRICS


def score(
    predictions: Annotated[Path, typer.Argument(help="COCO results, JSON by id, JSON Lines, CSV, TSV or Parquet.")],
    references: Annotated[list[Path] | None, typer.Option(help="Annotation files: one or more may follow.")] = None,
    # An option takes one value, so the files after the first arrive as arguments.
    more_references: Annotated[list[Path] | None, typer.Argument(hidden=True, metavar="")] = None,
    metrics: Annotated[str | None, typer.Option(help=f"Some of {', '.join(METRICS)}; with commas.")] = None,
    vectors: Annotated[Path | None, typer.Option(help="A GloVe file or a model's folder, for COS.")] = None,
    parser: Annotated[Path | None, typer.Option(help="For TED: bundled, general, or a parser's folder.")] = None,
    judge_parser: Annotated[Path | None, typer.Option(help="A second parser, for ted_judge.")] = None,
    videos: Annotated[Path | None, typer.Option(help="The clips' folder, for siglip_score.")] = None,
    split: Annotated[str | None, typer.Option(help="Score only train, val or test, or the ids in a file.")] = None,
    against: Annotated[Path | None, typer.Option(help="Other predictions, for paired tests.")] = None,
    column: Annotated[
        list[str] | None, typer.Option(metavar="FIELD=NAME", help="The predictions' column for id, caption and so on.")
    ] = None,
    reference_column: Annotated[
        list[str] | None, typer.Option(metavar="FIELD=NAME", help="The same, for the references.")
    ] = None,
    against_column: Annotated[
        list[str] | None, typer.Option(metavar="FIELD=NAME", help="The same, for --against.")
    ] = None,
    items: Annotated[Path | None, typer.Option(help="Write each prediction's scores to this Parquet file.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """Score anyone's captions, with 95% intervals and a signature."""
    files = [*references, *(more_references or [])] if references else None
    result = mimicap.score(
        predictions,
        files,
        metrics=metrics,
        vectors=vectors,
        parser=parser,
        against=against,
        items=items,
        judge_parser=judge_parser,
        videos=videos,
        split=split,
        columns=_columns(column),
        reference_columns=_columns(reference_column),
        against_columns=_columns(against_column),
    )
    print(json.dumps(result) if as_json else _for_reading(result))
    for note in result["notes"]:
        print(f"note: {printable(note)}", file=sys.stderr)


def _columns(choices: list[str] | None) -> dict[str, str]:
    if odd := [choice for choice in choices or [] if "=" not in choice]:
        raise MimicapError(f"{odd[0]!r} does not say which field that column holds. Write it like caption=NAME.")
    return {field: name for field, _, name in (choice.partition("=") for choice in choices or [])}


def _for_reading(result: dict[str, Any]) -> str:
    scores = [
        (name, result[name], _interval(result[f"{name}_low"], result[f"{name}_high"], f".{metric.decimals}f"))
        for name, metric in METRICS.items()
        if result.get(name) is not None
    ]
    parts = [tabulate(scores, ["metric", "score", "95% interval"], "plain", floatfmt=".3f")]
    if tests := result.get("against"):
        rows = [(name, t["difference"], t["p"], _interval(t["low"], t["high"], "+.3f")) for name, t in tests.items()]
        parts.append(tabulate(rows, ["metric", "difference", "p", "95% interval"], "plain", ("", "+.3f", ".4f")))
    parts.append(f"clips: {result['clips']:,}, predictions: {result['items']:,}\nsignature: {result['signature']}")
    return "\n\n".join(parts)


def _interval(low: float | None, high: float | None, style: str) -> str:
    return "" if low is None else f"{low:{style}} to {high:{style}}"
