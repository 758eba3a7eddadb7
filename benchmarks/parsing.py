"""Parsing a dataset's captions and a run's predictions."""

import json
from pathlib import Path

import stanza

from benchmarks.rows import Row, timed
from benchmarks.sample import Sample
from mimicap.pipeline.text.normalise import normalise
from mimicap.pipeline.text.parser.folder import BUNDLED, PROCESSORS
from mimicap.pipeline.text.parser.stanza_parser import StanzaParser


def parsing(sample: Sample, data: Path, clips: int) -> Row:
    """All the captions of some clips, and as many predictions as clips if `data` has another system's."""
    texts = [text for clip in sorted(sample.texts)[:clips] for text in sample.texts[clip]]
    if (predictions := data / "predictions" / "msrvtt_lstm.json").exists():
        texts += [normalise(row["caption"]) for row in json.loads(predictions.read_bytes())["predictions"][:clips]]
    parser = StanzaParser(BUNDLED)
    pipeline = stanza.Pipeline(
        "en",
        dir=str(BUNDLED),
        processors=PROCESSORS,
        tokenize_pretokenized=True,
        download_method=None,
        device="cpu",
        logging_level="ERROR",
    )

    def baseline(some: list[str]) -> list[str]:
        return [str(sentence.constituency) for sentence in pipeline([text.split() for text in some]).sentences]

    baseline(texts[:20])
    parser.parse(texts[:20])
    expected, baseline_seconds = timed(lambda: baseline(texts))
    found, our_seconds = timed(lambda: parser.parse(texts))
    same = sum(parse.tree == tree for parse, tree in zip(found, expected, strict=True))
    work = f"Parsing {len(texts):,} sentences, {len(set(texts)):,} of them distinct"
    return Row(
        work,
        "`stanza.Pipeline`, given them all at once",
        baseline_seconds,
        our_seconds,
        same == len(texts),
        f"{same:,} trees equal",
    )
