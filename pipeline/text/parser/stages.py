"""The parsing stages: sentences in, a `parses` table out."""

import logging
from collections.abc import Iterable
from pathlib import Path

from mimicap.pipeline.core import tables
from mimicap.pipeline.core.devices import acquire_device
from mimicap.pipeline.core.errors import MimicapError
from mimicap.pipeline.text.normalise import normalise
from mimicap.pipeline.text.parser.load import load_parser

log = logging.getLogger(__name__)
# The parser may fail on this share of the sentences, or on this many if that is more.
TOLERATED_SHARE, TOLERATED_COUNT = 0.01, 3


def of_captions(captions: Path, clips: Path, parses: Path, device: str, parser: Path | None = None) -> None:
    """Parse what training reads. Test captions are only ever references, which need no tree."""
    tested = {clip["clip_id"] for clip in tables.CLIPS.read(clips).to_pylist() if clip["split"] == "test"}
    rows = tables.CAPTIONS.read(captions, ["clip_id", "text"]).to_pydict()
    texts = (text for clip, text in zip(rows["clip_id"], rows["text"], strict=True) if clip not in tested)
    _write_parses(texts, parses, device, parser)


def of_exemplars(exemplars: Path, parses: Path, device: str, parser: Path | None = None) -> None:
    _write_parses(tables.EXEMPLARS.read(exemplars)["text"].to_pylist(), parses, device, parser)


def of_predictions(predictions: Path, parses: Path, device: str, parser: Path | None = None) -> None:
    """Predictions are parsed from their text, so a model cannot claim a tree that its words do not have."""
    captions = tables.PREDICTIONS.read(predictions)["caption"].to_pylist()
    _write_parses(map(normalise, captions), parses, device, parser)


def _write_parses(texts: Iterable[str], path: Path, device: str, folder: Path | None) -> None:
    with acquire_device(device) as chosen:
        parser = load_parser(folder, str(chosen))
        parses = parser.parse(sorted(set(texts)))
    if len(parses) > 1 and not any(parse.tree for parse in parses):
        raise MimicapError(f"{path}: no sentence could be parsed ({parses[-1].reason}). Check the `parser` setting.")
    faults = [parse for parse in parses if parse.is_parsers_fault]
    if len(faults) > max(TOLERATED_SHARE * len(parses), TOLERATED_COUNT):
        raise MimicapError(
            f"{path}: {len(faults):,} of {len(parses):,} sentences have no tree, such as `{faults[0].text}` "
            f"({faults[0].reason}). Check the `parser` setting, or try `device=cpu`."
        )
    rows = [{**parse._asdict(), "status": "ok" if parse.tree else "failed"} for parse in parses]
    tables.PARSES.write(path, rows, {"parser": parser.name})
    failed = sum(not parse.tree for parse in parses)
    log.info(f"parsed {len(parses) - failed:,} distinct sentences; {failed:,} failed")
