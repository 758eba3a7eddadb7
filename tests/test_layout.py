import ast
import subprocess
import sys
from pathlib import Path

import pytest

import mimicap

ROOT = Path(__file__).parents[1]


# Each may import only those before it.
LAYERS = ["core", "text", "video", "metrics", "recasting", "datasets", "features", "drafting", "training"]
LAYERS += ["methods", "evaluation", "report", "config", "job", "planning", "cli"]


def imports_under(name):
    files = [*(ROOT / name).rglob("*.py"), *ROOT.glob(f"{name}.py")]
    nodes = [node for file in files for node in ast.walk(ast.parse(file.read_text()))]
    plain = {alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names}
    return plain | {
        f"{node.module}.{alias.name}" for node in nodes if isinstance(node, ast.ImportFrom) for alias in node.names
    }


def test_models_import_nothing_but_torch_and_each_other():
    standard = ("abc", "collections", "contextlib", "dataclasses", "itertools", "math", "typing")
    assert {
        name for name in imports_under("model") if not name.startswith((*standard, "torch", "mimicap.model"))
    } == set()


def test_every_package_is_a_layer():
    assert {path.stem for path in (ROOT / "pipeline").glob("[!_.]*")} == set(LAYERS)


@pytest.mark.parametrize("layer", LAYERS)
def test_a_layer_imports_only_those_before_it_and_only_the_plans_review_snakemake(layer):
    imported = imports_under(f"pipeline/{layer}")
    layers = {name.split(".")[2] for name in imported if name.startswith("mimicap.pipeline.")}
    assert layers <= set(LAYERS[: LAYERS.index(layer) + 1])
    reviewing = imports_under("pipeline/planning/review") if layer == "planning" else set()
    assert not any(name.startswith("snakemake") for name in imported - reviewing)


def test_rules_name_their_inputs():
    assert [rules.name for rules in (ROOT / "workflow/rules").iterdir() if "unpack(" in rules.read_text()] == []


def test_help_and_planning_import_no_heavy_library():
    heavy = "print(*sys.modules.keys() & {'torch', 'timm', 'stanza', 'matplotlib', 'duckdb', 'pyarrow'})"
    modules = "mimicap.pipeline.planning.reports, mimicap.pipeline.planning.messages"
    script = f"import sys, mimicap.pipeline.cli.main; {heavy}; import {modules}; {heavy}"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).splitlines() == ["", "pyarrow"]


def test_the_public_names():
    assert mimicap.__all__ == [
        "Captioner",
        "Family",
        "MimicapError",
        "Needs",
        "__version__",
        "caption",
        "load_features",
        "recast",
        "score",
    ]
    assert all(getattr(mimicap, name) for name in mimicap.__all__)


def test_the_manual_draws_the_real_rule_graph():
    drawn = subprocess.check_output([sys.executable, ROOT / "scripts/draw_rules.py"], text=True)
    assert "train --> predict" in drawn and drawn in (ROOT / "docs/architecture.md").read_text()
