"""The Arrow schemas through which stages meet, and how they are written and read.

Every file carries its table's name and a format version in its Parquet metadata, beside whatever `about`
the stage adds (a feature recipe, a parser's name, a signature).
"""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

import pyarrow as pa
import pyarrow.parquet as pq

from mimicap.pipeline.core.atomic import atomic
from mimicap.pipeline.core.errors import MimicapError

METADATA_KEY = b"mimicap"
Rows: TypeAlias = pa.Table | Mapping[str, Any] | Sequence[Mapping[str, Any]]


def check_version(path: Path, found: int, known: int) -> None:
    """Refuse a stored file that a later release wrote."""
    if found > known:
        raise MimicapError(
            f"{path}: it has format version {found}, and this mimicap reads up to {known}. Upgrade mimicap."
        )


@dataclass(frozen=True)
class Table:
    name: str
    schema: pa.Schema
    version: int = 1

    def write(self, path: Path, rows: Rows, about: Mapping[str, Any] | None = None) -> None:
        """Write columns (a mapping) or records (a sequence) atomically."""
        with self.writer(path, about) as append:
            append(rows)

    @contextmanager
    def writer(self, path: Path, about: Mapping[str, Any] | None = None) -> Iterator[Callable[[Rows], None]]:
        """Yield a function that appends a row group. The file appears only when the block succeeds."""
        stamp = {"table": self.name, "version": self.version, **(about or {})}
        schema = self.schema.with_metadata({METADATA_KEY: json.dumps(stamp, sort_keys=True)})
        # A dictionary of a vector's numbers saves no space, and takes more than half of the time to write and read.
        flat = [column.name for column in schema if not pa.types.is_list(column.type)]
        with (
            atomic(path) as draft,
            draft.open("wb") as stream,
            pq.ParquetWriter(stream, schema, compression="zstd", use_dictionary=flat) as writer,
        ):
            yield lambda rows: writer.write_table(self._arrow(rows))

    def read(self, path: Path, columns: Sequence[str] | None = None) -> pa.Table:
        with self.open(path) as file:
            return file.read(columns)

    def about(self, path: Path) -> dict[str, Any]:
        """What the writer said about the file."""
        with self.open(path) as file:
            return json.loads(file.schema_arrow.metadata[METADATA_KEY])

    def open(self, path: Path) -> pq.ParquetFile:
        """Open a file for reading row groups, once its name and version are checked."""
        try:
            file = pq.ParquetFile(path)
        except (OSError, pa.ArrowInvalid) as error:
            raise MimicapError(
                f"{path}: not a readable Parquet file ({error}). Delete it and run the workflow again."
            ) from error
        stamp = json.loads((file.schema_arrow.metadata or {}).get(METADATA_KEY, "{}"))
        if stamp.get("table") != self.name:
            raise MimicapError(f"{path}: not a mimicap `{self.name}` table. Check the path.")
        check_version(path, stamp["version"], self.version)
        return file

    def _arrow(self, rows: Rows) -> pa.Table:
        if isinstance(rows, pa.Table):
            return rows.select(self.schema.names).cast(self.schema)
        if isinstance(rows, Mapping):
            return pa.Table.from_pydict(dict(rows), self.schema)
        return pa.Table.from_pylist(list(rows), self.schema)


def table_of(table: str, /, **columns: pa.DataType) -> Table:
    return Table(table, pa.schema(columns))


TEXT, COUNT, REAL = pa.string(), pa.int32(), pa.float64()

# `split` is train, val or test. `start` and `end` are seconds, and null for a whole video.
# `duration` is the whole video's, where the annotations give it.
CLIPS = table_of("clips", clip_id=TEXT, video_id=TEXT, split=TEXT, start=REAL, end=REAL, duration=REAL)
# `caption` is as published, and `text` as the normaliser leaves it. `number` counts from 0 within a clip.
CAPTIONS = table_of("captions", clip_id=TEXT, number=COUNT, caption=TEXT, text=TEXT)

CORPUS = table_of("corpus", text=TEXT)
# How many of the corpus's sentences met each `outcome`: `kept`, or the filter that dropped them.
FILTERS = table_of("filters", outcome=TEXT, sentences=pa.int64())
EXEMPLARS = table_of("exemplars", clip_id=TEXT, number=COUNT, text=TEXT)

# One row a distinct normalised sentence. `tree` is bracketed with its words, and null unless `status` is ok.
PARSES = table_of("parses", text=TEXT, tree=TEXT, status=TEXT, reason=TEXT)
TOKENS = table_of("tokens", text=TEXT, position=COUNT, word=TEXT, tag=TEXT)

# `vector` is flat. The metadata's `recipe` gives its `shape` and says what made it.
FEATURES = table_of("features", video_id=TEXT, time=REAL, vector=pa.list_(pa.float16()))
# `status` is ok, partial (it has features, from what decoded) or failed.
VIDEOS = table_of(
    "videos", video_id=TEXT, file=TEXT, status=TEXT, reason=TEXT, decoder=TEXT, duration=REAL, vectors=COUNT
)
COVERAGE = table_of("coverage", split=TEXT, clips=COUNT, missing=COUNT)
# Where each clip lies in a pack. `status` is ok, partial, failed or missing; the last two have no rows.
PACKED = table_of("packed", clip_id=TEXT, split=TEXT, status=TEXT, reason=TEXT, first=pa.int64(), rows=COUNT)

# A WebP strip of a few frames of a clip, side by side, for reports.
PREVIEWS = table_of("previews", clip_id=TEXT, image=pa.binary())

# A vision-language model's caption of each clip, with the extra `facts` that passed their check. `exemplar` is null
# unless the model was asked to copy one's form. `status` is ok, partial (from what decoded) or failed (no caption).
DRAFTS = table_of(
    "drafts", clip_id=TEXT, number=COUNT, exemplar=TEXT, caption=TEXT, facts=pa.list_(TEXT), status=TEXT, reason=TEXT
)

HISTORY = table_of("history", epoch=COUNT, step=pa.int64(), name=TEXT, value=REAL)
# `exemplar` is null for a method that is scored without exemplars. `tags` and `mixture` (object, motion,
# property, context) have an entry a word, and are null for a method that has none. `suitability` ranks a clip's
# exemplars: it is the search's score a word, and null for a method that does not read them. `facts` are
# further sentences about the clip, which `recast` may draw on.
PREDICTIONS = table_of(
    "predictions",
    clip_id=TEXT,
    number=COUNT,
    exemplar=TEXT,
    caption=TEXT,
    suitability=REAL,
    tags=pa.list_(TEXT),
    mixture=pa.list_(pa.list_(pa.float32())),
    facts=pa.list_(TEXT),
)

# A language model's negative log-likelihood of each caption that it read, and that caption's length in its tokens.
FLUENCY = table_of("fluency", clip_id=TEXT, number=COUNT, nats=REAL, tokens=COUNT)
# The cosine between a caption and its clip, under the image-text `model` that the metadata names.
SIMILARITY = table_of("similarity", clip_id=TEXT, number=COUNT, cosine=REAL)
# Which method wrote each caption of a human study's page. Methods that wrote the same words share a `letter`.
STUDY_KEY = table_of("study_key", sample=COUNT, letter=TEXT, method=TEXT, clip_id=TEXT, exemplar=TEXT, caption=TEXT)
# The word vectors that COS needs. The metadata's `source` names the file that they came from.
VECTORS = table_of("vectors", word=TEXT, vector=pa.list_(pa.float32()))


def read_trees(parses: Path) -> dict[str, str]:
    """The tree of each sentence that has one."""
    return {row["text"]: row["tree"] for row in PARSES.read(parses, ["text", "tree"]).to_pylist() if row["tree"]}
