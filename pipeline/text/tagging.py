"""The stage that writes the `tokens` table."""

from pathlib import Path

from mimicap.pipeline.core import tables
from mimicap.pipeline.text import nltk_tagger
from mimicap.pipeline.text.tagset import coarse_tag
from mimicap.pipeline.text.trees import tags_of


def tag(parses: Path, tokens: Path, tagger: Path | None = None) -> None:
    """A row a word of each parsed sentence, with the tree's own tag or that of NLTK's tagger in `tagger`."""
    nltk_tags = nltk_tagger.load(tagger) if tagger else None
    about = {"tagger": "nltk" if tagger else tables.PARSES.about(parses)["parser"]}
    with tables.PARSES.open(parses) as file, tables.TOKENS.writer(tokens, about) as append:
        for batch in file.iter_batches(20_000, columns=["text", "tree"]):
            rows = []
            for text, tree in zip(*batch.to_pydict().values(), strict=True):
                if tree:
                    words = text.split()
                    tagged = zip(words, nltk_tags(words) if nltk_tags else tags_of(tree), strict=True)
                    rows += [
                        {"text": text, "position": at, "word": word, "tag": tag}
                        for at, (word, tag) in enumerate(tagged)
                    ]
            append(rows)


def read_tags(tokens: Path) -> dict[str, list[str]]:
    """Each sentence's tags, as VCT names them."""
    tags: dict[str, list[str]] = {}
    with tables.TOKENS.open(tokens) as file:
        for batch in file.iter_batches(columns=["text", "word", "tag"]):
            for text, word, tag in zip(*batch.to_pydict().values(), strict=True):
                tags.setdefault(text, []).append(coarse_tag(word, tag))
    return tags
