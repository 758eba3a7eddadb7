"""SigLIP as a backbone and as a score, against transformers' own processor and forward pass."""

import av
import numpy as np
import pytest
import torch
import transformers
from PIL import Image

import mimicap
from mimicap.pipeline.evaluation.scoring import score_items
from mimicap.pipeline.features.backbones import SIGLIP, Hub
from mimicap.pipeline.features.extractor import Extractor
from mimicap.pipeline.metrics.metric import Item, Lookup
from mimicap.pipeline.video.sampling import Seeded
from mimicap.pipeline.video.scan import VideoFile

COLOURS = {"red": (220, 20, 20), "blue": (20, 20, 220)}


def write_video(path, *colours):
    with av.open(str(path), "w") as container:
        stream = container.add_stream("libx264", 1, width=96, height=64)
        for colour in colours:
            container.mux(stream.encode(av.VideoFrame.from_image(Image.new("RGB", (96, 64), COLOURS[colour]))))
        container.mux(stream.encode())


def test_the_score_is_250_times_the_cosine_and_never_negative():
    items = [Item(clip, 0, None, "a dog") for clip in "abc"]
    cosines = Lookup("model", {("a", 0): 0.12, ("b", 0): -0.05})
    scored = score_items(items, dict.fromkeys("abc", ()), ["siglip_score"], similarity=cosines)
    assert scored.items["siglip_score"].to_pylist() == pytest.approx([30, 0, None])
    assert "|similarity:model|" in scored.signature


@pytest.mark.parametrize("model", ["siglip", "clip"])
def test_a_hub_backbone_gives_the_models_own_vectors(tiny_image_text_model, tmp_path, model):
    folder = tiny_image_text_model(tmp_path / "model", model)
    write_video(tmp_path / "a.mp4", "red", "blue")
    backbone = Hub(kind="hub", name="some/model", weights=str(folder), precision="float32")
    with Extractor(backbone, folder) as extractor:
        [result] = extractor.extract([VideoFile.at(tmp_path / "a.mp4")])
    with av.open(str(tmp_path / "a.mp4")) as container:
        images = [frame.to_image() for frame in container.decode(video=0)]
    pixels = transformers.AutoImageProcessor.from_pretrained(folder)(images, return_tensors="pt")
    expected = transformers.AutoModel.from_pretrained(folder).get_image_features(**pixels).pooler_output
    np.testing.assert_allclose(result.vectors, expected.detach(), atol=0.03)
    assert Extractor(backbone, folder, local=Seeded(0)).recipe["shape"] == [4, 16]


@pytest.mark.slow
@torch.no_grad()
def test_the_real_siglip_prefers_the_true_caption_with_no_references(hub_model, tmp_path):
    folder = hub_model(SIGLIP)
    write_video(tmp_path / "v.mp4", "red", "blue")
    said = {"v@0-1": "A red screen.", "v@1-2": "A red screen.", "absent": "a dog"}
    result = mimicap.score(said, videos=tmp_path, items=tmp_path / "items.parquet")
    assert "no readable video: 1 of 3" in result["notes"][0] and "cider" not in result

    processor, model = (auto.from_pretrained(folder) for auto in (transformers.AutoProcessor, transformers.AutoModel))
    images = [Image.new("RGB", (96, 64), colour) for colour in COLOURS.values()]
    output = model(
        **processor(text=["a photo depicts a red screen"], images=images, padding="max_length", return_tensors="pt")
    )
    true, false = 250 * (output.image_embeds @ output.text_embeds[0]).clamp(min=0)
    assert true > false + 5
    assert result["siglip_score"] == pytest.approx(float(true + false) / 2, abs=0.7)
