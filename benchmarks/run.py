"""Time rsvm beside its peers, on one thread: python benchmarks/run.py [SECTION ...] [--seed N]."""

import os

os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = "1"

import argparse
import subprocess
import sys
import tempfile
import warnings
from functools import partial
from importlib.util import find_spec
from itertools import product
from pathlib import Path

import cvxpy as cp
import numpy as np
import pandas as pd
import peers
import pygmmis
from fits import cones, fit, grids, linear, plain, small, wide
from problems import classes, problem, skewed, subjects
from scipy.special import ndtr
from sklearn.datasets import make_moons
from sklearn.model_selection import GridSearchCV
from sklearn.svm import SVC, SVR, LinearSVC
from timing import best_of, fastest_cvxpy, peak_bytes, row

from rsvm import (
    Deconvolver,
    RobustSVC,
    RobustSVR,
    UncertainData,
    exact_rates,
    read_table,
    violation_rates,
)
from rsvm.bernstein import nu
from rsvm.noise import LAWS
from rsvm.preprocessing.conditionals import Observations
from rsvm.preprocessing.mixture import Mixture, Shrinkage, em_step


def scale(seed):
    for name, m, n in (("chebyshev", 5000, 30), ("bernstein_box", 1000, 20)):
        usual, _ = best_of(partial(fit, name, *problem(name, m, n, seed)))
        ours, model = best_of(partial(fit, name, *problem(name, m, n, seed, noise=1.5)))
        assert model.collapsed_
        row(f"`{name}` collapsing, {m:,} x {n}", ours, "not collapsing", usual, "0.5x")
    times = []
    for m in (100_000, 1_000_000):
        arrays = problem("chebyshev", m, 20, seed)
        times.append(best_of(partial(fit, "chebyshev", *arrays), seconds=8, most=3)[0])
        memory = 1 + peak_bytes(partial(fit, "chebyshev", *arrays)) / (2 * arrays[0].nbytes)
        growth = f"{times[-1] / times[0]:.1f}x the time; " * (len(times) - 1)
        target = "15x; 5x" * (len(times) - 1)
        row(
            f"`chebyshev`, {m:,} x 20: {growth}memory {memory:.1f}x the input",
            times[-1],
            target=target,
        )


def sampling(seed):
    X, y, std, _ = classes(500, 10, seed, noise=0.2)
    data = UncertainData(X, std=std).with_bounds(np.sqrt(3))
    grid = [(C, e) for C in np.geomspace(0.01, 100, 10) for e in np.geomspace(0.05, 0.5, 20)]
    models = [RobustSVC("chebyshev", C=C, epsilon=e).fit(data, y) for C, e in grid]

    def redrawing(model, draw):
        w, margin = model.coef_[0], y * model.decision_function(X)
        for i in np.split(np.arange(500), 50):
            moved = (
                margin[i, None]
                + (draw((10, 10_000, 10)) @ (y[i, None] * std[i] * w)[..., None])[..., 0]
            )
            for level in (1 - model.slack_[i, None], 1, 0):
                (moved < level).mean(axis=1)

    rng = np.random.default_rng(seed)
    uniform = partial(rng.uniform, -np.sqrt(3), np.sqrt(3))
    for noise, draw in (("gaussian", rng.standard_normal), ("uniform_box", uniform)):
        rates = partial(violation_rates, models, data, y, noise=noise)
        # The loop does the same work for every model, so a tenth of them is timed.
        theirs = (
            10 * best_of(lambda draw=draw: [redrawing(model, draw) for model in models[::10]])[0]
        )
        work = f"`violation_rates`, {noise}, 200 models x 500 x 10 x 10,000 draws"
        row(work, best_of(rates)[0], "NumPy, redrawing", theirs, "50x")
    for draws in (10_000, 1_000_000):
        rates = partial(
            violation_rates, models[::20], data[:50], y[:50], noise="gaussian", n_samples=draws
        )
        row(
            f"10 models x 50 x 10 x {draws:,} draws: {peak_bytes(rates) / 1e6:.1f} MB",
            best_of(rates)[0],
        )
    for noise, n in product(("uniform_box", "beta_box"), (30, 100)):
        points, labels, errors, _ = classes(500, n, seed)
        stated = LAWS[noise].describe(points, errors)
        exact = partial(exact_rates, RobustSVC().fit(stated, labels), stated, labels, noise=noise)
        row(f"`exact_rates`, {noise}, 1 model x 500 x {n}", best_of(exact)[0])


def beyond(seed):
    for m in (1000, 20_000):
        X, y = make_moons(m, noise=0.1, random_state=seed)
        if m > 1000:
            ours, _ = best_of(partial(RobustSVC(kernel="rbf").fit, X, y))
            row(f"`nominal`, rbf, {m:,} moons", ours, "SVC", best_of(partial(SVC().fit, X, y))[0])
        data = UncertainData(X, std=0.05 * X.std(axis=0))
        model = RobustSVC("chebyshev", kernel="rbf", noise="gaussian")
        ours, work = best_of(partial(model.fit, data, y))[0], f"`chebyshev`, rbf, {m:,} moons"
        if m > 1000:
            row(
                f"{work}: {peak_bytes(partial(model.fit, data, y)) / 1e9:.1f} GB",
                ours,
                target="4 GB",
            )
            continue
        image = model.features_.moment_image(data)
        build = partial(peers.program, "chebyshev", image.X, 2.0 * y - 1, {"cov": image.cov})
        row(work, ours, *fastest_cvxpy(build, model.objective_)[::-1], "20x")
    for work, kernel, (X, y) in (
        ("4 classes, 10,000 x 20", "linear", _four_classes(seed)),
        ("rbf, 5,000 x 5", "rbf", classes(5000, 5, seed)[:2]),
        ("rbf, 20,000 x 10", "rbf", classes(20_000, 10, seed)[:2]),
        ("poly, 2,000 x 30", "poly", classes(2000, 30, seed)[:2]),
        ("150 x 4", "linear", classes(150, 4, seed)[:2]),
    ):
        ours, _ = best_of(partial(RobustSVC(kernel=kernel).fit, X, y))
        row(f"`nominal`, {work}", ours, "SVC", best_of(partial(SVC(kernel=kernel).fit, X, y))[0])
    for m, n in ((500, 5), (2000, 30)):
        X, _, _, rng = classes(m, n, seed)
        target = np.sin(X[:, 0]) + rng.normal(size=m) / 3
        fits = (partial(kind(kernel="rbf").fit, X, target) for kind in (RobustSVR, SVR))
        ours, theirs = (best_of(fit)[0] for fit in fits)
        row(f"`RobustSVR`, rbf, {m:,} x {n}", ours, "SVR", theirs)
    X, y, test, right = skewed(2000, 10, seed)
    theirs, svc = best_of(partial(SVC(gamma="auto").fit, X, y))
    for name, law in (("nominal", None), ("chebyshev", "gaussian")):
        model = RobustSVC(name, kernel="rbf", gamma="auto", noise=law)
        ours = best_of(partial(model.fit, UncertainData(X, std=1e-3), y))[0]
        work = f"`{name}`, rbf, skewed 2,000 x 10: accuracy {model.score(test, right):.3f}"
        row(work, ours, f"SVC, {svc.score(test, right):.3f}", theirs)
    for m in (200, 5000):
        X, _, std, rng = classes(m, 10, seed)
        target, data = (
            X @ rng.normal(size=10) / 3 + rng.normal(size=m) / 3,
            UncertainData(X, std=std),
        )
        theirs, _ = best_of(partial(SVR(kernel="linear").fit, X, target))
        row(
            f"`RobustSVR`, {m:,} x 10",
            best_of(partial(RobustSVR().fit, X, target))[0],
            "SVR",
            theirs,
        )
        ours, model = best_of(partial(RobustSVR().fit, data, target))
        theirs, peer = fastest_cvxpy(partial(peers.regression, X, target, std), model.objective_)
        row(f"`RobustSVR`, chebyshev, {m:,} x 10", ours, peer, theirs)


def _four_classes(seed):
    X, y, _, rng = classes(10_000, 20, seed)
    other = rng.choice([-1, 1], len(y))
    return X + np.outer(other, rng.normal(size=20) / 3), y + 2 * other


def replicates(seed):
    """Chebyshev's promise at epsilon 0.1, against the true law, on 20 datasets of each shape."""
    for m, k, n in ((8, 2, 3), (40, 2, 60), (30, 2, 400), (60, 3, 500)):
        for uneven in (False, True):
            rates, times = [], []
            for repeat in range(20):
                rows, groups, y, means, std = subjects(m, k, n, [seed, repeat], uneven)
                seconds, model = best_of(partial(_from_replicates, rows, groups, y), most=1)
                times.append(seconds)
                if not model.collapsed_:
                    clearance = y * model.decision_function(means) - 1 + model.slack_
                    rates.append(ndtr(-clearance / (std * np.linalg.norm(model.coef_))))
            found = f"mean rate {np.mean(rates):.4f}, {np.mean(np.greater(rates, 0.1)):.1%} over"
            work = f"{m} x {k} x {n}, {'uneven' if uneven else 'equal'}: {len(rates)} fit, {found}"
            row(work, np.median(times))


def _from_replicates(rows, groups, y):
    return RobustSVC().fit(UncertainData.from_replicates(rows, groups), y)


def calls(seed):
    for m, n in ((200, 2), (5000, 30)):
        row(
            f"`best_case`, {m:,} x {n}",
            best_of(partial(fit, "best_case", *problem("ball", m, n, seed)))[0],
        )
    X, y, _, rng = classes(2000, 15, seed)
    lo, v = rng.uniform(-0.2, 0, 100_000), rng.uniform(0.05, 0.9, 100_000)
    row("`nu`, 100,000 exact means", best_of(lambda: nu(lo, lo, v))[0])
    row("`nu`, 100,000 intervals of means", best_of(lambda: nu(lo, lo + 0.3, v))[0])
    new, grid = rng.normal(size=(100_000, 15)), {"C": [0.01, 0.1, 1, 10]}
    ours, svc, liblinear = RobustSVC().fit(X, y), SVC(kernel="linear"), LinearSVC().fit(X, y)
    theirs, _ = best_of(lambda: liblinear.predict(new))
    row("`predict`, 100,000 x 15", best_of(lambda: ours.predict(new))[0], "LinearSVC", theirs)
    means, labels = rng.normal(size=(50, 50)) / 2, np.arange(100_000) % 50
    many = UncertainData(rng.normal(size=(100_000, 50)) + means[labels], std=0.1)
    model = RobustSVC().fit(many[:5000], labels[:5000])
    for call in ("predict", "flip_bound"):
        work = partial(getattr(model, call), many)
        size = peak_bytes(work) / 1e6
        row(f"`{call}`, 50 classes, 100,000 x 50: {size:.0f} MB", best_of(work)[0])
    searches = [best_of(partial(GridSearchCV(model, grid).fit, X, y))[0] for model in (ours, svc)]
    row("`GridSearchCV`, 20 fits of 2,000 x 15", searches[0], "SVC", searches[1])

    def python(*arguments):
        run = partial(subprocess.run, [sys.executable, *arguments], check=True, capture_output=True)
        return best_of(run, seconds=3)[0]

    imports = [python("-c", code) for code in ("from rsvm import RobustSVC", "import sklearn.svm")]
    row("importing `RobustSVC`", imports[0], "sklearn.svm", imports[1])
    row("`import rsvm`", python("-c", "import rsvm"))


def deconvolving(seed):
    def observed(m, n, count):
        rng = np.random.default_rng(seed)
        true = (
            rng.normal(size=(m, n)) + 3 * rng.normal(size=(count, n))[rng.integers(count, size=m)]
        )
        std = 0.5 * np.exp(rng.normal(size=(m, n)))
        return UncertainData(true + std * rng.normal(size=(m, n)), std=std)

    data = observed(2000, 10, 4)
    rows, S = Observations(data.X, data.std**2), data.std[:, :, None] ** 2 * np.eye(10)
    prior = Mixture(np.full(4, 0.25), data.X[:4], np.tile(9 * np.eye(10), (4, 1, 1)))

    def peer(steps):
        gmm = pygmmis.GMM(K=4, D=10)
        gmm.amp[:], gmm.mean[:], gmm.covar[:] = prior.weights, prior.means, prior.covariances
        pygmmis.fit(gmm, data.X, covar=S, init_method="none", miniter=steps, maxiter=steps)

    ours = best_of(lambda: em_step(prior, rows.given(prior), Shrinkage(0)))[0]
    long, short = (best_of(partial(peer, steps), 6)[0] for steps in (22, 2))  # less its start-up
    row("A step of EM, 2,000 x 10, 4 components", ours, "pygmmis", (long - short) / 20, "10x")
    row(
        "`fit_transform`, 200 x 1,000",
        best_of(partial(Deconvolver().fit_transform, observed(200, 1000, 2)))[0],
        target="10 s",
    )
    for count in (1, 8):
        data = observed(1_000_000, 20, count)
        seconds, model = best_of(partial(Deconvolver().fit, data))
        row(f"`fit`, 1,000,000 x 20, {model.n_components_} chosen", seconds)
        work = partial(model.transform, data)
        size = (peak_bytes(work) + data.X.nbytes + data.std.nbytes) / 1e9
        row(
            f"Its `transform`, in {size:.1f} GB with the input",
            best_of(work)[0],
            target="60 s, 4 GB",
        )
    for m, n in ((200, 10), (5000, 30)):
        X, y, fields = problem("chebyshev", m, n, seed)
        times = (
            best_of(partial(fit, name, X, y, fields))[0] for name in ("expected_hinge", "chebyshev")
        )
        row(f"`expected_hinge`, {m:,} x {n}", next(times), "`chebyshev`", next(times))


def reading(seed):
    X, y, _, rng = classes(1_000_000, 20, seed)
    values = pd.DataFrame(X.round(6)).add_prefix("x")
    errors = pd.DataFrame(rng.uniform(0.01, 0.1, X.shape).round(6)).add_prefix("x")
    columns = values.join(errors.add_suffix("_err"))
    with tempfile.TemporaryDirectory() as folder:
        paths = Path(folder, "columns.csv"), Path(folder, "cells.csv")
        columns.assign(kind=y).to_csv(paths[0], index=False)
        (values.astype(str) + " ± " + errors.astype(str)).assign(kind=y).to_csv(
            paths[1], index=False
        )
        apart, joined = (best_of(partial(read_table, p, label="kind"), 25)[0] for p in paths)
        theirs = best_of(partial(pd.read_csv, paths[0]), 5)[0]
    row("`read_table`, 1,000,000 x 20 with errors", apart, "pandas' `read_csv` alone", theirs)
    row("The same with `±` cells", joined, "errors in columns", apart, "0.5x")


SECTIONS = {
    f.__name__: f
    for f in (
        grids,
        cones,
        linear,
        small,
        wide,
        plain,
        scale,
        sampling,
        beyond,
        calls,
        replicates,
        reading,
        deconvolving,
    )
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=", ".join(SECTIONS))
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    if unknown := set(arguments.sections) - set(SECTIONS):
        parser.error(f"no section is named {min(unknown)}")
    missing = set(peers.SOLVERS) - set(cp.installed_solvers())
    if missing := missing | {name for name in ["rehline"] if not find_spec(name)}:
        parser.error(
            f"a ratio needs every peer, and these are missing: {', '.join(sorted(missing))}"
        )
    warnings.simplefilter("ignore")
    print(
        "| Work | rsvm, ms | Peer | Peer, ms | Ratio (worst) | Target |\n|---|--:|---|--:|--:|---|"
    )
    for section in arguments.sections or SECTIONS:
        SECTIONS[section](arguments.seed)
