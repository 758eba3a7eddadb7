import sys

import pytest

from mimicap.pipeline.config import load_config
from mimicap.pipeline.methods.meanings import meanings


def lines(chosen, **own):
    config = load_config({"method_settings": own})
    return meanings({name: config.method(name) for name in config.expanded(chosen or list(config.method_settings))})


def test_every_method_of_ours_has_a_line_of_its_own():
    found = lines(None)
    assert len(set(found.values())) == len(found) >= 19
    assert "ignores the exemplar" in found["caption"] and "reconstruct" not in found["smcg"]


def test_a_line_follows_the_settings_and_not_the_name():
    settings = {"family": "smcg", "model": {"control": "none", "video_weight": 0, "syntax_weight": 0}}
    assert lines(["mine"], mine=settings)["mine"] == lines(["caption"])["caption"]
    assert lines(["mine"], mine={"family": "predictions", "path": "/home/al/lstm.json"})["mine"].endswith(" lstm.json.")


def test_a_sweeps_methods_are_told_apart_by_what_differs():
    narrow, wide = lines(["s"], s={"family": "scaffold", "beam": 2, "model": {"width": [16, 32]}}).values()
    assert narrow.endswith(". With model.width: 16.") and wide == narrow.replace("16", "32")


@pytest.mark.parametrize(
    ("of_module", "of_class", "line"),
    [
        ('"""Says one thing."""', '"""Says it\n    twice.\n\n    Details."""', "Says it twice."),
        ('"""Says one thing."""', "", "Says one thing."),
        ("", "", "A method of the family own_family."),
    ],
)
def test_a_users_family_is_explained_by_its_docstring(tmp_path, monkeypatch, of_module, of_class, line):
    source = (
        f"{of_module}\nimport mimicap\nclass Method(mimicap.Family):\n    {of_class}\n    def predict(self, run): ..."
    )
    (tmp_path / "own_family.py").write_text(source)
    monkeypatch.syspath_prepend(tmp_path)
    found = lines(["mine"], mine={"family": "own_family"})
    del sys.modules["own_family"]
    assert found == {"mine": line}
