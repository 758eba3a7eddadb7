"""`mimicap score`."""

import json
import sys
from pathlib import Path
from typing import Annotated, Any

import typer

import mimicap
from mimicap.pipeline.metrics.catalogue import METRICS


def score(
    predictions: Annotated[Path, typer.Argument(help="COCO results, JSON by id, JSON Lines, CSV or TSV.")],
    references: Annotated[list[Path], typer.Option(help="Annotation files: one or more may follow.")],
    # An option takes one value, so the files after the first arrive as arguments.
    more_references: Annotated[list[Path] | None, typer.Argument(hidden=True, metavar="")] = None,
    metrics: Annotated[str | None, typer.Option(help=f"Some of {', '.join(METRICS)}; with commas.")] = None,
    vectors: Annotated[Path | None, typer.Option(help="A GloVe file or a model's folder, for COS.")] = None,
    parser: Annotated[Path | None, typer.Option(help="A folder of stanza models, for TED.")] = None,
    against: Annotated[Path | None, typer.Option(help="Other predictions, for paired tests.")] = None,
    items: Annotated[Path | None, typer.Option(help="Write each prediction's scores to this Parquet file.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """Score anyone's captions, with 95% intervals and a signature."""
    files = [*references, *(more_references or [])]
    result = mimicap.score(
        predictions, files, metrics=metrics, vectors=vectors, parser=parser, against=against, items=items
    )
    print(json.dumps(result) if as_json else _for_reading(result))
    for note in result["notes"]:
        print(f"note: {note}", file=sys.stderr)


def _for_reading(result: dict[str, Any]) -> str:
    lines = [f"{'metric':<12}{'score':>9}  95% interval"]
    for name, metric in METRICS.items():
        if result.get(name) is not None:
            value, low, high = (result[name + part] for part in ("", "_low", "_high"))
            places = metric.decimals
            interval = "" if low is None else f"  {low:.{places}f} to {high:.{places}f}"
            lines.append(f"{name:<12}{value:>9.3f}{interval}")
    if tests := result.get("against"):
        lines.append(f"\n{'metric':<11}{'difference':>10}  {'p':<6}  95% interval")
        row = "{:<12}{difference:>+9.3f}  {p:.4f}  {low:+.3f} to {high:+.3f}"
        lines += [row.format(name, **test) for name, test in tests.items()]
    lines.append(f"\nclips: {result['clips']:,}, predictions: {result['items']:,}")
    return "\n".join([*lines, f"signature: {result['signature']}"])
