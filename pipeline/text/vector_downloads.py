"""Fetch the word vectors that COS can use."""

from pathlib import Path

from mimicap.pipeline.core import downloads
from mimicap.pipeline.core.atomic import atomic
from mimicap.pipeline.core.errors import MimicapError

GLOVE = "stanfordnlp/glove"
WORD_TABLE = "sentence-transformers/all-MiniLM-L6-v2"
WORD_TABLE_FILES = ("vocab.txt", "model.safetensors")


def fetch_glove(file: Path) -> None:
    downloads.from_hub(GLOVE, "glove.840B.300d.zip", file, "Or set `vectors: hub`.")


def fetch_word_table(folder: Path) -> None:
    with atomic(folder) as draft:
        try:
            for name in WORD_TABLE_FILES:
                downloads.from_hub(WORD_TABLE, name, draft / name, "Or set `vectors` to a GloVe file.")
        except MimicapError as error:
            raise MimicapError(str(error).replace(str(draft), str(folder))) from error
