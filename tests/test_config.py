import re
from pathlib import Path

import pytest

from mimicap.pipeline.config import every_key, load_config
from mimicap.pipeline.core.errors import MimicapError

OWN = """preset: cpu
data: 007
datasets:
  pets: {videos: vidéos, annotations: no}
smcg: {training: {learning_rate: 1e-3}}
"""


@pytest.fixture(autouse=True)
def own_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path / "mimicap.yaml"


def test_the_paper_preset_has_the_papers_settings():
    config = load_config({})
    smcg, vct = config.method("smcg-all-rec"), config.method("vct")
    model = smcg.network.model
    assert (model.width, model.syntax_embedding_width) == (512, 256)
    assert (model.caption_weight, model.video_weight, model.syntax_weight) == (1, 1, 4)
    assert (vct.network.model.width, vct.training.optimiser, vct.training.learning_rate, vct.beam) == (
        512,
        "rmsprop",
        1e-4,
        5,
    )
    assert [config.features_of(dataset, "vct") for dataset in ("msvd", "activitynet")] == [["irv2-c3d"], ["c3d"]]
    assert [config.datasets[dataset].frames for dataset in ("msrvtt", "activitynet")] == [30, 100]


def test_a_new_method_is_a_few_lines_and_all_includes_it():
    config = load_config({"methods": "all", "method_settings": {"wide": {"family": "smcg", "model": {"width": 1024}}}})
    assert config.methods_of("msrvtt")[-1] == "wide"
    assert (config.method("wide").network.model.width, config.method("smcg").network.model.width) == (1024, 512)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_the_own_file_is_read_however_it_is_saved_and_flags_override_it(own_file, encoding):
    own_file.write_bytes(OWN.replace("\n", "\r\n").encode(encoding))
    config = load_config({"preset": "paper"})
    pets = config.datasets["pets"]
    assert (config.preset, config.data, pets.videos, pets.annotations) == ("paper", "007", "vidéos", "no")
    assert config.method("smcg").training.learning_rate == 0.001


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("smcg: {model: {widht: 3}}", "`model.widht` is not a key. Did you mean `width`?"),
        ("smcg: {model: {dropout: 1.5}}", "dropout must be below 1"),
        ("vct: {training: {epochs: 0}}", "`training.epochs` is '0'"),
        ("methods: [smcg, scmg]", "no method called `scmg`"),
        ("features: dino", "no feature set called `dino`"),
        ("feature_sets: {dino: {frames: dinov2}}", "no backbone called `dinov2`"),
        ("preset: gpu", "no preset called `gpu`. Choose from: cpu, demo, paper"),
        ("datasets: {tables: {}}", "Rename the dataset"),
        ("datasets: {../up: {}}", "should match pattern"),
        ("exemplars: {min_words: 40}", "min_words must not be above max_words"),
        ("seeds: [0]\nseeds: [1]", "mimicap.yaml, line 2: not valid YAML (`seeds` is given twice)"),
        ("smcg:\n\tbeam: 2", "mimicap.yaml, line 2: not valid YAML"),
        ("method_settings: {mine: {family: smgc}}", "in the method `mine`, there is no family called `smgc`"),
        ("backbones: {c3d: {size: 64}}", "`backbones.c3d`: `size` has no effect on a backbone of kind `c3d`"),
        ("method_settings: {exemplar: {bean: 3}}", "`bean` is not a key"),
        ("preset=cpu", "it holds no keys"),
    ],
)
def test_a_mistake_is_named(own_file, text, said):
    own_file.write_text(text)
    with pytest.raises(MimicapError, match=re.escape(said)):
        load_config({})


def test_a_decimal_comma_is_a_decimal_point(own_file):
    own_file.write_text("smcg:\n  training:\n    learning_rate: 0,001\nseeds: 1,2\n")
    config = load_config({})
    assert (config.method("smcg").training.learning_rate, config.seeds) == (0.001, [1, 2])


def test_every_key_is_in_the_manual():
    manual = (Path(__file__).parents[1] / "docs/configuration.md").read_text()
    assert every_key() - set(re.findall(r"`(\w+)`", manual)) == set()


def test_american_spellings_override_the_presets_keys():
    config = load_config({"smcg": {"training": {"optimizer": "rmsprop"}, "model": {"normalization": "batch"}}})
    assert (config.method("smcg").training.optimiser, config.method("smcg").model.normalisation) == ("rmsprop", "batch")


def test_all_leaves_out_what_waits_for_a_vision_language_model_unless_it_is_named():
    assert not {"vlm", "vlm-prompted", "recast"} & set(load_config({"methods": "all"}).methods_of("msvd"))
    assert load_config({"methods": "all,recast"}).methods_of("msvd")[-2:] == ["scaffold-no-repeats", "recast"]


def test_a_users_own_entry_under_a_name_that_we_took_later_is_not_mixed_with_ours():
    own = {"backbones": {"siglip": {"name": "vit_base"}}, "feature_sets": {"siglip": {"frames": "siglip"}}}
    config = load_config(own | {"method_settings": {"recast": {"family": "smcg"}}})
    assert (config.backbones["siglip"].kind, config.feature_sets["siglip"].local) == ("timm", "maps")
    assert config.method("recast").trains
    assert load_config({"backbones": {"siglip": {"fps": 2}}}).backbones["siglip"].kind == "hub"


def test_a_sweep_names_each_combination_and_leaves_a_setting_that_is_a_list_alone():
    swept = {"family": "smcg", "beam": [1, 3], "training": {"learning_rate": [0.1]}}
    banning = {"family": "recast", "never": ["dog", "cat"], "proposer": {"prompts": ["a", "b"]}}
    config = load_config({"method_settings": {"a": swept, "b": banning}, "methods": "a,b"})
    assert config.methods_of("msvd") == ["a-beam1-learning_rate0_1", "a-beam3-learning_rate0_1", "b"]
    assert config.method("a-beam3-learning_rate0_1").beam == 3


def test_restating_a_built_in_methods_family_keeps_the_rest_of_it():
    changes = {"vlm-prompted": {"family": "vlm", "clips": 5}, "scaffold": {"training": {"epochs": 3}}}
    config = load_config({"method_settings": changes})
    assert config.method("vlm-prompted").prompted
    assert config.first_trained_alike("scaffold-no-repeats") == "scaffold"


def test_a_part_is_seen_as_its_whole_is_and_a_checkpoint_keeps_its_features():
    theirs = {"family": "smcg", "features": "irv2", "checkpoint": "model"}
    whole = {"msrvtt": {"frames": 8, "features": {"smcg": "siglip"}}}
    config = load_config({"datasets": whole, "method_settings": {"theirs": theirs}})
    assert config.datasets["msrvtt-1ka"].frames == 8
    assert [config.features_of("msrvtt-1ka", name) for name in ("smcg", "theirs")] == [["siglip"], ["irv2"]]
