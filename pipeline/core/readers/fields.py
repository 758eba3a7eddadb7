"""Which of a table's columns holds which field."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from mimicap.pipeline.core.errors import MimicapError

Aliases = Mapping[str, Sequence[str]]

_UNIT = re.compile(r"[(\[]\s*(s|secs?|seconds|(h+:)?m+:ss)\s*[)\]]")
_NAMES_SHOWN = 4


@dataclass(frozen=True)
class Fields:
    """A field takes the first of its aliases that a table has, or else its own name.

    The first required field is a row's id, and the last is its text. An optional `times` is a pair that stands for
    `start` and `end`. `named` is the user's choice of a column for some fields, where "" means none, and `setting`
    says how they make that choice. With `any_two_columns`, a header that names neither is taken for a row.
    """

    required: Aliases
    optional: Aliases = field(default_factory=dict)
    named: Mapping[str, str] = field(default_factory=dict)
    setting: str = ""
    any_two_columns: bool = False

    def __post_init__(self) -> None:
        for name, column in self.named.items():
            if name not in (known := [*self.required, *self.optional]):
                raise MimicapError(f"{self.setting}: there is no field {name!r}. Choose from {', '.join(known)}.")
            if name in self.required and not column:
                raise MimicapError(f"{self.setting}: the {name} needs a column. Give its name.")

    @cached_property
    def id(self) -> str:
        return next(iter(self.required))

    @cached_property
    def text(self) -> str:
        return list(self.required)[-1]

    @cached_property
    def aliases(self) -> dict[str, list[str]]:
        usual = {name: [*aliases, name] for name, aliases in {**self.required, **self.optional}.items()}
        if self.named.get("times"):
            usual |= {"start": [], "end": []}
        return usual | {name: [column] if column else [] for name, column in self.named.items()}

    @property
    def advice(self) -> str:
        return f", or name them with {self.setting}" if self.setting else ""

    def among(self, names: Sequence[str]) -> dict[str, str]:
        """The name of each field that is there. Case, spaces and punctuation do not matter."""
        by_key = {key_of(name): name for name in names if name}
        found = {name: [by_key[key] for key in keys if key in by_key] for name, keys in self._keys.items()}
        return {name: matches[0] for name, matches in found.items() if matches}

    def columns(self, names: Sequence[str], where: str) -> dict[str, str]:
        """As `among`, but two columns of one name are refused."""
        keys, found = [key_of(name) for name in names], self.among(names)
        if twice := [name for name, column in found.items() if keys.count(key_of(column)) > 1]:
            raise MimicapError(f"{where}: two columns both name the {twice[0]}. Rename or remove one.")
        return found

    def described(self) -> str:
        def usual(name: str) -> str:
            names = list(dict.fromkeys(self.aliases[name]))
            return ", ".join(names[:_NAMES_SHOWN] + ["..."] * (len(names) > _NAMES_SHOWN))

        return " and ".join(f"the {name} ({usual(name)})" for name in self.required)

    @cached_property
    def _keys(self) -> dict[str, list[str]]:
        return {name: [key_of(alias) for alias in aliases] for name, aliases in self.aliases.items()}


def key_of(name: str) -> str:
    return re.sub(r"[\W_]+", "", _UNIT.sub("", name.casefold())) or name
