"""MSVD, in the three forms that go round: the original CSV, `AllVideoDescriptions.txt`, and S2VT's files.

A clip's name is `VideoID_Start_End`. The clips come cut, so those times are only part of the name.
"""

import re
from collections.abc import Iterator
from pathlib import Path

from mimicap.pipeline.core.errors import MimicapError
from mimicap.pipeline.core.readers.cells import unpacked
from mimicap.pipeline.core.readers.numbers import parse_seconds
from mimicap.pipeline.core.readers.records import has_columns, read_records
from mimicap.pipeline.core.readers.text import read_lines
from mimicap.pipeline.datasets.rows import Repairs, Row
from mimicap.pipeline.datasets.table import intact_id

MAPPING = "youtube_mapping.txt"
DESCRIPTIONS = "AllVideoDescriptions.txt"
S2VT = {f"sents_{split}_lc_nopunc.txt": split for split in ("train", "val", "test")}
ORIGIN = (
    f"those, or the original CSV, or just {DESCRIPTIONS} "
    "from https://www.cs.utexas.edu/users/ml/clamp/videoDescription/"
)

# The usual 1,200 / 100 / 670 split takes the clips in the byte order of their names. These begin its parts.
FIRST_VAL, FIRST_TEST = "bQJQGoJF7_k_162_169", "eyhzdC936uk_15_27"

_NUMBERED = re.compile(r"vid\d+")
_LISTED = re.compile(rf"({_NUMBERED.pattern}|[\w-]+_\d+_\d+)(?:\.avi)?(?:\s+(.*))?")
_COLUMNS = {"video": ["VideoID"], "start": ["Start"], "end": ["End"], "caption": ["Description"]}
_LANGUAGE = {"language": ["Language"]}


def files_in(folder: Path) -> list[Path]:
    """The files of the first form that is there. S2VT's need the mapping, and so does a folder with none."""
    mapping, s2vt = folder / MAPPING, [folder / name for name in S2VT]
    if not all(path.is_file() for path in [*s2vt, mapping]):
        tables = sorted(path for path in folder.glob("*.csv") if not path.name.startswith((".", "~")))
        if captions := list(folder.glob(DESCRIPTIONS)) or tables:
            return captions + list(folder.glob(MAPPING))
    return [*s2vt, mapping]


def rows(files: list[Path], repairs: Repairs) -> Iterator[Row]:
    """The mapping, where there is one, lists the clips that exist: the CSV describes others too."""
    names = {key: name for path in files if path.name == MAPPING for key, name in _mapping(path)}
    captioned = set()
    for path in (path for path in files if path.name != MAPPING):
        for where, key, caption in captions(path, repairs):
            if (names or _NUMBERED.fullmatch(key)) and key not in names:
                repairs.note(f"captioned clips left out, since {MAPPING} lacks them", key)
                continue
            name = names.get(key, key)
            captioned.add(name)
            yield Row(where, name, name, S2VT.get(path.name) or _split(name), caption)
    for name in sorted(set(names.values()) - captioned):
        repairs.note(f"clips of {MAPPING} left out, since they have no captions", name)


def references(path: Path) -> Iterator[Row]:
    """Only S2VT's file names give a split: VATEX's ids look like MSVD's."""
    return (Row(where, name, name, S2VT.get(path.name), text) for where, name, text in captions(path, Repairs()))


def captions(path: Path, repairs: Repairs) -> Iterator[tuple[str, str, str]]:
    """The place, the id and the text of each English caption, in any of the three forms."""
    return _listed(path) if is_list(path) else _tabled(path, repairs)


def is_list(path: Path) -> bool:
    """Whether the file has no header, only lines of a clip's id and its caption."""
    line = _LISTED.fullmatch(next(_content(path), (0, ""))[1])
    return bool(line and isinstance(unpacked(line[2] or "", str(path)), str))


def is_table(path: Path) -> bool:
    """Whether the header is the original CSV's. Only `Language` tells it from a user's own table."""
    return has_columns(path, _COLUMNS | _LANGUAGE)


def _split(name: str) -> str:
    return "train" if name < FIRST_VAL else "val" if name < FIRST_TEST else "test"


def _content(path: Path) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(map(str.strip, read_lines(path)), 1):
        if line and not line.startswith("#"):
            yield number, line


def _listed(path: Path) -> Iterator[tuple[str, str, str]]:
    for number, line in _content(path):
        if not (match := _LISTED.fullmatch(line)):
            raise MimicapError(
                f"{path}, line {number}: it does not start with a clip's id, such as vid1 or "
                "mv89psg6zh4_33_46. Correct the line, or remove it."
            )
        yield f"{path}, line {number}", match[1], match[2] or ""


def _tabled(path: Path, repairs: Repairs) -> Iterator[tuple[str, str, str]]:
    for where, row in read_records(path, _COLUMNS, _LANGUAGE):
        if row.get("language", "english").lower() != "english":
            repairs.note("captions left out, since they are not in English", where)
            continue
        # As numbers, since pandas turns a column's 33 into 33.0 once the file has a blank row.
        start, end = (parse_seconds(row[field], where) for field in ("start", "end"))
        if not (start.is_integer() and end.is_integer()):
            raise MimicapError(f"{where}: Start and End must be whole seconds, as in the clip's file name.")
        yield where, f"{intact_id(row['video'], where)}_{start:.0f}_{end:.0f}", row["caption"]


def _mapping(path: Path) -> Iterator[tuple[str, str]]:
    """Each clip's name, under both its `vidN` and itself."""
    for where, name, numbered in _listed(path):
        if not _NUMBERED.fullmatch(numbered):
            raise MimicapError(f"{where}: expected a clip's name and its vidN. Correct the line.")
        yield from [(numbered, name), (name, name)]
