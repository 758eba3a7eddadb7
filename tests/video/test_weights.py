import hashlib
import os

import pytest
import timm
import torch
from pydantic import TypeAdapter, ValidationError

from mimicap import MimicapError
from mimicap.pipeline.features.backbones import Backbone, C3d, Timm, fetch
from mimicap.pipeline.features.extractor import Extractor


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({}, "name\n  Field required"),
        ({"kind": "imported"}, "path\n  Field required"),
        ({"kind": "c3d", "fps": 5}, "`fps` has no effect"),
        ({"name": "resnet18", "rate": 2}, "`rate` has no effect"),
        ({"name": "hf-hub:timm/resnet18"}, "should match pattern"),
        ({"name": "resnet18", "fps": 0}, "greater than 0"),
    ],
)
def test_settings_that_cannot_be_meant_are_refused(settings, message):
    with pytest.raises(ValidationError, match=message):
        TypeAdapter(Backbone).validate_python(settings)


def test_each_source_of_weights_has_its_own_place():
    sources = ["hub", "https://example.org/a/w.pth", "https://example.org/b/w.pth"]
    backbones = [C3d(kind="c3d"), *(Timm(name="resnet18", weights=source) for source in sources)]
    places = {backbone.weights_file() for backbone in backbones}
    assert len(places) == 4
    assert all(place.startswith("resources/downloads/") for place in places)
    assert Timm(name="resnet18", weights="mine/w.pth").weights_file() == "mine/w.pth"
    assert Timm(name="resnet18", weights="random").weights_file() is None


def test_a_command_fetches_weights_once(served, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    (served[0] / "w.pth").write_bytes(b"weights")
    backbone = Timm(name="resnet18", weights=f"{served[1]}/w.pth")
    first = backbone.ensure_weights()
    (served[0] / "w.pth").unlink()
    assert backbone.ensure_weights() == first
    assert first.is_relative_to(tmp_path / "cache")
    assert first.read_bytes() == b"weights"


@pytest.mark.parametrize(("name", "cause"), [("gone.pth", "404"), ("w.pth", "should start with 00000000")])
def test_a_failed_download_says_where_to_get_the_file_and_put_it(served, tmp_path, name, cause):
    (served[0] / "w.pth").write_bytes(b"weights")
    with pytest.raises(MimicapError, match=f"{cause}.*Get {served[1]}/{name} .* save it as .*here.pth"):
        fetch(C3d(kind="c3d", weights=f"{served[1]}/{name}", sha256="0" * 8), tmp_path / "here.pth")
    assert not (tmp_path / "here.pth").exists()


def test_the_recipe_has_the_checksum_and_no_path(tmp_path):
    path = tmp_path / "w.pth"
    state = timm.create_model("test_resnet", num_classes=7).state_dict()
    torch.save({"state_dict": {f"module.{key}": value for key, value in state.items()}}, path)
    recipe = Extractor(Timm(name="test_resnet", weights=str(path)), path).recipe
    assert recipe["weights"] == hashlib.sha256(path.read_bytes()).hexdigest()
    assert tmp_path.name not in str(recipe)
    with pytest.raises(MimicapError, match="should start with 00000000"):
        Extractor(Timm(name="test_resnet", weights=str(path), sha256="0" * 8), path)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda state: state.pop("bn1.bias"), "it lacks `bn1.bias`"),
        (lambda state: state.update({"layer1.7.bias": torch.zeros(1)}), "the model has no `layer1.7.bias`"),
        (lambda state: state.update({"bn1.bias": torch.zeros(1)}), r"`bn1.bias` has shape \[1\]"),
    ],
)
def test_another_model_s_weights_are_refused(tmp_path, change, message):
    state = timm.create_model("test_resnet").state_dict()
    change(state)
    torch.save(state, tmp_path / "w.pth")
    with pytest.raises(MimicapError, match=message):
        Extractor(Timm(name="test_resnet", weights="w.pth"), tmp_path / "w.pth")


def test_a_pickle_s_code_is_not_run(tmp_path):
    class MakesFolder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    torch.save({"conv1.weight": MakesFolder()}, tmp_path / "w.pth")
    with pytest.raises(MimicapError, match="not a checkpoint of plain tensors"):
        Extractor(C3d(kind="c3d", weights="w.pth"), tmp_path / "w.pth")
    assert not (tmp_path / "ran").exists()


def test_missing_weights_never_become_random_ones():
    with pytest.raises(MimicapError, match=r"resnet18\.safetensors: the backbone's weights are not there"):
        Extractor(Timm(name="resnet18"))
