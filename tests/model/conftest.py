import pytest
import torch

from mimicap.model.batch import END, Batch, Padded, Prompt, Tokens
from mimicap.model.options import SLOT_TOKENS
from mimicap.pipeline.config import load_config
from mimicap.pipeline.text.tagset import TAGS
from mimicap.pipeline.training.checkpoint import ModelConfig
from mimicap.pipeline.training.settings import FeatureConfig

SMALL = {"width": 24, "dropout": 0.0}
CONFIG = load_config(
    {
        "smcg": {"model": {**SMALL, "syntax_embedding_width": 8, "attention_width": 12, "modulation_width": 8}},
        "vct": {"model": SMALL},
        "scaffold": {"model": {**SMALL, "frame_dropout": 0.0}},
    }
)
WIDTHS = {"frames": 10, "motion": 7, "local": 6}
WORDS, SYNTAX_TOKENS = 16, 12
TRAINED = [(name, "irv2-c3d") for name in CONFIG.method_settings if CONFIG.method(name).trains]
# VCT is wired differently with no motion features, and with no local maps.
VARIANTS = [*TRAINED, ("vct", "resnet152"), ("vct", "c3d")]


def build(method, features="irv2-c3d", seed=0):
    network, feature_set = CONFIG.method(method).network, CONFIG.feature_sets[features]
    torch.manual_seed(seed)
    return ModelConfig(
        network=network,
        viewing=FeatureConfig(backbones={}, frames=5, motion_lstm=feature_set.motion == "lstm"),
        recipes={kind: {"shape": [WIDTHS[kind]]} for kind in network.packs(feature_set)},
        parser=None,
        words=list(map(str, range(WORDS))),
        syntax_tokens=list(map(str, range(SYNTAX_TOKENS))),
    ).build()


def pad(rows):
    return torch.nn.utils.rnn.pad_sequence([torch.as_tensor(row) for row in rows], batch_first=True)


def collate(clips, items):
    """`clips` are dictionaries of [length, width] features, and `items` are (clip, syntax, words, tags)."""
    video = {
        kind: Padded(pad([clip[kind] for clip in clips]), pad([[True] * len(clip[kind]) for clip in clips]))
        for kind in WIDTHS
    }
    clip, syntax, words, tags = zip(*items, strict=True)
    prompt = Prompt(video, torch.tensor(clip), Tokens.of(pad(syntax)))
    ends = [[*row, TAGS.index("EOS")] for row in tags]
    return Batch(prompt, Tokens.of(pad([[*row, END] for row in words])), pad(ends))


def random_examples(count=4):
    """Clips and items, no two of one length."""
    generator = torch.Generator().manual_seed(1)

    def ids(low, high, length):
        return torch.randint(low, high, (length,), generator=generator).tolist()

    clips = [
        {kind: torch.randn(1 + 2 * clip, width, generator=generator) for kind, width in WIDTHS.items()}
        for clip in range(count - 1)
    ]
    items = [
        (
            item % len(clips),
            ids(4, SYNTAX_TOKENS, SLOT_TOKENS * (2 + item)),
            ids(4, WORDS, 2 + item),
            ids(0, 20, 2 + item),
        )
        for item in range(count)
    ]
    return clips, items


@pytest.fixture(params=VARIANTS, ids="/".join)
def variant(request):
    return request.param


@pytest.fixture
def model(variant):
    """Each trained method, with its weights shaken so that nothing that starts at zero hides a fault."""
    model = build(*variant)
    with torch.no_grad():
        for weight in model.parameters():
            weight += 0.2 * torch.randn_like(weight)
    return model.eval()


@pytest.fixture(name="build")
def build_fixture():
    return build


@pytest.fixture(name="collate")
def collate_fixture():
    return collate


@pytest.fixture
def examples():
    return random_examples()


@pytest.fixture
def batch(examples):
    return collate(*examples)
