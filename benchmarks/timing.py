"""Timers. A peer runs in a child process, so that a slow one can be stopped."""

import multiprocessing
import time
import tracemalloc
import warnings

import cvxpy as cp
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


def _solve(build, solver, pipe):
    warnings.simplefilter("ignore")
    try:
        pipe.send(best_of(lambda: build().solve(solver=solver), seconds=2.5))
    except (cp.SolverError, ValueError):  # the solver lacks these cones, or cannot set up
        pipe.send(None)


def fastest_cvxpy(build, objective):
    """The fastest solver's time from arrays to solution, even if only another one agrees."""
    context, found = multiprocessing.get_context("fork"), {}
    for solver in SOLVERS:
        ours, theirs = context.Pipe()
        child = context.Process(target=_solve, args=(build, solver, theirs))
        child.start()
        theirs.close()
        limit = 4 + 2 * min((seconds for seconds, _ in found.values()), default=150)
        if ours.poll(limit) and (result := ours.recv()) and result[1] is not None:
            found[solver] = result
        child.kill()
        child.join()
    if not any(abs(value / objective - 1) <= 1e-6 for _, value in found.values()):
        raise AssertionError(f"no solver agrees with the objective {objective}: {found}")
    winner = min(found, key=lambda solver: found[solver][0])
    return found[winner][0], winner.lower()
