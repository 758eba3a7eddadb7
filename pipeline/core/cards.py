"""What NVIDIA's driver says of the cards. It is asked through `nvidia-smi`, since importing torch takes seconds."""

import os
import subprocess

# The workflow sets this for its jobs: how many of them may hold one card.
JOBS_PER_CARD = "MIMICAP_JOBS_PER_CARD"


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


def _nvidia_smi(*arguments: str) -> list[str]:
    try:
        answer = subprocess.run(["nvidia-smi", *arguments], capture_output=True, text=True, timeout=30)
    except (OSError, subprocess.TimeoutExpired):
        return []
    return answer.stdout.splitlines()
