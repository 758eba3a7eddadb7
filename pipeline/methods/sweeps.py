"""A list where a method's setting takes one value makes a method of each value."""

import copy
import functools
import itertools
import re
from collections.abc import Iterator
from typing import Any

from mimicap.pipeline.core.errors import MimicapError
from mimicap.pipeline.methods.family import Family

MOST_METHODS = 200


def sweep(name: str, family: type[Family], settings: dict[str, Any]) -> dict[str, dict[str, Any]]:
    """Each combination, under a name such as `wide-width256-beam3`. With no list, the method itself."""
    lists = dict(_lists(settings, _list_settings(family)))
    combinations = list(itertools.islice(itertools.product(*lists.values()), MOST_METHODS + 1))
    methods = {}
    for values in combinations:
        chosen, label = copy.deepcopy(settings), name
        for (*parents, key), value in zip(lists, values, strict=True):
            section = chosen
            for parent in parents:
                section = section[parent]
            section[key] = value
            label += f"-{key}" + re.sub(r"[^A-Za-z0-9-]+", "_", str(value))
        methods[label] = chosen
    if not 0 < len(methods) == len(combinations) <= MOST_METHODS:
        raise MimicapError(f"its lists must make 1 to {MOST_METHODS} combinations, with no value twice.")
    return methods


@functools.cache
def _list_settings(family: type[Family]) -> frozenset[str]:
    """The keys, at any depth, whose one value is a list."""
    schema = family.model_json_schema()
    fields = [
        field for part in (schema, *schema.get("$defs", {}).values()) for field in part.get("properties", {}).items()
    ]
    return frozenset(key for key, kind in fields if "array" in [each.get("type") for each in kind.get("anyOf", [kind])])


def _lists(
    settings: dict[str, Any], lists: frozenset[str], above: tuple[str, ...] = ()
) -> Iterator[tuple[tuple[str, ...], list[Any]]]:
    for key, value in settings.items():
        if isinstance(value, list) and key not in lists:
            yield (*above, key), value
        elif isinstance(value, dict):
            yield from _lists(value, lists, (*above, key))
