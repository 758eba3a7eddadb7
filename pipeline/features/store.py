"""One video's result, and how a shard of them becomes a features table and a status table, and back."""

import logging
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from mimicap.pipeline.core import tables
from mimicap.pipeline.video.scan import VideoFile

log = logging.getLogger(__name__)
ROW_GROUP_BYTES = 16 << 20


class Extracted(NamedTuple):
    """A row of `tables.VIDEOS`, times (rows,) in rising order, and float16 vectors (rows, *shape)."""

    status: dict[str, Any]
    times: np.ndarray
    vectors: np.ndarray

    @classmethod
    def of(
        cls,
        video: VideoFile,
        times: Sequence[float] | np.ndarray,
        vectors: np.ndarray,
        problem: str | None = None,
        decoder: str | None = None,
        duration: float | None = None,
    ) -> "Extracted":
        count = len(times)
        status = {
            "video_id": video.video_id,
            "file": video.name,
            "status": "failed" if not count else "partial" if problem else "ok",
            "reason": problem,
            "decoder": decoder if count else None,
            "duration": duration if count else None,
            "vectors": count,
        }
        return cls(status, np.asarray(times, np.float64), vectors)


def write_shard(results: Iterable[Extracted], about: Mapping[str, Any], features: Path, status: Path) -> None:
    """Write `results`, which come in order of id, holding only a row group of them at a time."""
    rows, group, size = [], [], 0
    with tables.FEATURES.writer(features, about) as append:
        for result in results:
            rows.append(result.status)
            if result.status["reason"]:
                log.warning("{file}: {status}: {reason}".format_map(result.status))
            step = max(ROW_GROUP_BYTES // max(result.vectors[:1].nbytes, 1), 1)
            for first in range(0, len(result.times), step):
                group.append(_arrow(result, slice(first, first + step)))
                size += group[-1].nbytes
                if size >= ROW_GROUP_BYTES:
                    append(pa.concat_tables(group))
                    group, size = [], 0
        if group:
            append(pa.concat_tables(group))
    tables.VIDEOS.write(status, rows, about)
    if rows:
        log.info(summary(rows))


def summary(rows: Sequence[Mapping[str, Any]]) -> str:
    """One line on rows of `tables.VIDEOS`."""
    counts = (f"{sum(row['status'] == s for row in rows):,} {s}" for s in ("ok", "partial", "failed"))
    return f"{len(rows):,} videos ({', '.join(counts)}), {sum(row['vectors'] for row in rows):,} vectors"


def read_vectors(features: list[Path]) -> Iterator[tuple[str, np.ndarray, np.ndarray]]:
    """Each video's times and vectors [rows, width]. One video and one row group are in memory at a time."""
    for name, group in groupby(_pieces(features), key=lambda piece: piece[0]):
        _, times, vectors = zip(*group, strict=True)
        yield name, np.concatenate(times), np.concatenate(vectors)


def _pieces(features: list[Path]) -> Iterator[tuple[str, np.ndarray, np.ndarray]]:
    import pyarrow.compute as pc  # the Snakefile imports this module, and should not wait for it

    for path in features:
        with tables.FEATURES.open(path) as file:
            for group in map(file.read_row_group, range(file.num_row_groups)):
                if not len(group):
                    continue
                times = group["time"].to_numpy()
                vectors = group["vector"].combine_chunks().flatten().to_numpy().reshape(len(group), -1)
                runs = pc.run_end_encode(group["video_id"].combine_chunks())
                cuts = runs.run_ends.to_numpy()[:-1]
                yield from zip(runs.values.to_pylist(), np.split(times, cuts), np.split(vectors, cuts), strict=True)


def _arrow(result: Extracted, part: slice) -> pa.Table:
    times, vectors = result.times[part], result.vectors[part]
    offsets = np.arange(len(times) + 1, dtype=np.int32) * vectors[0].size
    ids = pa.repeat(result.status["video_id"], len(times))
    return pa.table([ids, times, pa.ListArray.from_arrays(offsets, vectors.ravel())], tables.FEATURES.schema.names)
