"""One comparison, and the table of them."""

import sys
import time
from collections.abc import Callable, Iterable
from typing import NamedTuple, TypeVar

import torch

T = TypeVar("T")


class Row(NamedTuple):
    """The seconds are for the same amount of work. `check` says how the two answers were compared."""

    work: str
    baseline: str
    baseline_seconds: float
    our_seconds: float
    same: bool
    check: str


def timed(work: Callable[[], T]) -> tuple[T, float]:
    """Wall time, including whatever a card still has queued."""
    wait = torch.cuda.synchronize if torch.cuda.is_initialized() else lambda: None
    wait()
    began = time.perf_counter()
    result = work()
    wait()
    return result, time.perf_counter() - began


def report(rows: Iterable[Row]) -> None:
    """Print a Markdown table as the rows come, and fail if any two answers differed."""
    print("| Work | Baseline | Baseline, s | Ours, s | Ratio | Answers |\n|---|---|--:|--:|--:|---|", flush=True)
    same = True
    for row in rows:
        same &= row.same
        figures = f"{row.baseline_seconds:.2f} | {row.our_seconds:.2f} | {row.baseline_seconds / row.our_seconds:.2f}x"
        print(
            f"| {row.work} | {row.baseline} | {figures} | {'' if row.same else 'DIFFERENT: '}{row.check} |", flush=True
        )
    if not same:
        sys.exit("error: some answers differ from their baseline's")
