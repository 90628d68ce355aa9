"""Imports point one way."""

import re
from pathlib import Path

import rsvm

LAYERS = [
    "arrays", "threads", "bernstein", "data", "sets", "solvers", "kernels", "noise", "formulations",
    "estimators", "evaluation", "study", "tables", "cli",
]  # fmt: skip


def test_no_package_imports_from_above():
    root = Path(rsvm.__file__).parent
    imports = {
        (path.relative_to(root).parts[0].removesuffix(".py"), target)
        for path in set(root.rglob("*.py")) - {root / "__init__.py"}
        for target in re.findall(r"(?:from|import) rsvm\.(\w+)", path.read_text(encoding="utf-8"))
    }
    assert len(imports) > 30
    assert [(user, used) for user, used in imports if LAYERS.index(used) > LAYERS.index(user)] == []
