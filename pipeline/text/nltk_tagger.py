"""NLTK's averaged perceptron tagger, which the VCT paper takes its tags from."""

import json
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path

from mimicap.pipeline.core.atomic import atomic
from mimicap.pipeline.core.downloads import from_url
from mimicap.pipeline.core.errors import MimicapError

NAME = "averaged_perceptron_tagger_eng"
URL = f"https://raw.githubusercontent.com/nltk/nltk_data/gh-pages/packages/taggers/{NAME}.zip"
FILES = [f"{NAME}.{part}.json" for part in ("weights", "tagdict", "classes")]


def fetch(folder: Path, url: str = URL) -> None:
    with tempfile.TemporaryDirectory() as scratch, atomic(folder) as draft:
        archive = Path(scratch, "tagger.zip")
        try:
            from_url(url, archive)
            shutil.unpack_archive(archive, scratch)
        except (MimicapError, shutil.ReadError) as error:
            raise MimicapError(
                f"{folder}: the download failed ({error.__cause__ or error}). Get {url} on a machine that can "
                f"reach it, and unzip it so that {FILES[0]} lies in {folder}. Or set `tagger: parser`."
            ) from error
        shutil.move(Path(scratch, NAME), draft)


def load(folder: Path) -> Callable[[list[str]], list[str]]:
    """A function from words to Penn Treebank tags."""
    from nltk.tag.perceptron import PerceptronTagger

    if missing := [name for name in FILES if not (folder / name).is_file()]:
        raise MimicapError(f"{folder}: it has no {missing[0]}. Unzip {URL} there, or set `tagger: parser`.")
    tagger = PerceptronTagger(load=False)
    tagger.decode_json_params([json.loads((folder / name).read_bytes()) for name in FILES])
    return lambda words: [tag for _, tag in tagger.tag(words)]
