import codecs
import gzip
import os
from pathlib import Path

import pytest

from mimicap.pipeline.core.errors import MimicapError
from mimicap.pipeline.core.readers import text
from mimicap.pipeline.core.readers.json_file import read_json
from mimicap.pipeline.core.readers.text import read_lines, read_text

LINES = ["a café \u2013 \u201cclosed\u201d", "", "the end"]


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"])
def test_every_encoding_and_line_ending_reads_alike(tmp_path, encoding, ending):
    path = tmp_path / "a.txt"
    path.write_bytes(ending.join(LINES).encode(encoding))
    assert list(read_lines(path)) == LINES
    assert read_text(path) == "\n".join(LINES)


def test_joined_files_keep_each_parts_accents(tmp_path, caplog):
    path = tmp_path / "a.txt"
    path.write_bytes("é\n".encode() * 9000 + "è\n".encode("cp1252") + "ê\n".encode("utf-8-sig"))
    assert list(read_lines(path))[-3:] == ["é", "è", "ê"]
    assert "line 9001: not UTF-8" in caplog.text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
@pytest.mark.parametrize("shift", range(4))
def test_an_emoji_may_lie_across_the_end_of_the_sample(tmp_path, encoding, shift):
    content = "x" * shift + "a dog runs in the park \U0001f415\n" * 70 + "\U0001f415" * 3000
    (tmp_path / "a.txt").write_bytes(content.encode(encoding))
    assert read_text(tmp_path / "a.txt") == content


@pytest.mark.parametrize("content", ["v1,\xa35 \xbd \xa9\xae\u2122\n", "ID3\ta dog\n", "\xe9" * 10])
@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_short_text_that_resembles_something_else(tmp_path, content, encoding):
    (tmp_path / "a.txt").write_bytes(content.encode(encoding))
    assert read_text(tmp_path / "a.txt") == content


def test_only_real_line_endings_end_a_line(tmp_path):
    path = tmp_path / "a.txt"
    path.write_bytes("a\u2028b\x85c\x0cd\n".encode())
    assert len(list(read_lines(path))) == 1


def test_a_pipe_can_be_read():
    reading, writing = os.pipe()
    os.write(writing, "one\ntwo\n".encode("utf-16"))
    os.close(writing)
    assert list(read_lines(Path(f"/dev/fd/{reading}"))) == ["one", "two"]
    os.close(reading)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "empty"),
        (codecs.BOM_UTF8 + b" \r\n\r\n", "empty"),
        (b"some text\nand then \x00\x01", "line 2: binary"),
        (b"PK\x03\x04\x14\x00\x00\x00rest", "Save a workbook as CSV"),
        (gzip.compress(b"text", mtime=0), "unpack an archive"),
        (gzip.compress(b"a dog runs\n" * 1000, mtime=1), "unpack an archive"),
        (b"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
        (b"{\\rtf1\\ansi a dog runs}", "a document as plain text"),
        ("cut short".encode("utf-16")[:-1], "UTF-16"),
        (b"fine\n\x81\x8d", "not UTF-8, UTF-16 or Windows-1252"),
    ],
)
def test_what_is_not_text_is_refused_by_name(tmp_path, content, message):
    path = tmp_path / "a.txt"
    path.write_bytes(content)
    with pytest.raises(MimicapError, match=rf"a\.txt.*{message}"):
        read_text(path)


def test_a_missing_file_and_a_folder_are_refused(tmp_path):
    with pytest.raises(MimicapError, match="no such file"):
        read_text(tmp_path / "absent.txt")
    with pytest.raises(MimicapError, match="cannot be read"):
        read_text(tmp_path)


def test_size_limits(tmp_path):
    path = tmp_path / "a.txt"
    path.write_text("x" * text.MAX_LINE_CHARACTERS + "\n" + "x" * (text.MAX_LINE_CHARACTERS + 1))
    with pytest.raises(MimicapError, match="line 2: longer than the limit"):
        list(read_lines(path))
    assert len(read_text(path)) == path.stat().st_size

    os.truncate(path, text.MAX_FILE_BYTES + 1)  # sparse, so it takes no disk
    with pytest.raises(MimicapError, match="the limit is 500 MB"):
        read_text(path)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"a": 1,\n "b": [1, 2', "line 2: not valid JSON"),
        ('{"a": 1, "b": 2, "a": 3}', "'a' is repeated"),
        ("[" * 200_000, "nested too deeply"),
    ],
    ids=["cut short", "repeated key", "deep"],
)
def test_bad_json_is_refused(tmp_path, content, message):
    path = tmp_path / "a.json"
    path.write_text(content)
    with pytest.raises(MimicapError, match=message):
        read_json(path)
