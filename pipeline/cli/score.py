"""`mimicap score`."""

import json
import sys
from pathlib import Path
from typing import Annotated, Any

import typer
from tabulate import tabulate

import mimicap
from mimicap.pipeline.metrics.catalogue import METRICS


def score(
    predictions: Annotated[Path, typer.Argument(help="COCO results, JSON by id, JSON Lines, CSV or TSV.")],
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
    )
    print(json.dumps(result) if as_json else _for_reading(result))
    for note in result["notes"]:
        print(f"note: {note}", file=sys.stderr)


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
