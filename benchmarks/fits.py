"""Fits against their peers, each on several inputs."""

from functools import partial

import numpy as np
import peers
from problems import problem
from sklearn.datasets import load_digits, make_moons
from sklearn.model_selection import ParameterGrid
from sklearn.svm import SVC, LinearSVC
from timing import best_of, cvxpy_times, row

from rsvm import RobustSVC, UncertainData, fit_grid

# The mean deviation of the noise, the share of positives, and C. Each case has its own seed.
CASES = [(0.1, 0.5, 1), (0.144, 0.45, 1), (0.05, 0.3, 100), (0.144, 0.45, 0.01)]
GRID = {"C": [0.003, 0.05, 1, 20], "epsilon": [0.01, 0.05, 0.1, 0.18, 0.24, 0.4]}


def fit(name, X, y, fields, **params):
    return RobustSVC(name, **params).fit(UncertainData(X, **fields), y)


def against_cvxpy(name, m, n, seed, target="", correlated=False, grid=None, cases=CASES, **params):
    times, solvers, winners = [], peers.SOLVERS, {}
    for k, (noise, share, C) in enumerate(cases):
        X, y, fields = problem(name, m, n, len(CASES) * seed + k, noise, correlated, share)

        def work(X=X, y=y, fields=fields, C=C):
            if grid is None:
                return [fit(name, X, y, fields, C=C, **params)]
            return fit_grid(RobustSVC(name), UncertainData(X, **fields), y, grid)

        work()  # loads the compiled code
        ours, models = best_of(work, 0.4)
        assert all(model.solver_ == "native" for model in models)
        points = ParameterGrid(grid or {"C": [C]})
        builds = [partial(peers.program, name, X, y, fields, **params, **each) for each in points]
        found = cvxpy_times(builds, [model.objective_ for model in models], solvers)
        winner, theirs = next(iter(found.items()))
        # A solver that took three times as long on the first case is not timed again.
        solvers = solvers if k else [solver for solver in found if found[solver] < 3 * theirs]
        times.append((ours, theirs))
        winners[winner.lower()] = None
    details = "".join(f", {k}={v:g}" for k, v in params.items()) + ", full cov" * correlated
    details += ", a grid of 24" * bool(grid)
    ours, theirs = np.transpose(times)
    row(f"`{name}`{details}, {m:,} x {n:,}", ours, ", ".join(winners), theirs, target)


def grids(seed):
    against_cvxpy("chebyshev", 200, 10, seed, "30x", grid=GRID)
    against_cvxpy("bernstein_box", 200, 10, seed, "60x", grid=GRID)


def cones(seed):
    against_cvxpy("chebyshev", 5000, 30, seed, "100x; 200x")
    against_cvxpy("bernstein", 5000, 30, seed, "100x; 200x")
    against_cvxpy("bernstein_box", 1000, 20, seed, "100x; 200x")
    against_cvxpy("chebyshev", 1000, 20, seed, "50x", correlated=True)
    against_cvxpy("chebyshev_box", 1000, 10, seed, correlated=True)
    against_cvxpy("chernoff", 300, 10, seed)


def linear(seed):
    for name in ("nominal", "ball", "interval"):
        against_cvxpy(name, 5000, 30, seed, "10x")
    against_cvxpy("ball_lp", 5000, 30, seed, "10x", p=np.inf)
    against_cvxpy("polyhedral", 1000, 20, seed, "3x")


def small(seed):
    names = ["nominal", "ball", "interval", "chebyshev", "bernstein_box", "polyhedral", "chernoff"]
    for name in names:
        against_cvxpy(name, 200, 2, seed, "2x")


def wide(seed):
    for name in ("nominal", "interval", "chebyshev"):
        against_cvxpy(name, 200, 1000, seed, "2x", cases=CASES[:2])


def against(work, peer, target, pairs):
    """For pairs of functions, ours first."""
    times = [[(each(), best_of(each, 0.4)[0])[1] for each in pair] for pair in pairs]
    ours, theirs = np.transpose(times)
    row(work, ours, peer, theirs, target)


def plain(seed):
    def with_svc(kernel, X, y, C):
        return [partial(kind(kernel=kernel, C=C).fit, X, y) for kind in (RobustSVC, SVC)]

    X, y = load_digits(return_X_y=True)
    for kernel in ("linear", "rbf"):
        pairs = (
            with_svc(kernel, X / unit, y, C) for unit, C in [(1, 1), (16, 0.1), (16, 1), (16, 10)]
        )
        against(f"`nominal`, {kernel}, ten digits", "SVC", "0.8x", pairs)
    moons = [
        with_svc("rbf", *make_moons(1000, noise=2 * noise, random_state=len(CASES) * seed + k), C)
        for k, (noise, _, C) in enumerate(CASES)
    ]
    against("`nominal`, rbf, 1,000 moons", "SVC", "0.8x", moons)

    def inputs(m):
        for k, (_, share, C) in enumerate(CASES):
            yield *problem("nominal", m, 30, len(CASES) * seed + k, share=share)[:2], C

    liblinear = partial(LinearSVC, loss="hinge", max_iter=10**7, random_state=0)
    pairs = [
        [partial(kind(C=min(C, 1)).fit, X, y) for kind in (RobustSVC, liblinear)]
        for X, y, C in inputs(5000)
    ]
    against("`nominal`, 5,000 x 30, C up to 1", "liblinear", "3x", pairs)
    pairs = (
        [partial(RobustSVC(C=1e-3).fit, X, y), partial(rehline, X, y, 1e-3)]
        for X, y, _ in inputs(100_000)
    )
    against("`nominal`, 100,000 x 30, C = 0.001", "ReHLine", "1x", pairs)


def rehline(X, y, C):
    from rehline import plqERM_Ridge

    return plqERM_Ridge({"name": "svm"}, C=C, tol=1e-4, max_iter=10**6).fit(
        np.c_[X, np.ones(len(y))], y
    )
