"""The speed of the stages that write or read sentences. Each gives seconds: for a job's start, and for each unit."""

from collections.abc import Mapping, Sequence
from contextlib import closing
from itertools import cycle, islice
from pathlib import Path

import numpy as np
import torch

from mimicap.pipeline.cli.estimate.timing import fixed_and_each, seconds_each, spread, start_up, timed
from mimicap.pipeline.core import tables
from mimicap.pipeline.drafting.settings import DraftSettings
from mimicap.pipeline.evaluation.scoring import SCORES, score_items
from mimicap.pipeline.methods import recast
from mimicap.pipeline.metrics.metric import Item, Lookup
from mimicap.pipeline.text.parser.folder import BUILT_IN
from mimicap.pipeline.text.parser.load import load_parser
from mimicap.pipeline.training.examples import Caption
from mimicap.pipeline.video.scan import VideoFile

SCORED_CLIPS, RECAST_ITEMS = 100, 20


def time_parser(
    source: str, sample: Sequence[Caption], device: torch.device, scratch: Path
) -> tuple[float, float, float]:
    """And the bytes of each sentence's row."""
    texts = list(dict.fromkeys(caption.text for caption in sample))
    parser = load_parser(source, str(device))
    _, loading = timed(lambda: load_parser(source, str(device)))  # with its libraries imported
    parser.parse(texts[:2])
    parses, seconds = timed(lambda: parser.parse(texts))
    tables.PARSES.write(scratch / "parses", [parse._asdict() for parse in parses])
    imports = start_up(type(parser).__module__.removeprefix("mimicap.pipeline."))
    return imports + loading, seconds / len(texts), (scratch / "parses").stat().st_size / len(texts)


def time_drafts(
    settings: DraftSettings,
    folders: Mapping[str, Path],
    videos: Sequence[VideoFile],
    exemplars: Sequence[str] | None,
    device: torch.device,
) -> tuple[float, float]:
    """The first of two clips loads the models."""
    from mimicap.pipeline.drafting import local  # noqa: F401 (or its import would be counted twice)
    from mimicap.pipeline.drafting.drafter import Drafter
    from mimicap.pipeline.drafting.frames import Clip, read_frames

    drafter, clips = Drafter(settings, device, folders), map(Clip, spread(videos, lambda video: video.size))
    with closing(read_frames(islice(clips, 10), settings.frames, settings.size)) as decoded:
        shown = (seen.frames for seen in decoded if seen.frames)

        def draft() -> object:
            frames = next(shown, None) or [np.zeros((settings.size, settings.size, 3), np.uint8)]
            return drafter.prompted(frames, exemplars) if exemplars else drafter.draft(frames)

        first, each = timed(draft)[1], timed(draft)[1]
    return start_up("drafting.local") + max(first - each, 0), each


def time_recasting(method: recast.Method, drafts: Sequence[Caption], exemplars: Sequence[Caption]) -> float:
    from mimicap.pipeline.recasting.recaster import Recaster, Request

    recaster = Recaster(load_parser(method.parser if method.parser in BUILT_IN else "general"), method)
    usual = spread(drafts, lambda caption: len(caption.tags))
    pairs = zip(cycle(usual[:3]), exemplars[:RECAST_ITEMS], strict=False)
    requests = [Request(draft.text, exemplar.text) for draft, exemplar in pairs]
    return seconds_each((len(recaster.recast(some)) for some in (requests[:1], requests)), patience=0)


def time_fluency(model: Path, sample: Sequence[Caption], device: torch.device) -> tuple[float, float]:
    from mimicap.pipeline.evaluation.fluency import surprisals

    texts = [caption.text for caption in sample[:100]]
    surprisals(texts[:1], model, device)
    loading, each = fixed_and_each(lambda count: surprisals(texts[:count], model, device), 1, len(texts))
    return start_up("evaluation.fluency") + loading, each


def time_similarity(model: Path, width: int, sample: Sequence[Caption], device: torch.device) -> tuple[float, float]:
    from mimicap.pipeline.evaluation.similarity import cosines

    items = [Item("", number, None, caption.text) for number, caption in enumerate(sample[:32])]
    frames = {"": torch.ones(1, width)}
    loading, each = fixed_and_each(lambda count: cosines(items[:count], frames, model, str(device)), 1, len(items))
    return start_up("evaluation.similarity") + loading, each


def time_scoring(
    sample: Sequence[Caption], references: Mapping[str, Sequence[str]], a_clip: int, scratch: Path
) -> tuple[float, float, float]:
    """And the bytes of each item's row. The sample's sentences stand for both the exemplars and the captions."""
    random, texts = np.random.default_rng(0), [caption.text for caption in sample]
    items = [
        Item(clip, number, *(texts[at] for at in random.integers(len(texts), size=2)))
        for clip in list(references)[:SCORED_CLIPS]
        for number in range(a_clip)
    ]
    trees = Lookup("sample", {caption.text: caption.tree for caption in sample})
    vectors = Lookup("random", {word: random.random(300) for text in texts for word in text.split()})

    def score(count: int) -> None:
        SCORES.write(scratch / "scores", score_items(items[:count], references, parser=trees, vectors=vectors).items)

    loading, each = fixed_and_each(score, min(2 * a_clip, len(items)), len(items))
    return start_up("evaluation.stage") + loading, each, (scratch / "scores").stat().st_size / len(items)
