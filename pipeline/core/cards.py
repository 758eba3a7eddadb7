"""Count the cards and lock a place on one. It asks `nvidia-smi`, since importing torch takes seconds."""

import logging
import os
import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

log = logging.getLogger(__name__)
# The workflow sets these for its jobs: how many of them may hold one card, and that none may fall back on the CPU.
JOBS_PER_CARD, NEEDS_CARD = "MIMICAP_JOBS_PER_CARD", "MIMICAP_NEEDS_CARD"
# With fewer megabytes free, a card is full.
LEAST_FREE = 2000


def count_cards() -> int:
    """Those that the driver lists and `CUDA_VISIBLE_DEVICES` leaves. PyTorch may still be unable to use them."""
    cards = sum(line.startswith("GPU ") for line in _nvidia_smi("-L"))
    visible = os.environ.get("CUDA_VISIBLE_DEVICES")
    return cards if visible is None else min(cards, len(set(visible.split(",")) - {"", "-1"}))


def megabytes(which: str) -> dict[str, int]:
    """The `free` or `total` memory of each card that tells it, by UUID."""
    return {card: int(value) for card, value in query(f"memory.{which}").items() if value.isdigit()}


def query(field: str) -> dict[str, str]:
    rows = [line.partition(", ") for line in _nvidia_smi(f"--query-gpu=uuid,{field}", "--format=csv,noheader,nounits")]
    return {card.removeprefix("GPU-"): value.strip() for card, _, value in rows if card.startswith("GPU-")}


@contextmanager
def lock_card(cards: Sequence[str]) -> Iterator[str]:
    """Wait for a place on one of these UUIDs. Snakemake counts GPUs and does not assign them, hence the lock."""
    waited = False
    while not (place := _take_place(cards)):
        if not waited:
            log.info("waiting for a free GPU")
            waited = True
        time.sleep(2)
    card, lock = place
    try:
        yield card
    finally:
        lock.release()


def _take_place(cards: Sequence[str]) -> tuple[str, BaseFileLock] | None:
    """On the card where a newcomer can expect most memory: what is free, shared with our jobs that are there."""
    places = int(os.environ.get(JOBS_PER_CARD, 1))
    told = megabytes("free")
    free = {card: told.get(card, LEAST_FREE) for card in cards}
    with _lock("choosing"):
        # The first place has no number, as release 0.1.0 named it.
        locks = {card: [_lock(f"{card}-{at}" if at else card) for at in range(places)] for card in cards}
        vacant = {card: list(filter(_is_vacant, locks[card])) for card in cards}
        holders = {card: places - len(vacant[card]) for card in cards}
        # A card that another program has filled is taken only if none of ours will make room by ending.
        open_ = [card for card in cards if vacant[card] and (free[card] >= LEAST_FREE or not any(holders.values()))]
        if not open_:
            return None
        card = max(open_, key=lambda card: free[card] / (holders[card] + 1))
        vacant[card][0].acquire()
        return card, vacant[card][0]


def _lock(name: str) -> BaseFileLock:
    return FileLock(Path(tempfile.gettempdir(), f"mimicap-{os.getuid()}-{name}.lock"))


def _is_vacant(lock: BaseFileLock) -> bool:
    try:
        with lock.acquire(blocking=False):
            return True
    except Timeout:
        return False


def _nvidia_smi(*arguments: str) -> list[str]:
    try:
        answer = subprocess.run(["nvidia-smi", *arguments], capture_output=True, text=True, timeout=30)
    except (OSError, subprocess.TimeoutExpired):
        return []
    return answer.stdout.splitlines()
