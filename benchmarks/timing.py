"""Timers. A peer runs in a child process, so that a slow one can be stopped."""

import multiprocessing
import time
import tracemalloc
import warnings

import cvxpy as cp
import numpy as np
from peers import SOLVERS


def best_of(work, seconds=1.5, most=25):
    """The least time of up to `most` runs within about `seconds`, and the last result."""
    times = []
    while not times or (len(times) < most and sum(times) < seconds):
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
    return min(times), result


def peak_bytes(work):
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def _solve(builds, solver, pipe):
    warnings.simplefilter("ignore")
    try:
        pipe.send(best_of(lambda: [build().solve(solver=solver) for build in builds], seconds=0.7))
    except (cp.SolverError, ValueError):  # the solver lacks these cones, or cannot set up
        pipe.send(None)


def cvxpy_times(builds, objectives, solvers=SOLVERS):
    """Each solver's time from arrays to all these solutions, the fastest first.

    One must agree with the objectives, but the others count even if they do not.
    """
    context, found = multiprocessing.get_context("fork"), {}
    for solver in solvers:
        ours, theirs = context.Pipe()
        child = context.Process(target=_solve, args=(builds, solver, theirs))
        child.start()
        theirs.close()
        limit = 1.5 + 2 * min((seconds for seconds, _ in found.values()), default=150)
        if ours.poll(limit) and (result := ours.recv()) and None not in result[1]:
            found[solver] = result
        child.kill()
        child.join()
    if not any(np.allclose(values, objectives, 1e-6, 0) for _, values in found.values()):
        if len(solvers) < len(SOLVERS):
            return cvxpy_times(builds, objectives)
        raise AssertionError(f"no solver agrees with the objectives {objectives}: {found}")
    return dict(sorted(((k, v[0]) for k, v in found.items()), key=lambda pair: pair[1]))


def fastest_cvxpy(build, objective):
    solver, seconds = next(iter(cvxpy_times([build], [objective]).items()))
    return seconds, solver.lower()


def row(work, ours, peer="", theirs=None, target=""):
    """A line of the table. Of several times it shows the medians, and the worst ratio."""
    against = " | "
    if theirs is not None:
        ratios = np.divide(theirs, ours)
        digits = 0 if np.median(ratios) >= 20 else 1 if np.median(ratios) >= 2 else 2
        against = f"{1000 * np.median(theirs):,.1f} | {np.median(ratios):,.{digits}f}x"
        against += f" ({ratios.min():,.{digits}f}x)" if ratios.size > 1 else ""
    print(f"| {work} | {1000 * np.median(ours):,.1f} | {peer} | {against} | {target} |", flush=True)
