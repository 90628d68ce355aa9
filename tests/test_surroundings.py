"""The declared dependencies, the citation and the benchmark's peers."""

import re
import subprocess
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest
import yaml
from packaging.requirements import Requirement

import rsvm

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
DECLARED = {each.name: each.specifier for each in map(Requirement, PROJECT["dependencies"])}


@pytest.mark.parametrize(
    "name, broken", [("cvxpy", "1.7"), ("scikit-learn", "1.7.2"), ("snakemake", "9.1.3")]
)
def test_versions_that_give_wrong_results_are_ruled_out(name, broken):
    assert broken not in DECLARED[name]


def test_every_dependency_is_used():
    source = "\n".join(path.read_text() for path in ROOT.glob("rsvm/**/*.py"))
    modules, known = (
        set(re.findall(r"(?m)^ *(?:from|import) (\w+)", source)),
        packages_distributions(),
    )
    used = {name.lower().replace("_", "-") for module in modules for name in known.get(module, [])}
    assert DECLARED.keys() - used == {"clarabel"}  # which CVXPY calls


def test_the_citation_names_this_version_and_the_survey():
    citation = yaml.safe_load((ROOT / "CITATION.cff").read_text())
    assert citation["version"] == rsvm.__version__ == PROJECT["version"]
    assert citation["references"][0]["doi"] in (ROOT / "README.md").read_text()


def test_the_benchmark_refuses_to_run_without_a_peer():
    code = (
        "import cvxpy, runpy, sys; cvxpy.installed_solvers = lambda: ['CLARABEL']; "
        "sys.argv[1:] = ['linear']; runpy.run_path('run.py', run_name='__main__')"
    )
    command = [sys.executable, "-c", code]
    done = subprocess.run(
        command, cwd=ROOT / "benchmarks", capture_output=True, text=True, timeout=30
    )
    assert done.returncode and "ECOS" in done.stderr and not done.stdout
