"""The stage that writes the `tokens` table."""

from pathlib import Path

from mimicap.pipeline.core import tables
from mimicap.pipeline.text import nltk_tagger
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
