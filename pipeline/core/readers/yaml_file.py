"""A YAML file of settings."""

import re
from pathlib import Path
from typing import Any

import yaml

from mimicap.pipeline.core.errors import MimicapError
from mimicap.pipeline.core.readers.text import read_text


class _Loader(yaml.SafeLoader):
    """Leaves every value but null as text, for the schema to read: a folder `007` or `no` keeps its name."""

    yaml_implicit_resolvers = {  # noqa: RUF012 (PyYAML's own attribute)
        first: [(tag, pattern) for tag, pattern in resolvers if tag.endswith((":null", ":merge"))]
        for first, resolvers in yaml.SafeLoader.yaml_implicit_resolvers.items()
    }

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode):
                if key.value in seen:  # PyYAML would silently keep the last
                    raise yaml.MarkedYAMLError(problem=f"`{key.value}` is given twice", problem_mark=key.start_mark)
                seen.add(key.value)
        return super().construct_mapping(node, deep)

    def construct_scalar(self, node: Any) -> Any:
        """A fraction with a decimal comma, such as `0,001`. With a leading 1 it could be a list, or a thousand."""
        value = super().construct_scalar(node)
        return value.replace(",", ".") if not node.style and re.fullmatch(r"0,\d+", value) else value


def read_yaml(path: Path) -> dict[str, Any]:
    try:
        settings = yaml.load(read_text(path), _Loader) if path.stat().st_size else None
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        where = f"{path}, line {mark.line + 1}" if mark else path
        raise MimicapError(
            f"{where}: not valid YAML ({getattr(error, 'problem', error)}). Write `key: value` lines, indented "
            "with spaces."
        ) from None
    if not isinstance(settings, dict | None):
        raise MimicapError(f"{path}: it holds no keys. Write `key: value` lines, with a space after the colon.")
    return settings or {}
