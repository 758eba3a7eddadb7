"""A line for each method of a table, for its reader."""

from collections.abc import Iterator, Mapping
from typing import Any

from mimicap.pipeline.methods.family import Family


def meanings(methods: Mapping[str, Family]) -> dict[str, str]:
    """Methods whose families say the same of them are told apart by the numbers and switches that differ."""
    numbers = {name: dict(_numbers(method.model_dump())) for name, method in methods.items()}
    lines = {}
    for name, method in methods.items():
        alike = [numbers[other] for other in methods if methods[other].meaning == method.meaning]
        own = [
            f"{key}: {str(value).lower().removesuffix('.0')}"
            for key, value in numbers[name].items()
            if any(settings.get(key) != value for settings in alike)
        ]
        lines[name] = f"{method.meaning} With {', '.join(own)}." if own else method.meaning
    return lines


def _numbers(settings: Mapping[str, Any], above: str = "") -> Iterator[tuple[str, float]]:
    """Text is left out, since it may be a path or an address that a shared page should not give away."""
    for key, value in settings.items():
        if isinstance(value, Mapping):
            yield from _numbers(value, f"{above}{key}.")
        elif isinstance(value, int | float):
            yield f"{above}{key}", value
