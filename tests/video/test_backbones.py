"""Our vectors are those of the published networks, from the published files."""

import av
import numpy as np
import pytest
import safetensors.torch
import timm
import torch
from pydantic import TypeAdapter
from torch import nn
from torch.nn import functional as F

from mimicap import MimicapError
from mimicap.pipeline.features.backbones import Backbone, C3d, Timm, fetch
from mimicap.pipeline.features.extractor import Extractor
from mimicap.pipeline.features.folding import fold_batch_norm
from mimicap.pipeline.features.shards import extract_local
from mimicap.pipeline.video.sampling import Crop, Seeded, Windows

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
C3D_WIDTHS = {"1a": 64, "2a": 128, "3a": 256, "3b": 256, "4a": 512, "4b": 512, "5a": 512, "5b": 512}


def relative_error(found, expected):
    return np.linalg.norm(found - np.asarray(expected)) / np.linalg.norm(expected)


def normalised(model, frames):
    mean, std = (torch.tensor(model.pretrained_cfg[key]) for key in ("mean", "std"))
    return ((torch.from_numpy(frames) / 255 - mean) / std).permute(0, 3, 1, 2).contiguous()


def generated(name, size):
    """The true architecture, with batch norms that matter: random gains, and the statistics of a batch."""
    torch.manual_seed(1)
    model = timm.create_model(name)
    for module in model.modules():
        if isinstance(module, nn.BatchNorm2d):
            module.momentum = 1
            nn.init.uniform_(module.weight, 0.2, 0.6)
            nn.init.normal_(module.bias, 0.2, 0.1)
    with torch.no_grad():
        model(torch.randn(2, 3, size, size))
    return model.eval().requires_grad_(False)


@torch.no_grad()
def test_real_resnet18_vectors_equal_timm_s(scenery, decode, extracted, tmp_path):
    backbone, weights = Timm(name="resnet18.a1_in1k", precision="float32"), tmp_path / "weights"
    try:
        fetch(backbone, weights)
    except MimicapError as error:
        pytest.skip(f"needs the hub: {error}")
    path = scenery(tmp_path / "videos" / "a.mp4", frames=3, rate=3, size=(320, 240))
    ours = extracted(path.parent, backbone, weights=weights).vectors
    model = timm.create_model(backbone.name, pretrained=True, num_classes=0).eval()

    # On the same pixels only float16's rounding is left.
    assert relative_error(ours, model(normalised(model, decode(path, crop=Crop(235, 224)).frames))) < 1e-3
    # With timm's own transform, PIL scales in place of FFmpeg.
    transform = timm.data.create_transform(**timm.data.resolve_model_data_config(model))
    with av.open(str(path)) as container:
        theirs = model(torch.stack([transform(frame.to_image()) for frame in container.decode(video=0)]))
    assert F.cosine_similarity(torch.from_numpy(ours), theirs).min() > 0.99
    by_default = extracted(path.parent, Timm(name=backbone.name), weights=weights).vectors
    assert F.cosine_similarity(torch.from_numpy(by_default), torch.from_numpy(ours)).min() > 0.995


@pytest.mark.parametrize(
    ("name", "crop", "width", "layer", "shape"),
    [
        ("test_resnet.r160_in1k", Crop(168, 160), 96, "layer3", [100, 192]),
        *(
            pytest.param(*case, marks=pytest.mark.slow)
            for case in [
                ("inception_resnet_v2.tf_in1k", Crop(333, 299), 1536, "mixed_7a", [64, 2080]),
                ("inception_v4.tf_in1k", Crop(341, 299), 1536, "features.18", [64, 1536]),
                ("resnet152.tv_in1k", Crop(256, 224), 2048, "layer4.1", [49, 2048]),
            ]
        ),
    ],
)
def test_frames_and_local_maps_from_a_served_checkpoint(
    scenery, decode, extracted, served, tmp_path, name, crop, width, layer, shape
):
    model, (folder, address), weights = generated(name, crop.size), served, tmp_path / "weights"
    safetensors.torch.save_file(model.state_dict(), folder / "model.safetensors")
    backbone = Timm(name=name, weights=f"{address}/model.safetensors", local_layer=layer, precision="float32")
    fetch(backbone, weights)
    path = scenery(tmp_path / "videos" / "a.mp4", frames=1)
    maps = []
    model.get_submodule(layer).register_forward_hook(lambda *call: maps.append(call[-1].clone()))
    images = normalised(model, decode(path, crop=crop).frames)
    pooled = model.forward_head(model.forward_features(images), pre_logits=True)

    frames = extracted(path.parent, backbone, weights=weights)
    assert frames.recipe["shape"] == [width]
    assert relative_error(frames.vectors, pooled) < 1e-3
    local = extracted(path.parent, backbone, extract_local, weights=weights, segments={}, seed=0)
    assert (local.recipe["shape"], local.recipe["layer"]) == (shape, layer)
    assert relative_error(local.vectors.reshape(shape), maps[0][0].flatten(1).T) < 1e-3


@pytest.mark.parametrize(
    ("name", "size", "width", "positions"),
    [
        ("resnet18.a1_in1k", 128, 512, 16),
        ("vit_small_patch14_reg4_dinov2.lvd142m", 42, 384, 9),
        pytest.param("vit_base_patch32_clip_224.openai", None, 768, 49, marks=pytest.mark.slow),
        pytest.param("swin_tiny_patch4_window7_224.ms_in1k", None, 768, 49, marks=pytest.mark.slow),
    ],
)
def test_default_shapes(name, size, width, positions):
    backbone = Timm(name=name, weights="random", size=size)
    assert Extractor(backbone).recipe["shape"] == [width]
    assert Extractor(backbone, local=Seeded(0)).recipe["shape"] == [positions, width]


def test_a_vit_s_weights_load_at_another_size(tmp_path):
    safetensors.torch.save_file(timm.create_model("test_vit").state_dict(), tmp_path / "vit")
    backbone = Timm(name="test_vit", weights="vit", size=48)
    assert Extractor(backbone, tmp_path / "vit", local=Seeded(0)).recipe["shape"] == [9, 64]


@pytest.mark.parametrize(
    ("key", "order", "mean", "pooled", "frames"),
    [
        (lambda layer: f"conv{layer}.conv", [0, 1, 2], (104, 117, 128), False, 3),
        pytest.param(
            lambda layer: "conv" + {"1a": "1", "2a": "2"}.get(layer, layer),
            *([2, 1, 0], (90, 98, 102), True, 24),
            marks=pytest.mark.slow,
        ),
    ],
    ids=["mmaction2", "caffe_port"],
)
def test_c3d_in_both_key_layouts(scenery, decode, extracted, served, tmp_path, key, order, mean, pooled, frames):
    torch.manual_seed(0)
    state, channels = {"fc7.bias": torch.zeros(4096)}, 3
    for layer, width in C3D_WIDTHS.items():
        state[f"{key(layer)}.weight"] = torch.randn(width, channels, 3, 3, 3) / (channels * 27) ** 0.5
        state[f"{key(layer)}.bias"], channels = torch.randn(width), width
    torch.save(state, served[0] / "c3d.pth")
    backbone = C3d(kind="c3d", weights=f"{served[1]}/c3d.pth", pool=pooled, precision="float32")
    fetch(backbone, tmp_path / "weights")
    path = scenery(tmp_path / "videos" / "a.mp4", frames=frames)
    found = extracted(path.parent, backbone, weights=tmp_path / "weights")

    # The last window: frames 8-23 of the long video, and the short one's with its last frame repeated.
    pixels = decode(path, Windows(), Crop(128, 112)).frames
    window = pixels[np.minimum(np.arange(16) + max(frames - 16, 0), frames - 1)]
    x = torch.tensor(window[..., order] - np.float32(mean)).permute(3, 0, 1, 2)[None].contiguous()
    for layer in C3D_WIDTHS:
        x = F.conv3d(x, state[f"{key(layer)}.weight"], state[f"{key(layer)}.bias"], padding=1).relu()
        if layer in ("1a", "2a", "3b", "4b", "5b"):
            x = F.max_pool3d(x, (1, 2, 2) if layer == "1a" else 2, padding=(0, 1, 1) if layer == "5b" else 0)
    assert found.times == pytest.approx([0.3, 0.62] if frames == 24 else [0.04])
    assert found.recipe["shape"] == [512 if pooled else 8192]
    assert relative_error(found.vectors[-1], x.mean((2, 3, 4))[0] if pooled else x.flatten()) < 1e-3


@pytest.mark.parametrize("name", ["test_resnet", "test_efficientnet"])
def test_folding_removes_every_batch_norm_and_changes_nothing(name):
    model, images = generated(name, 64), torch.randn(3, 3, 64, 64)
    folded = fold_batch_norm(model, images[:1])
    assert not any(isinstance(module, nn.BatchNorm2d) for module in folded.modules())
    torch.testing.assert_close(folded(images), model(images), atol=1e-4, rtol=1e-4)


def test_a_convolution_that_also_feeds_a_shortcut_is_not_folded():
    class Shortcut(nn.Sequential):
        def forward(self, x):
            x = self[0](x)
            return x + self[1](x)

    model, images = Shortcut(nn.Conv2d(3, 4, 1), nn.BatchNorm2d(4)).eval(), torch.randn(1, 3, 8, 8)
    model[1].running_var.fill_(4)
    assert torch.equal(fold_batch_norm(model, images)(images), model(images))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"name": "resnet18.a1_in1"}, r"no model called `resnet18.a1_in1`. The nearest are resnet18.a1_in1k"),
        ({"name": "test_resnet", "local_layer": "layer9"}, "`layer9` is not one of its modules.*layer4"),
        ({"name": "test_resnet", "local_layer": "fc"}, "`fc` is not on the way"),
        ({"name": "inception_v3", "size": 16}, "cannot take frames of 16 pixels"),
        ({"kind": "c3d"}, "cannot make local maps"),
    ],
)
def test_a_backbone_that_cannot_work_says_why(settings, message):
    with pytest.raises(MimicapError, match=message):
        Extractor(TypeAdapter(Backbone).validate_python({"weights": "random", **settings}), local=Seeded(0))
