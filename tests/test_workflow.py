"""The workflow, run for real on a copy of the project."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pandas as pd
import pytest

from rsvm.formulations import FORMULATIONS
from rsvm.noise import LAWS
from rsvm.study import reference
from rsvm.study.catalogue import FIGURES, SUMMARIES

ROOT = Path(__file__).parents[1]
DATA = ("data/examples", "data/public")
QUICK = ["--configfile", "config/quick.yaml"]
pytestmark = pytest.mark.xdist_group("workflow")


def copy_project(folder):
    for name in ("rsvm", "workflow", "config", "envs", "profiles", "docs/examples", *DATA):
        shutil.copytree(ROOT / name, folder / name)
    shutil.copy(ROOT / "Snakefile", folder)
    return folder


def start(folder, *arguments, stdout=subprocess.PIPE):
    return subprocess.Popen(
        [sys.executable, "-m", "snakemake", *arguments],
        cwd=folder,
        env=os.environ | {"PYTHONPATH": str(folder)},
        stdout=stdout,
        stderr=subprocess.STDOUT,
        text=True,
        start_new_session=True,
    )


def snakemake(folder, *arguments, fails=False):
    process = start(folder, *arguments)
    output = process.communicate(timeout=500)[0]
    assert bool(process.returncode) == fails, output
    return output


def planned(folder, *flags):
    return set(re.findall(r"^(?:local)?rule (\w+):", snakemake(folder, "-n", *QUICK, *flags), re.M))


def products(folder):
    results = folder / "results/quick"
    files = [*results.glob("tables/[!.]*"), *results.glob("figures/[!.]*")]
    return {file.relative_to(results): file.read_bytes() for file in files}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = copy_project(tmp_path_factory.mktemp("project"))
    snakemake(folder, "--cores", "2", *QUICK)
    return folder


def test_the_quick_study_makes_everything(project):
    made = set(map(str, products(project)))
    assert {f"figures/{name}.{kind}" for name in FIGURES for kind in ("pdf", "png", "csv")} <= made
    assert {f"tables/{name}.{kind}" for name in SUMMARIES for kind in ("csv", "md", "tex")} <= made
    report = (project / "results/quick/report.html").read_text(encoding="utf-8")
    assert report.count("data:image/png") == len(FIGURES) and "http" not in report.split("<img")[0]
    assert not re.search(r"\bnan\b", re.sub(r"base64,[^>]*", "", report))
    links = set(re.findall(r'href="#(.*?)"', report))
    assert len(links) > len(FIGURES) + len(SUMMARIES) and links <= set(
        re.findall(r'id="(.*?)"', report)
    )


def test_its_verdicts(project):
    runs = pd.read_csv(project / "results/quick/tables/runs.csv")
    assert set(runs.formulation) == set(FORMULATIONS) and set(runs.noise) == set(LAWS)
    assert set(runs.status) == {"ok"} and runs.gap.max() <= 1e-8
    assert (runs.solver == "native").mean() >= 0.99
    promised = runs[runs.guaranteed]
    assert set(promised.verdict) == {"holds", "undecided"}
    assert (promised.violation_exact <= promised.bound + 1e-8).all()
    assert not (promised.conservativeness < 0.995).any()
    assert (runs.violation_exact <= runs.violation_max_high).all()
    fits = runs[~runs.collapsed]
    for control in (
        (fits.noise == "comonotone") & (fits.formulation == "bernstein") & (fits.epsilon < 0.1),
        (fits.formulation == "ball") & (fits.noise == "comonotone") & (fits.eta < 1) & (fits.p > 2),
        (fits.dataset == "overlapping_2") & (fits.formulation == "interval") & (fits.eta < 1),
    ):
        assert set(fits[control].verdict) == {"violated"} and not fits[control].guaranteed.any()


def test_its_numbers_are_the_committed_ones(project):
    """After a change that is meant to move them, `make reference` rewrites both references."""
    tables = sorted(project.glob("results/quick/tables/*.csv"))
    own = {path.name.split(".")[0] for path in ROOT.glob("tests/reference/tables/*")}
    assert "runs" in own
    for folder, mine in (("tests/reference", True), ("results/reference", False)):
        some = [path for path in tables if (path.stem in own) == mine]
        assert reference.differences(some, ROOT / folder) == []


def test_a_changed_config_reruns_without_snakemakes_records(project, tmp_path):
    folder = shutil.copytree(
        project, tmp_path / "copy", ignore=shutil.ignore_patterns(".snakemake")
    )
    assert planned(folder) == set()
    assert "train_models" not in planned(folder, "--config", "draws=99") >= {"sample_violations"}


def test_two_runs_do_not_write_one_folder(project, tmp_path):
    first = start(copy_project(tmp_path), "--cores", "1", *QUICK, stdout=subprocess.DEVNULL)
    try:
        while not list(tmp_path.glob("results/quick/logs/*")):
            assert first.poll() is None
            time.sleep(0.02)
        assert "another run" in snakemake(tmp_path, *QUICK, "--config", "seeds=2", fails=True)
    finally:
        os.killpg(first.pid, signal.SIGKILL)
        first.communicate()


def test_an_edited_lock_file_is_another_conda_environment(tmp_path):
    def environment():
        """What Snakemake hashes to name the environment's folder."""
        folder = Path(
            snakemake(tmp_path, "-s", "show.smk", "-n").split("env: ")[1].split("\n")[0]
        ).parent
        return [path.read_bytes() for path in sorted(folder.glob("rsvm.*"))]

    (copy_project(tmp_path) / "show.smk").write_text(
        'include: "workflow/Snakefile"\n'
        'print("env:", Path("workflow/rules", str(workflow.get_rule("verify").conda_env)))\n'
        "rule nothing:\n    input: []"
    )
    before = environment()
    assert len(before) == 2 and environment() == before
    with open(tmp_path / "envs/requirements.lock", "a") as lock:
        lock.write("six==1.17.0\n")
    assert environment() != before


def test_it_is_clean_and_has_nothing_left_to_do(project):
    assert "Nothing to be done" in snakemake(project, "--cores", "2", *QUICK)
    assert "in a good condition" in snakemake(project, "--lint", *QUICK)
    snakemake(project, *QUICK, "--report", "snakemake.html")
    assert (project / "snakemake.html").stat().st_size > 100_000


def test_a_killed_run_resumes_to_the_same_bytes_on_one_core(project, tmp_path):
    process = start(copy_project(tmp_path), "--cores", "2", *QUICK, stdout=subprocess.DEVNULL)
    while len(list(tmp_path.glob("results/quick/logs/train/*"))) < 2:
        assert process.poll() is None
        time.sleep(0.02)
    os.killpg(process.pid, signal.SIGKILL)
    process.communicate()
    assert not (tmp_path / "results/quick/tables/runs.csv").exists()
    snakemake(tmp_path, "--cores", "1", *QUICK)
    ours, theirs = products(tmp_path), products(project)
    assert [name for name in theirs if ours.get(name) != theirs[name]] == []


def test_verify_names_what_differs(project):
    snakemake(project, "update_reference", *QUICK)
    assert "agree with the reference" in snakemake(project, "verify", *QUICK)
    path = project / "results/reference/tables/crossing.csv"
    path.write_text(path.read_text().replace("0.2076", "0.2376"))
    assert "crossing.csv: closed_form differs" in snakemake(project, "verify", *QUICK, fails=True)


def test_plugins_join_and_a_new_dataset_changes_no_other_row(project):
    config = {
        "name": "own",
        "plugins": ["docs/examples/budget.py", "docs/examples/hoeffding.py"],
        "formulations": ["budget", "chebyshev", "hoeffding"],
        "focus": {"dataset": "overlapping_2"},
        "regimes": {"datasets": [{"geometry": "overlapping", "n": 2}], "levels": 1, "repeats": 1},
        "knobs": {"budget": {"gamma": ["5e-1", 2]}},
        "datasets": [
            {"geometry": "separable", "n": 2, "noises": ["triangular"]},
            {"geometry": "overlapping", "n": 2, "noises": ["uniform_box"]},
        ],
    }
    (project / "own.json").write_text(json.dumps(config))
    snakemake(project, *QUICK, "own.json", "--cores", "2")
    own, quick = (pd.read_csv(project / f"results/{n}/tables/runs.csv") for n in ("own", "quick"))
    budget = own[(own.formulation == "budget") & (own.eta == 1)]
    assert list(budget.groupby("model").guaranteed.mean()) == [0, 1]
    assert set(budget[budget.guaranteed].verdict) == {"holds"}
    assert set(own.noise) == {"triangular", "uniform_box"}
    shared = "dataset == 'overlapping_2' and formulation == 'chebyshev'"
    assert own.query(shared).to_csv(index=False) == quick.query(shared).to_csv(index=False)
    reached = {
        path.stem
        for path in project.glob("results/own/[tf]*/*.csv")
        if "hoeffding" in path.read_text()
    }
    assert reached >= {*FIGURES, *SUMMARIES} - {
        "violation_eta", "frontier", "replicates", "nonlinear",
        "datasets", "crossing", "estimated", "imputation", "findings", "regime_winners",
    }  # fmt: skip


def test_a_table_levels_and_a_baseline_enter_by_the_config_and_edits_rerun_them(project):
    table, rule = project / "mine.csv", project / "my_rule.py"
    pd.read_csv(ROOT / "data/public/wine.csv").iloc[:130, [0, 6, 12, 13]].to_csv(table, index=False)
    rule.write_text("from sklearn.naive_bayes import GaussianNB as Rule\n")
    (project / "my_rules.py").write_text("from my_rule import Rule\n")
    mine = {"file": "mine.csv", "label": "cultivar"}
    config = {
        "name": "mine",
        "formulations": ["nominal", "interval"],
        "sizes": {"noise": [0.1, 0.3]},
        "datasets": [mine | {"noises": ["uniform_box"]}],
        "regimes": {"datasets": [mine], "levels": [1], "shapes": ["equal"]},
        "baselines": {"bayes": {"estimator": "my_rules.Rule"}, "forest": None},
        "labels": {"mine": "<b>50% $x^$"},
    }
    (project / "mine.json").write_text(json.dumps(config))
    snakemake(project, *QUICK, "mine.json", "--cores", "2")
    runs, regimes = (
        pd.read_csv(project / f"results/mine/tables/{k}.csv") for k in ("runs", "regimes")
    )
    assert set(runs.level) == {0.1, 0.3} and set(runs.dataset) == set(regimes.dataset) == {"mine"}
    assert regimes.error[regimes.method == "bayes"].between(0.01, 0.3).sum() == 4
    report = (project / "results/mine/report.html").read_text(encoding="utf-8")
    assert (
        "&lt;b&gt;50%" in report
        and "<b>" not in report
        and "Violation against the risk" not in report
    )
    rule.write_text("from sklearn.naive_bayes import BernoulliNB as Rule\n")
    assert "train_models" not in planned(project, "mine.json") >= {"run_regimes"}
    table.write_text(table.read_text().replace("14.23", "14.24"))
    os.utime(table, (0, 0))
    assert "generate_dataset" in planned(project, "mine.json")


def test_an_edit_reruns_what_it_affects_and_no_more(project):
    def edit(name):
        with open(project / name, "a") as file:
            file.write("# edited\n")

    edit("rsvm/study/figures/price.py")
    assert planned(project) == {"draw_figure", "write_report", "all"}
    output = snakemake(project, "figure_price", *QUICK)
    assert output.count("rule draw_figure:") == 1
    edit("rsvm/formulations/chebyshev.py")
    assert "train_models" in planned(project) and "generate_dataset" not in planned(project)


def test_a_bad_config_stops_before_any_job(tmp_path):
    output = snakemake(copy_project(tmp_path), "--config", "seds=3", fails=True)
    assert "seds: unknown key" in output and not (tmp_path / "results").exists()
