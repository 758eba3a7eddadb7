"""BERT's encoder (Devlin et al., 2019) in plain torch, so that loading it takes no other library."""

from collections.abc import Mapping

import torch
from torch import Tensor, nn
from torch.nn import functional

PADDING = 0
POSITIONS = 512
HEAD_WIDTH = 32
NORM_EPSILON = 1e-12
DROPOUT = 0.1


class Layer(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.query_key_value = nn.Linear(width, 3 * width)
        self.attention_output = nn.Linear(width, width)
        self.attention_norm = nn.LayerNorm(width, eps=NORM_EPSILON)
        self.intermediate = nn.Linear(width, 4 * width)
        self.output = nn.Linear(4 * width, width)
        self.output_norm = nn.LayerNorm(width, eps=NORM_EPSILON)
        self.dropout = nn.Dropout(DROPOUT)

    def forward(self, states: Tensor, visible: Tensor) -> Tensor:
        """`states` is (batch, pieces, width), and `visible` is (batch, 1, 1, pieces)."""
        projected = self.query_key_value(states)
        heads = projected.unflatten(-1, (3, -1, HEAD_WIDTH)).permute(2, 0, 3, 1, 4)
        # On sentences this short, a CPU attends faster in float32 than in bfloat16.
        with torch.autocast(states.device.type, enabled=False):
            query, key, value = heads.float()
            attended = functional.scaled_dot_product_attention(query, key, value, visible)
        attended = self.attention_output(attended.transpose(1, 2).flatten(2))
        states = self.attention_norm(states + self.dropout(attended))
        transformed = self.output(functional.gelu(self.intermediate(states)))
        return self.output_norm(states + self.dropout(transformed))


class Bert(nn.Module):
    def __init__(self, pieces: int, width: int, layers: int) -> None:
        super().__init__()
        self.pieces = nn.Parameter(torch.zeros(pieces, width), requires_grad=False)
        self.positions = nn.Parameter(torch.zeros(POSITIONS, width))
        self.norm = nn.LayerNorm(width, eps=NORM_EPSILON)
        self.dropout = nn.Dropout(DROPOUT)
        self.layers = nn.ModuleList(Layer(width) for _ in range(layers))

    def forward(self, pieces: Tensor) -> Tensor:
        """(batch, pieces) to (batch, pieces, width). Pieces past the last position share it."""
        positions = torch.arange(pieces.shape[1], device=pieces.device).clamp(max=POSITIONS - 1)
        states = self.dropout(self.norm(self.pieces[pieces] + self.positions[positions]))
        visible = (pieces != PADDING)[:, None, None]
        for layer in self.layers:
            states = layer(states, visible)
        return states

    def load_pretrained(self, weights: Mapping[str, Tensor], kept_pieces: list[int]) -> None:
        """Take the weights of a transformers `BertModel`, with only some rows of its word table."""
        first_segment = weights["embeddings.token_type_embeddings.weight"][0]
        own = {
            "pieces": weights["embeddings.word_embeddings.weight"][kept_pieces],
            "positions": weights["embeddings.position_embeddings.weight"] + first_segment,
        }
        sources = {
            "query_key_value": ["attention.self.query", "attention.self.key", "attention.self.value"],
            "attention_output": ["attention.output.dense"],
            "attention_norm": ["attention.output.LayerNorm"],
            "intermediate": ["intermediate.dense"],
            "output": ["output.dense"],
            "output_norm": ["output.LayerNorm"],
        }
        for kind in "weight", "bias":
            own[f"norm.{kind}"] = weights[f"embeddings.LayerNorm.{kind}"]
            for layer in range(len(self.layers)):
                for name, parts in sources.items():
                    tensors = [weights[f"encoder.layer.{layer}.{part}.{kind}"] for part in parts]
                    own[f"layers.{layer}.{name}.{kind}"] = torch.cat(tensors)
        self.load_state_dict(own)
