import dataclasses

import pytest

from mimicap.pipeline.core import tables
from mimicap.pipeline.core.errors import MimicapError


def test_a_newer_format_is_refused(tmp_path):
    dataclasses.replace(tables.CORPUS, version=2).write(tmp_path / "a.parquet", {"text": ["a"]})
    with pytest.raises(MimicapError, match=r"a\.parquet: it has format version 2.*Upgrade"):
        tables.CORPUS.read(tmp_path / "a.parquet")


def test_another_table_or_a_cut_off_file_is_refused(tmp_path):
    tables.CORPUS.write(path := tmp_path / "a.parquet", {"text": ["a"]})
    with pytest.raises(MimicapError, match="not a mimicap `clips` table"):
        tables.CLIPS.read(path)
    path.write_bytes(path.read_bytes()[:-20])
    with pytest.raises(MimicapError, match="not a readable Parquet file"):
        tables.CORPUS.read(path)


def test_an_interrupted_write_leaves_the_old_file(tmp_path):
    tables.CORPUS.write(path := tmp_path / "a.parquet", {"text": ["old"]})
    with pytest.raises(KeyboardInterrupt), tables.CORPUS.writer(path) as append:
        append({"text": ["new"]})
        raise KeyboardInterrupt
    assert tables.CORPUS.read(path)["text"].to_pylist() == ["old"]
    assert list(tmp_path.iterdir()) == [path]
