"""The cosine between each caption and its clip, under an image-text model."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

import torch
import transformers
from torch import Tensor
from torch.nn.functional import normalize

from mimicap.pipeline.core import tables
from mimicap.pipeline.core.devices import acquire_device
from mimicap.pipeline.core.errors import MimicapError
from mimicap.pipeline.core.progress import progress
from mimicap.pipeline.datasets.matching import match_videos
from mimicap.pipeline.datasets.splits import sample_of
from mimicap.pipeline.features.backbones import Hub
from mimicap.pipeline.features.extractor import open_extractor
from mimicap.pipeline.features.hub_encoder import load_pretrained
from mimicap.pipeline.features.packs import Pack, summarise
from mimicap.pipeline.metrics.metric import Item, Lookup
from mimicap.pipeline.metrics.siglip_score import PROMPT
from mimicap.pipeline.text.normalise import normalise
from mimicap.pipeline.video.scan import scan

BATCH, MOST_FRAMES = 64, 30
_CLIP = re.compile(r"(?P<video>.*?)(@(?P<start>[\d.]+)-(?P<end>[\d.]+))?", re.DOTALL)


def measure(
    predictions: Path, frames: Path, weights: Path, clips: int | None, similarity: Path, device: str = "auto"
) -> None:
    """The stage. `frames` is a pack of the model's own vectors. With `clips`, it reads only that many."""
    pack = Pack(frames)
    rows = tables.PREDICTIONS.read(predictions, ["clip_id", "number", "exemplar", "caption"]).to_pylist()
    present = {row["clip_id"] for row in rows} & pack.clips.keys()
    seen = {clip: pack.gather([clip]).values[0] for clip in sample_of(present, clips)}
    found = cosines([Item(**row) for row in rows], seen, weights, device)
    measured = [{"clip_id": clip, "number": number, "cosine": cosine} for (clip, number), cosine in found.items()]
    sample = f"@{len(seen)}" if len(seen) < len(present) else ""
    tables.SIMILARITY.write(similarity, measured, {"model": _name(pack.recipe) + sample})


def of_videos(items: Sequence[Item], folder: Path, backbone: Hub, notes: list[str]) -> Lookup:
    """For `mimicap.score`. A clip is the video of its id, or for `pasta@5-12.5` that part of it."""
    clips = {item.clip_id: found for item in items if (found := _CLIP.fullmatch(item.clip_id))}
    files = {name: video for video in scan(folder) for name in (video.video_id, video.path.name)}
    clips_of = defaultdict(list)
    for name, clip in clips.items():
        clips_of[clip["video"]].append(name)
    matches = match_videos(clips_of, files)
    if not matches:
        raise MimicapError(f"{folder}: no video in it is named for a clip, such as `{min(clips)}`. Check the folder.")
    weights, seen = backbone.ensure_weights(), {}
    with open_extractor(backbone, weights, "auto", torch.get_num_threads()) as extractor:
        results = extractor.extract(files[name] for name in matches.values())
        for video, (_, times, vectors) in zip(matches, progress(results, "videos", len(matches)), strict=True):
            for name in clips_of[video] if len(times) else []:
                start, end = (None if time is None else float(time) for time in clips[name].group("start", "end"))
                seen[name] = torch.from_numpy(summarise(times, vectors, MOST_FRAMES, start, end))
    if unseen := len(clips) - len(seen):
        notes.append(f"Clips with no readable video: {unseen:,} of {len(clips):,}. `siglip_score` leaves them out.")
    return Lookup(_name(extractor.recipe), cosines(items, seen, weights, "auto"))


@torch.inference_mode()
def cosines(
    items: Sequence[Item], frames: Mapping[str, Tensor], weights: Path, device: str
) -> dict[tuple[str, int], float]:
    """For each item whose clip has `frames` [rows, width]. A clip's vector is the mean of its frames' directions."""
    model, tokenizer = load_pretrained(weights, transformers.AutoModel, transformers.AutoTokenizer)
    if not hasattr(model, "get_text_features"):
        raise MimicapError(f"{weights}: this model reads no text. Set `similarity` to a backbone such as `siglip`.")
    items = [item for item in items if item.clip_id in frames]
    captions = sorted({item.caption for item in items})
    texts: dict[str, Tensor] = {}
    with acquire_device(device) as chosen:
        model.to(chosen)
        for first in progress(range(0, len(captions), BATCH), "batches of captions", len(captions) // BATCH + 1):
            batch = captions[first : first + BATCH]
            prompts = [PROMPT.format(normalise(caption)) for caption in batch]
            # SigLIP pools its last position, so it must be padded as it was in training.
            ids = tokenizer(prompts, padding="max_length", truncation=True, return_tensors="pt")["input_ids"]
            output = model.get_text_features(input_ids=ids.to(chosen))
            vectors = output if torch.is_tensor(output) else output.pooler_output
            texts.update(zip(batch, normalize(vectors.float().cpu()), strict=True))
    clips = {clip: normalize(normalize(rows.float()).mean(0), dim=0) for clip, rows in frames.items()}
    return {(item.clip_id, item.number): float(texts[item.caption] @ clips[item.clip_id]) for item in items}


def _name(recipe: Mapping[str, str]) -> str:
    return recipe["name"].rpartition("/")[2]
