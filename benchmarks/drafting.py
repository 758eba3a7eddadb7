"""Drafting, beside `transformers`' own pipeline on the same frames, a clip at a time.

    python -m benchmarks.drafting VIDEOS [--clips N] [--frames N] [--device auto] [--model NAME]

The pipeline has our precision, and one tile a frame as we have. For a draft, it writes only the likeliest answer to
each question, while our time also holds the other samples and the checker. With no card, seconds are CPU time
where that is less than wall time, which leaves out other load.
"""

import argparse
import re
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np
import transformers
from PIL import Image

from benchmarks.rows import Row, report
from mimicap.pipeline.cli.estimate.timing import timed
from mimicap.pipeline.core import hub
from mimicap.pipeline.core.devices import acquire_device, tune_host
from mimicap.pipeline.drafting.drafter import Drafter, caption_questions
from mimicap.pipeline.drafting.facts import probes
from mimicap.pipeline.drafting.frames import Clip, read_frames
from mimicap.pipeline.drafting.local import LocalModel
from mimicap.pipeline.drafting.questions import Question
from mimicap.pipeline.drafting.settings import DEFAULT_MODEL, DraftSettings
from mimicap.pipeline.video.scan import scan

Frames = Sequence[np.ndarray]
# In bfloat16, rounding turns some near ties between two words.
SAME_SHARE = 0.75
FRAMES = DraftSettings().frames


def ask_pipeline(pipeline: transformers.Pipeline, frames: Frames, question: Question) -> str:
    images = [{"type": "image", "image": Image.fromarray(frame)} for frame in frames]
    chat = [
        {"role": "user", "content": [*images, {"type": "text", "text": question.prompt}]},
        {"role": "assistant", "content": [{"type": "text", "text": question.opening}]},
    ]
    tokenizer = pipeline.processor.tokenizer
    ends = [tokenizer.eos_token_id, *(tokenizer.encode(mark, add_special_tokens=False)[-1] for mark in question.stop)]
    greedy = {"max_new_tokens": question.max_tokens, "do_sample": False, "eos_token_id": ends}
    (reply,) = pipeline(text=chat, return_full_text=False, generate_kwargs=greedy)
    return re.split(f"[{re.escape(question.stop)}]", question.opening + reply["generated_text"])[0].strip()


def ask_ours(model: LocalModel, frames: Frames, question: Question) -> str:
    return next(model.answer(frames, [question._replace(samples=1)]))[0].text


def rows(
    folder: Path, clips: int, device: str = "auto", name: str = DEFAULT_MODEL, count: int = FRAMES
) -> Iterator[Row]:
    settings = DraftSettings(model=name, frames=count)
    folders = {each: hub.cached(each, "Check the name and the network.") for each in settings.hub_models}
    decoded = read_frames(map(Clip, scan(folder)[:clips]), settings.frames, settings.size)
    seen = [clip.frames for clip in decoded if clip.frames]
    drafter, model = Drafter(settings, device, folders), LocalModel(folders[name], device)
    pipeline = transformers.pipeline(
        "image-text-to-text", str(folders[name]), processor=model.processor, dtype=model.model.dtype, device=device
    )
    theirs, ours = partial(ask_pipeline, pipeline), partial(ask_ours, model)
    for_caption = caption_questions(settings)
    other_picture = [seen[0][0][:, ::-1]]  # so that nothing read in warming up is used again
    drafter.draft(other_picture)
    theirs(other_picture, for_caption[0])
    ours(other_picture, for_caption[0])

    captions, drafts = [], []
    for frames in seen:
        draft, draft_seconds = timed(partial(drafter.draft, frames))
        questions = [*for_caption, *(probe.question for probe in probes(draft.caption))]
        expected, their_seconds = zip(*(timed(partial(theirs, frames, each)) for each in questions), strict=True)
        found, our_seconds = zip(*(timed(partial(ours, frames, each)) for each in questions), strict=True)
        equal = [one == other for one, other in zip(found, expected, strict=True)]
        drafts.append((sum(their_seconds), draft_seconds, equal))
        captions.append((their_seconds[0], our_seconds[0], equal[:1]))
    clips_seen = f"{len(seen)} clip{'s' * (len(seen) > 1)} in {str(model.model.dtype).removeprefix('torch.')}"
    yield _row(f"Drafting a caption and its facts, {clips_seen}", "a call a question", drafts)
    yield _row(f"The likeliest caption alone, {clips_seen}", "one call", captions)


def _row(work: str, calls: str, clips: Sequence[tuple[float, float, list[bool]]]) -> Row:
    their_seconds, our_seconds, by_clip = zip(*clips, strict=True)
    equal = [each for clip in by_clip for each in clip]
    return Row(
        work,
        f"`transformers.pipeline`, {calls}",
        sum(their_seconds),
        sum(our_seconds),
        sum(equal) >= SAME_SHARE * len(equal),
        f"{sum(equal)} of {len(equal)} likeliest answers equal",
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path, metavar="VIDEOS")
    parser.add_argument("--clips", type=int, default=1)
    parser.add_argument("--frames", type=int, default=FRAMES, help="of each clip")
    parser.add_argument("--device", default="auto")
    parser.add_argument("--model", default=DEFAULT_MODEL)
    options = parser.parse_args()
    tune_host()  # for the baseline too
    with acquire_device(options.device) as device:
        report(rows(options.folder, options.clips, str(device), options.model, options.frames))


if __name__ == "__main__":
    main()
