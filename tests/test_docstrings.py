"""Every public name is documented, and the examples in the docstrings and the manual are true."""

import doctest
import inspect
import os
import pkgutil
import re
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest

import rsvm
from rsvm.formulations import Rows, Solution
from rsvm.reading.options import TableOptions
from rsvm.tables.fitting import fit_table
from rsvm.tables.model import TableModel
from rsvm.tables.model_file import save_model

ROOT = Path(__file__).parents[1]
NAMES = [m.name for m in pkgutil.walk_packages(rsvm.__path__, "rsvm.") if "__main__" not in m.name]
EXPORTED = [getattr(rsvm, name) for name in rsvm.__all__]
EXPORTED += [fit_table, save_model, TableModel, Rows, Solution, rsvm.bernstein.nu]


def members(owner):
    """The public functions, classes and properties that rsvm defines there, and within those."""
    for name, value in vars(owner).items():
        value = value.__func__ if isinstance(value, classmethod | staticmethod) else value
        target = getattr(value, "fget", None) or getattr(value, "func", None) or value
        home = owner.__name__ if inspect.ismodule(owner) else owner.__module__
        defined = inspect.isfunction(target) or inspect.isclass(target)
        if defined and not name.startswith("_") and target.__module__ == home:
            yield owner, name, value
            if inspect.isclass(value):
                yield from members(value)


def is_documented(owner, name, value):
    """A method may inherit its docstring, as `help` shows it; a class may not."""
    if inspect.isclass(value):
        return value.__doc__ and not value.__doc__.startswith(f"{name}(")
    owners = inspect.getmro(owner) if inspect.isclass(owner) else [owner]
    return any(getattr(vars(each)[name], "__doc__", None) for each in owners if name in vars(each))


def test_every_public_name_has_a_docstring():
    found = [member for name in NAMES for member in members(import_module(name))]
    assert len(found) > 500
    assert [f"{o.__name__}.{name}" for o, name, v in found if not is_documented(o, name, v)] == []


@pytest.mark.parametrize("thing", EXPORTED, ids=lambda thing: thing.__name__)
def test_what_users_call_explains_each_parameter(thing):
    methods = (
        [getattr(thing, name) for _, name, _ in members(thing)] if inspect.isclass(thing) else []
    )
    for each in filter(callable, [thing, *methods]):
        if inspect.isclass(each) and issubclass(each, Warning):
            continue
        wanted = set(inspect.signature(each).parameters) - {"self"}
        entries = re.findall(
            r"(?m)^([\w*, ]+?)(?: : .*)?$", inspect.getdoc(each).partition("---")[2]
        )
        assert wanted <= set(re.findall(r"\w+", " ".join(entries))), each


def test_the_examples_in_docstrings(monkeypatch):
    monkeypatch.chdir(ROOT)
    failed, tried = zip(*(doctest.testmod(import_module(name)) for name in NAMES), strict=True)
    assert sum(failed) == 0 and sum(tried) > 60


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=lambda p: p.name
)
def test_the_examples_in_the_manual(page, tmp_path, monkeypatch):
    for name in ("data", "docs", "results"):
        (tmp_path / name).symlink_to(ROOT / name)
    monkeypatch.chdir(tmp_path)
    blocks = re.findall(r"(?s)```(python|pycon)\n(.*?)```", page.read_text(encoding="utf-8"))
    names, runner = {}, doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE)
    for kind, code in blocks:
        if kind == "python":
            exec(code, names)
        else:
            test = doctest.DocTestParser().get_doctest(code, names, page.name, str(page), 0)
            assert runner.run(test, clear_globs=False).failed == 0
            names = test.globs
    assert blocks or re.search("```(console|yaml)", page.read_text(encoding="utf-8"))


def test_the_worked_example_prints_what_the_page_shows(tmp_path):
    (tmp_path / "data").symlink_to(ROOT / "data")
    page = (ROOT / "docs/own-data.md").read_text(encoding="utf-8")
    steps = re.findall(r"(?sm)^\$ (.*?)\n(.*?)(?=^\$ |^```)", page)
    path = {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}", "PYTHONUTF8": "1"}
    for command, shown in steps:
        shell = ["bash", "-c", f"({command}) 2>&1"]
        printed = subprocess.check_output(shell, cwd=tmp_path, env=os.environ | path).decode()
        flags = doctest.NORMALIZE_WHITESPACE | doctest.ELLIPSIS
        assert doctest.OutputChecker().check_output(shown, printed, flags), printed
    assert len(steps) > 5


def test_the_layout_in_the_manual_is_valid(tmp_path):
    page = (ROOT / "docs/tables.md").read_text(encoding="utf-8")
    (tmp_path / "l.yaml").write_text(re.search(r"(?s)```yaml\n(.*?)```", page)[1], encoding="utf-8")
    options = TableOptions(layout=tmp_path / "l.yaml")
    assert options.missing == ("-999",) and options.layout.features[0].error_unit == "mas"
