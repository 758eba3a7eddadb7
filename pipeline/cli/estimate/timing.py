"""Time short pieces of work on a machine that may be busy with something else."""

import resource
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import cache
from typing import TypeVar

import psutil
import torch

T = TypeVar("T")


def timed(work: Callable[[], T]) -> tuple[T, float]:
    """The result and its seconds. With no card they are CPU time if that is less, which leaves out others' load."""
    on_card = torch.cuda.is_initialized()
    wait = torch.cuda.synchronize if on_card else lambda: None
    wait()
    spent, began = cpu_seconds(), time.perf_counter()
    result = work()
    wait()
    wall = time.perf_counter() - began
    return result, wall if on_card else min(wall, cpu_seconds() - spent)


def seconds_each(steps: Iterable[int], patience: float, fewest: int = 1) -> float:
    """Each step does some units of work and yields how many. The first only warms up.

    The others are timed until they end, or until `fewest` have run and `patience` seconds have passed.
    """
    steps = iter(steps)
    next(steps)

    def run() -> int:
        units, deadline = 0, time.monotonic() + patience
        for taken, done in enumerate(steps, 1):
            units += done
            if taken >= fewest and time.monotonic() > deadline:
                break
        return units

    units, seconds = timed(run)
    return seconds / units


def fixed_and_each(work: Callable[[int], object], few: int, many: int) -> tuple[float, float]:
    """For work that loads something at each call: the seconds of a call, and of each unit that it is given."""
    least, most = (timed(lambda units=units: work(units))[1] for units in (few, many))  # type: ignore[misc]
    return min(least, most), max(most - least, 0) / max(many - few, 1)


@cache
def start_up(*modules: str) -> float:
    """The seconds that a job spends on importing these modules of the pipeline."""
    names = ", ".join(f"mimicap.pipeline.{module}" for module in ("job", "core.tables", *modules))
    return timed(lambda: subprocess.run([sys.executable, "-P", "-c", f"import {names}"], check=True))[1]


def spread(items: Iterable[T], size: Callable[[T], float]) -> list[T]:
    """The item of median size, then the quartiles, and so on. However few are taken, they stand for the rest."""
    ordered: Sequence[T] = sorted(items, key=size)
    parts = [2**level for level in range(1, len(ordered).bit_length() + 2)]
    # The small and the large take turns, so that stopping early favours neither.
    shares = [odd / count for count in parts for odd in sorted(range(1, count, 2), key=lambda n: abs(2 * n - count))]
    return [ordered[at] for at in dict.fromkeys(int(share * len(ordered)) for share in shares)] if ordered else []


def cpu_seconds() -> float:
    """Of this process and its children, whether they have ended or not."""
    ended = resource.getrusage(resource.RUSAGE_CHILDREN)
    seconds = time.process_time() + ended.ru_utime + ended.ru_stime
    for child in psutil.Process().children():
        with suppress(psutil.NoSuchProcess):
            seconds += sum(child.cpu_times()[:2])
    return seconds
