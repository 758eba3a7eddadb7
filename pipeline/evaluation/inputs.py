"""What `mimicap.score` accepts: predictions and references, from files or from memory."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from mimicap.pipeline.core import tables
from mimicap.pipeline.core.errors import MimicapError
from mimicap.pipeline.core.readers.text import MAX_SENTENCE_CHARACTERS
from mimicap.pipeline.datasets import activitynet, msrvtt, msvd, table
from mimicap.pipeline.datasets.predictions import Prediction, from_mapping, from_objects, read_predictions
from mimicap.pipeline.datasets.references import by_clip, read_references, references_of_split
from mimicap.pipeline.datasets.rows import Repairs
from mimicap.pipeline.datasets.splits import split_named
from mimicap.pipeline.datasets.untrained import read_ids

File = str | os.PathLike[str]
Captions = Mapping[Any, str | Sequence[str]]
Predictions = File | Captions | Sequence[Mapping[str, Any]]
References = File | Sequence[File] | Captions


def load_predictions(given: Predictions, source: str) -> list[Prediction]:
    if isinstance(given, str | os.PathLike):
        predictions = read_predictions(Path(given))
    elif isinstance(given, Mapping):
        predictions = list(from_mapping(given, source))
    else:
        predictions = list(from_objects(given, source))
    if not predictions:
        raise MimicapError(f"{source}: there are no predictions to score. Check that the split is not empty.")
    for prediction in predictions:
        _check_length(prediction.where, prediction.caption, prediction.exemplar or "")
    return predictions


def load_references(given: References) -> tuple[dict[str, list[str]], list[str]]:
    """Each clip's references, pooled over the files, and a note if any clip is in several."""
    if isinstance(given, Mapping):
        sources = {"references": by_clip((row.id, row.caption) for row in from_mapping(given, "references"))}
    else:
        distinct = {path.resolve(): path for path in _paths(given)}
        sources = {str(path): _read_references(path) for path in distinct.values()}
    pooled: dict[str, list[str]] = {}
    for source, references in sources.items():
        for clip, captions in references.items():
            _check_length(f"{source}, id {clip!r}", *captions)
            pooled.setdefault(clip, []).extend(captions)
    if not pooled:
        raise MimicapError("There are no references. Give an annotation file, or captions for each id.")
    if sum(map(len, sources.values())) > len(pooled):
        return pooled, ["Some clips are in several reference files. Their references are pooled."]
    return pooled, []


def clips_of_split(given: References, split: str) -> set[str]:
    """`split` is train, val or test, as the reference files divide their clips, or a file that lists ids."""
    if Path(split).is_file():
        return set(read_ids(Path(split)))
    name = split_named(split, "`split`")
    clips: set[str] = set()
    for path in [] if isinstance(given, Mapping) else _paths(given):
        if path.suffix == ".parquet":
            clips |= references_of_split(path, path.with_name("clips.parquet"), name).keys()
        elif path.name in msvd.S2VT:
            clips |= read_references(path).keys() if msvd.S2VT[path.name] == name else set()
        else:
            reader = msrvtt if path.name in msrvtt.FILES else activitynet if path.name in activitynet.FILES else table
            clips |= {row.clip_id for row in reader.rows([path], Repairs()) if row.split == name}
    if not clips:
        raise MimicapError(
            f"The references name no `{name}` clips. Give the workflow's results/DATASET/captions.parquet as the "
            "references, or a file of ids as `split`."
        )
    return clips


def _paths(given: File | Sequence[File]) -> list[Path]:
    return [Path(path) for path in ([given] if isinstance(given, str | os.PathLike) else given)]


def _read_references(path: Path) -> dict[str, list[str]]:
    if path.suffix != ".parquet":
        return read_references(path)
    rows = tables.CAPTIONS.read(path, ["clip_id", "caption"]).to_pylist()
    return by_clip((row["clip_id"], row["caption"]) for row in rows)


def _check_length(where: str, *sentences: str) -> None:
    """Words are not limited: a model that loops for hundreds of them should be scored for it."""
    if (longest := max(map(len, sentences))) > MAX_SENTENCE_CHARACTERS:
        raise MimicapError(
            f"{where}: a sentence has {longest:,} characters, and the limit is {MAX_SENTENCE_CHARACTERS:,}. Shorten it."
        )
