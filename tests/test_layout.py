import ast
import subprocess
import sys
from pathlib import Path

import mimicap

ROOT = Path(__file__).parents[1]


def imports_under(folder):
    nodes = [node for file in (ROOT / folder).rglob("*.py") for node in ast.walk(ast.parse(file.read_text()))]
    plain = {alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names}
    return plain | {
        f"{node.module}.{alias.name}" for node in nodes if isinstance(node, ast.ImportFrom) for alias in node.names
    }


def test_models_import_nothing_but_torch_and_each_other():
    standard = ("abc", "collections", "contextlib", "dataclasses", "itertools", "math", "typing")
    assert {
        name for name in imports_under("model") if not name.startswith((*standard, "torch", "mimicap.model"))
    } == set()


def test_no_stage_knows_of_the_workflow():
    stages = ("datasets", "metrics", "pages", "readers", "report", "study", "text", "training", "video")
    above = ("snakemake", "mimicap.pipeline.planning", "mimicap.pipeline.cli", "mimicap.pipeline.config")
    assert {name for stage in stages for name in imports_under(f"pipeline/{stage}") if name.startswith(above)} == set()


def test_the_commands_are_imported_by_nothing_and_snakemake_only_by_the_workflow():
    packages = [
        f"pipeline/{path.name}" for path in (ROOT / "pipeline").iterdir() if path.is_dir() and path.name != "cli"
    ]
    imported = {name for package in packages for name in imports_under(package)}
    assert {name for name in imported if name.startswith(("snakemake", "mimicap.pipeline.cli"))} == set()


def test_help_and_planning_import_no_heavy_library():
    heavy = "print(*sys.modules.keys() & {'torch', 'timm', 'stanza', 'matplotlib', 'duckdb', 'pyarrow'})"
    modules = "mimicap.pipeline.planning.reports, mimicap.pipeline.planning.messages"
    script = f"import sys, mimicap.pipeline.cli.main; {heavy}; import {modules}; {heavy}"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).splitlines() == ["", "pyarrow"]


def test_the_public_names():
    assert mimicap.__all__ == ["MimicapError", "__version__", "caption", "score"]
    assert all(getattr(mimicap, name) for name in mimicap.__all__)
