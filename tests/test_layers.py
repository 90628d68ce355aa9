"""Imports point one way, in whatever form they are written."""

import ast
from importlib.util import resolve_name
from pathlib import Path

import pytest

import rsvm

ROOT = Path(rsvm.__file__).parent
# The lowest first. Those on one line do not import each other.
LAYERS = [
    "arrays errors knobs phrases process progress project schema threads __version__",
    "compiled",
    "stacks",
    "bernstein data",
    "sets",
    "solvers kernels noise",
    "formulations",
    "estimators",
    "preprocessing",
    "evaluation",
    "selection reading reporting",
    "tables study",
    "cli",
]
LEVEL = {name: level for level, line in enumerate(LAYERS) for name in line.split()}


def packages_used(source, package):
    """Those of rsvm that the code imports. What cannot be told counts as the highest."""
    for node in ast.walk(ast.parse(source)):
        targets = []
        if isinstance(node, ast.Import):
            targets = [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            targets = [f"{module}.{alias.name}" for alias in node.names]
        elif isinstance(node, ast.Call) and ast.unparse(node.func).endswith(
            ("import_module", "__import__")
        ):
            text = ast.unparse(node.args[0]).replace("{__name__}", package).lstrip("f")
            targets = [resolve_name(text[1:-1], package) if text[0] in "'\"" else "rsvm"]
        for top, _, rest in (target.partition(".") for target in targets):
            if top == "rsvm":
                name = rsvm._HOMES.get(rest, rest).split(".")[0]
                yield name if name in LEVEL else "cli"


def test_no_package_imports_from_above_or_beside():
    imports = set()
    for path in set(ROOT.rglob("*.py")) - {ROOT / "__init__.py"}:
        parts = path.relative_to(ROOT.parent).with_suffix("").parts
        used = packages_used(path.read_text(encoding="utf-8"), ".".join(parts[:-1]))
        imports |= {(parts[1], name) for name in used if name != parts[1]}
    assert len(imports) > 30
    assert [(user, used) for user, used in imports if LEVEL[used] >= LEVEL[user]] == []


@pytest.mark.parametrize(
    "source",
    [
        "import os, rsvm.tables.model as model",
        "import rsvm",
        "from rsvm import tables",
        "from rsvm import (\n    load_model,\n)",
        "from rsvm import *",
        "from .. import tables",
        "from ..tables.model import TableModel",
        "def late():\n    from rsvm.tables import model",
        "importlib.import_module('rsvm.tables')",
        "import_module('..tables', __package__)",
        "import_module(f'rsvm.{name}')",
        "__import__(name)",
    ],
)
def test_every_form_of_import_is_seen(source):
    assert max(LEVEL[name] for name in packages_used(source, "rsvm.sets")) >= LEVEL["tables"]
