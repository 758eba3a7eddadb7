"""The four visual cues of section 4.2, from whichever features a feature set has."""

from collections.abc import Mapping
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from mimicap.model.attention import AdditiveAttention, Memory
from mimicap.model.batch import Padded
from mimicap.model.layers import Dropout, Lstm
from mimicap.model.vct.convcap import LocalAttention, linear


class Seen(NamedTuple):
    """A row a clip, all at the model's width: the mean `rgb` feature, the `local` ones, and the `motion`.

    `motion` is a vector, or the frames to attend over where there is no motion feature.
    """

    rgb: Tensor
    local: Padded
    motion: Tensor | Memory | None = None


class Sight(nn.Module):
    """What the tagger sees. With no local maps, as on ActivityNet, they come from self-attention over frames."""

    def __init__(self, widths: Mapping[str, int], width: int, dropout: float) -> None:
        super().__init__()
        self.dropout = Dropout(dropout)
        self.rgb = linear(widths["frames"], width)
        self.local = linear(widths.get("local", widths["frames"]), width)
        self.self_attention = None if "local" in widths else nn.MultiheadAttention(width, 1, batch_first=True)

    def forward(self, video: Mapping[str, Padded]) -> Seen:
        places, mask = video.get("local", video["frames"])
        places = self.local(places)
        if self.self_attention is not None:
            places = places + self.self_attention(places, places, places, ~mask, need_weights=False)[0]
        return Seen(self.rgb(self.dropout(video["frames"].mean())), Padded(places, mask))


class Cues(nn.Module):
    """Motion is the mean motion feature if there is one, else an LSTM's last state or attention over frames."""

    WIDTHS = (1, 2, 2, 1)  # of the object, motion, property and context cues, in model widths

    def __init__(self, widths: Mapping[str, int], width: int, dropout: float, motion_lstm: bool) -> None:
        super().__init__()
        self.dropout = Dropout(dropout)
        self.object_attention = LocalAttention(width)
        self.motion = linear(widths.get("motion", widths["frames"]), width)
        self.lstm = Lstm(width, width, batch_first=True) if motion_lstm else None
        if "motion" not in widths and not motion_lstm:
            self.temporal_attention = AdditiveAttention(width, width, width // 2)

    def encode_motion(self, video: Mapping[str, Padded]) -> Tensor | Memory:
        if "motion" in video:
            return self.motion(self.dropout(video["motion"].mean()))
        frames, mask = video["frames"]
        frames = self.motion(self.dropout(frames))
        if self.lstm is None:
            return self.temporal_attention.remember(frames, mask)
        return Padded(self.lstm(frames)[0], mask).last()

    def forward(self, context: Tensor, embedded: Tensor, seen: Seen) -> list[Tensor]:
        """The object, motion, property and context cues, for `context` [items, beams, length, width]."""
        if isinstance(seen.motion, Memory):
            motion = self.temporal_attention(context.flatten(1, 2), seen.motion).view_as(context)
        else:
            assert seen.motion is not None
            motion = seen.motion[:, None, None]
        objects = self.object_attention(context, embedded, seen.local)
        return [objects, join(motion, context), join(seen.rgb[:, None, None], context), context]


def join(*parts: Tensor) -> Tensor:
    """Concatenate, with layer normalisation first, as the paper does before every concatenation."""
    normalised = [functional.layer_norm(part, part.shape[-1:]) for part in parts]
    return torch.cat([part.expand(*parts[-1].shape[:-1], -1) for part in normalised], -1)
