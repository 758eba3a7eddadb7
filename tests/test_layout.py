import ast
from pathlib import Path

ROOT = Path(__file__).parents[1]


def imports_under(folder):
    nodes = [node for file in (ROOT / folder).rglob("*.py") for node in ast.walk(ast.parse(file.read_text()))]
    plain = {alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names}
    return plain | {
        f"{node.module}.{alias.name}" for node in nodes if isinstance(node, ast.ImportFrom) for alias in node.names
    }


def test_models_import_nothing_but_torch_and_each_other():
    standard = ("abc", "collections", "dataclasses", "itertools", "math", "typing")
    assert {
        name for name in imports_under("model") if not name.startswith((*standard, "torch", "mimicap.model"))
    } == set()


def test_no_stage_knows_of_the_workflow():
    stages = ("datasets", "metrics", "readers", "report", "text", "training", "video")
    above = ("snakemake", "mimicap.pipeline.planning", "mimicap.pipeline.cli", "mimicap.pipeline.config")
    assert {name for stage in stages for name in imports_under(f"pipeline/{stage}") if name.startswith(above)} == set()
