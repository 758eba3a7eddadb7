"""The full-size path at a small size: the true architectures and widths, with generated weights."""

import hashlib
import json
import shutil

import av
import numpy as np
import pytest
import timm
import torch
from safetensors.torch import save_file

from mimicap.model.c3d import C3D
from mimicap.pipeline.core import tables
from mimicap.pipeline.features.packs import Pack
from mimicap.pipeline.text.parser.folder import BUNDLED
from mimicap.pipeline.training.checkpoint import load_checkpoint

BRIEF = {"training": {"epochs": 1, "max_steps": 2, "min_word_count": 1}}
COLOURS = {"red": (220, 30, 30), "green": (30, 220, 30), "blue": (30, 30, 220)}


def serve_c3d(served):
    """In mmaction2's key layout."""
    torch.manual_seed(0)
    convolutions = [module for module in C3D().modules() if isinstance(module, torch.nn.Conv3d)]
    names = ["1a", "2a", "3a", "3b", "4a", "4b", "5a", "5b"]
    state = {
        f"conv{name}.conv.{key}": value
        for name, layer in zip(names, convolutions, strict=True)
        for key, value in layer.state_dict().items()
    }
    torch.save(state, served[0] / "c3d.pth")
    return f"{served[1]}/c3d.pth"


def serve_inception_resnet(served):
    model = timm.create_model("inception_resnet_v2.tf_in1k")
    for module in model.modules():
        if isinstance(module, torch.nn.BatchNorm2d):
            module.momentum = 1.0  # one batch sets the statistics, so that the activations stay in range
    with torch.no_grad():
        model.train()(torch.rand(2, 3, 139, 139) * 2 - 1)
    save_file(model.state_dict(), served[0] / "irv2.safetensors")
    return f"{served[1]}/irv2.safetensors"


def serve_stanza(served):
    """The bundled models, where stanza's downloader looks for its own."""
    english = shutil.copytree(BUNDLED / "en", served[0] / "en")
    (english / "tokenize").mkdir()
    (english / "tokenize/captions.pt").write_text("never loaded")
    resources = json.loads((BUNDLED / "resources.json").read_text())
    for model in english.glob("*/*.pt"):
        resources["en"][model.parent.name][model.stem]["md5"] = hashlib.md5(model.read_bytes()).hexdigest()
    (served[0] / "resources_test.json").write_text(json.dumps(resources))
    return {
        "STANZA_RESOURCES_URL": served[1],
        "STANZA_RESOURCES_VERSION": "test",
        "STANZA_MODEL_URL": served[1] + "/{lang}/{filename}",
    }


@pytest.mark.slow
def test_the_paper_preset_runs_on_real_msvd_clips(folder, served, real_data):
    data, msvd = folder / "resources", real_data / "msvd"
    (data / "msvd/videos").mkdir(parents=True)
    for name in "vectors", "nltk_data", "exemplars":
        (data / name).symlink_to(real_data / name)
    mapping = dict(line.split() for line in (msvd / "youtube_mapping.txt").read_text().splitlines())
    shutil.copy(msvd / "youtube_mapping.txt", data / "msvd")
    shortest = sorted(msvd.glob("videos/*"), key=lambda file: np.diff(np.int32(file.stem.split("_")[-2:])).item())
    for split in "train", "val", "test":
        lines = (msvd / f"sents_{split}_lc_nopunc.txt").read_text().splitlines(keepends=True)
        listed = {line.split()[0] for line in lines}
        videos = [file for file in shortest if mapping[file.stem] in listed][:2]
        kept = [line for line in lines if line.split()[0] in {mapping[file.stem] for file in videos}]
        (data / f"msvd/sents_{split}_lc_nopunc.txt").write_text("".join(kept))
        for file in videos:
            (data / "msvd/videos" / file.name).symlink_to(file)
    folder.configure(
        backbones={"irv2": {"weights": serve_inception_resnet(served)}, "c3d": {"weights": serve_c3d(served)}},
        datasets={"msvd": {"shards": 1}},
        methods=["smcg-all-rec", "vct"],
        smcg=BRIEF,
        vct=BRIEF,
    )
    folder.run("results/tables/msvd.csv", **serve_stanza(served))

    table = folder.table("msvd")
    assert [(row["features"], row["clips"]) for row in table.values()] == [("irv2", "2"), ("irv2-c3d", "2")]
    assert "stanza-" in table["smcg-all-rec"]["signature"] and "nltk" in table["vct"]["signature"]
    config, model = load_checkpoint(folder / "results/msvd/paper/irv2-c3d/vct/seed0/model")
    shapes = {kind: recipe["shape"] for kind, recipe in config.recipes.items()}
    assert shapes == {"frames": [1536], "local": [64, 2080], "motion": [8192]}
    assert model.convcap.embedding.embedding_dim == 512
    assert "Nothing to be done" in folder.run("results/tables/msvd.csv")


def write_activitynet(folder, rate):
    """Videos of a minute, each three segments of one colour, named as people's downloads are."""
    (root := folder / "resources/activitynet/videos").mkdir(parents=True)
    annotations = {"train": {}, "val_1": {}}
    for number, file in enumerate(["v_aaa.mp4", "bbb.mkv", "v_c-v_c.mp4", "v_ddd.mp4"]):
        colours = np.roll(list(COLOURS), number).tolist()
        with av.open(str(root / file), "w") as container:
            stream = container.add_stream("libx264", rate, width=64, height=48)
            for frame in range(60 * rate):
                pixels = np.full((48, 64, 3), COLOURS[colours[frame // (20 * rate)]], np.uint8)
                container.mux(stream.encode(av.VideoFrame.from_ndarray(pixels, "rgb24")))
            container.mux(stream.encode())
        annotations["val_1" if number == 3 else "train"]["v_" + file[:-4].removeprefix("v_")] = {
            "duration": 60.0,
            "timestamps": [[0, 19.4], [20.2, 39.4], [40.2, 60.01]],
            "sentences": [f" The screen is {colour}.\n" for colour in colours],
        }
    for name, content in annotations.items():
        (root.parent / f"{name}.json").write_text(json.dumps(content))


@pytest.mark.long
def test_a_segment_gets_just_its_own_frames(folder):
    folder.add_tiny_inputs()
    folder.configure(datasets={"activitynet": {"shards": 1}})
    write_activitynet(folder, rate=5)
    folder.run("results/activitynet/packs/tiny", "results/activitynet/packs/tiny.local")
    captions = tables.CAPTIONS.read(folder / "results/activitynet/captions.parquet").to_pylist()
    assert len(captions) == 12
    for name, fewest, most in ("tiny", 57, 60), ("tiny.local", 4, 4):
        pack = Pack(folder / "results/activitynet/packs" / name)
        seen = {colour: [] for colour in COLOURS}
        for caption in captions:
            rows = pack.clips[caption["clip_id"]]["rows"]
            assert fewest <= rows <= most
            seen[caption["text"].split()[-1]].append(pack.gather([caption["clip_id"]]).values.view(rows, -1).float())
        centres = torch.stack([torch.cat(vectors).mean(0) for vectors in seen.values()])
        for colour, vectors in enumerate(seen.values()):
            assert (torch.cdist(torch.cat(vectors), centres).argmin(1) == colour).all()


@pytest.mark.slow
def test_activitynet_runs_to_the_papers_table_on_c3d_alone(folder, served):
    folder.add_tiny_inputs()
    folder.configure(
        preset="paper",
        parser="bundled",
        tagger="parser",
        backbones={
            "tiny": {"name": "test_resnet", "weights": "random", "size": 32},
            "c3d-pooled": {"weights": serve_c3d(served)},
        },
        datasets={"activitynet": {"shards": 1}},
        methods=["smcg-all-rec", "vct"],
        vct=BRIEF,
    )
    write_activitynet(folder, rate=1)
    folder.run("results/tables/activitynet.csv", "results/tables/vct-5.csv")
    table = folder.table("activitynet")
    assert [(row["features"], row["clips"]) for row in table.values()] == [("tiny", "3"), ("c3d", "3")]
    beside = folder.table("vct-5")["vct"]
    assert (beside["cider"], beside["paper_cider"]) == (table["vct"]["cider"], "44.2")


def test_the_papers_tables_plan_each_of_their_rows(folder):
    for name in (
        "msrvtt/train_val_videodatainfo.json",
        "msrvtt/test_videodatainfo.json",
        "exemplars/sentences.txt",
        "msvd/AllVideoDescriptions.txt",
        "msvd/youtube_mapping.txt",
        "msrvtt/videos/a.mp4",
        "msvd/videos/a.avi",
    ):
        (folder / "resources" / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / "resources" / name).touch()
    write_activitynet(folder, rate=1)
    targets = [
        f"results/tables/{name}.csv" for name in ("smcg-1", "smcg-2", "smcg-3", *(f"vct-{n}" for n in range(2, 7)))
    ]
    plan = folder.planned(
        *targets, "--config", "datasets={msrvtt: {shards: 1}, msvd: {shards: 1}, activitynet: {shards: 1}}"
    )
    # SMCG: 8 trained rows on two datasets. VCT: 4 feature sets on two, ActivityNet, and 4 ablations.
    assert (plan["paper_table"], plan["train"]) == (8, 8 * 2 + 4 * 2 + 1 + 4)


@pytest.mark.slow
def test_the_parsers_rules_train_one_that_learns(folder):
    nouns = ["dog", "cat", "man", "girl", "horse", "bird", "boy", "cow"]
    forms = [
        "(ROOT (S (NP (DT A) (NN {})) (VP (VBZ sees) (NP (DT the) (NN {}))) (. .)))",
        "(ROOT (NP (NP (DT The) (NN {})) (, ,) (PP (IN with) (NP (DT a) (JJ big) (NN {})))))",
    ]
    extra = ["small", "old", "young", "happy", "red", "wet"]
    trees = [
        form.format(a, b).replace("(NN", f"(JJ {word}) (NN", 1)
        for a in nouns
        for b in nouns
        for word in extra
        for form in forms
    ]
    (folder / "resources/treebank").mkdir(parents=True)
    (folder / "resources/treebank/train.mrg").write_text("\n".join(trees[40:]))
    (folder / "resources/treebank/dev.mrg").write_text("\n".join(trees[:40]))
    folder.run("results/parser/scores.csv")
    header, values = (line.split(",") for line in (folder / "results/parser/scores.csv").read_text().splitlines())
    assert float(values[header.index("bracket_f1")]) > 90
