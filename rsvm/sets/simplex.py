"""The simplex method for each point's small linear program."""

import numpy as np

from rsvm.arrays import Array
from rsvm.compiled import compiled_strictly, packed

PIVOT = 1e-10
GAIN = 1e-12
# A ray whose gain is this small is the rounding of a direction on the edge of the domain.
RAY = 1e-9
# The dense methods cost n^3 a point. Past this many features, sparse general solvers win.
MAX_DENSE_FEATURES = 100


def maximise(G: Array, D: Array, room: Array) -> tuple[Array, Array]:
    """max G_i.d over D_i d <= room_i, and a maximiser. Rows of D have unit length; room >= 0."""
    if G.shape[1] <= MAX_DENSE_FEATURES:
        value, point = _walks(packed(G), packed(D.reshape(-1, *D.shape[-2:])), packed(room))
        if np.isnan(value).any() and not np.isnan(G).any():
            raise RuntimeError("the simplex method did not finish on a polytope")
        return value, point
    programs = zip(G, np.broadcast_to(D, (*room.shape, G.shape[1])), room, strict=True)
    values, points = zip(*(_highs(*each) for each in programs), strict=True)
    return np.array(values), np.array(points)


def _highs(g: Array, D: Array, room: Array) -> tuple[float, Array]:
    """One program, scaled so that HiGHS's absolute tolerances are relative ones."""
    from scipy.optimize import linprog
    from scipy.sparse import csr_array

    size, cost = room.max() or 1, -g / (np.abs(g).max() or 1)
    tight = {f"{side}_feasibility_tolerance": 1e-10 for side in ("primal", "dual")}
    result = linprog(cost, csr_array(D), room / size, bounds=(None, None), options=tight)
    return (size * g @ result.x, size * result.x) if result.success else (np.inf, np.zeros(len(g)))


@compiled_strictly
def _walks(G: Array, D: Array, room: Array) -> tuple[Array, Array]:
    """For one D, or one for each point."""
    (m, n), q = G.shape, room.shape[1]
    value, point = np.zeros(m), np.empty((m, n))
    # Row j holds edge j's rate against each facet, its direction, and its gain. The last row holds
    # the room that is left, and minus the point.
    edges = np.empty((n + 1, q + n + 1))
    for i in range(m):
        size, own = 1e-300, min(i, len(D) - 1)
        for j in range(n):
            size = max(size, abs(G[i, j]))
        edges.fill(0.0)
        for j in range(n):
            edges[j, q + j], edges[j, -1] = 1.0, G[i, j] / size
            for k in range(q):
                edges[j, k], edges[n, k] = D[own, k, j], room[i, k]
        value[i] = size * _walk(edges, q)
        for j in range(n):
            point[i, j] = -edges[n, q + j]
            value[i] += G[i, j] * point[i, j]
    return value, point


@compiled_strictly
def _walk(edges: Array, q: int) -> float:
    """From d = 0 along n edges, which start as the axes and each end up leaving one facet.

    It gives the gain that is left: infinite if that is unbounded, and NaN if it does not finish.
    """
    n, width = len(edges) - 1, edges.shape[1]
    facet, edge, result = np.full(n, -1), np.empty(width), 0.0
    for iteration in range(200 * (q + n)):
        # Bland's rule cannot cycle, but is slow: it takes over only from a long walk.
        bland, j, best = iteration > 4 * (q + n), -1, GAIN
        for h in range(n):
            gain = abs(edges[h, -1]) if facet[h] < 0 else edges[h, -1]
            if gain > GAIN and (j < 0 or (facet[h] < facet[j] if bland else gain > best)):
                j, best = h, gain
        if j < 0:
            # A gain too small to follow still counts along a very long edge.
            for h in range(n):
                if edges[h, -1] > 0 or (facet[h] < 0 and edges[h, -1] < 0):
                    step = _ratio_test(edges, h, q, edge)[0]
                    result += step * edge[-1] if step < np.inf else 0.0
            return result
        (step, length), k = _ratio_test(edges, j, q, edge), -1
        for h in range(q):
            tied = edge[h] > PIVOT * length and edges[n, h] / edge[h] <= step * (1 + 1e-12)
            if tied and (k < 0 or (not bland and edge[h] > edge[k])):
                k = h
        if k < 0:
            result, edges[j, -1] = np.inf if best > RAY * length else result, 0.0
            continue
        for h in range(n + 1):
            factor = step if h == n else edges[h, k] / edge[k]
            for c in range(width):
                edges[h, c] -= factor * edge[c]
            edges[h, k] = 0.0
        for h in range(width):
            edges[j, h] = -edge[h] / edge[k]
        for h in range(q):
            edges[n, h] = max(edges[n, h], 0.0)
        facet[j] = k
    return np.nan


@compiled_strictly
def _ratio_test(edges: Array, j: int, q: int, edge: Array) -> tuple[float, float]:
    """The step along edge j to the first facet, and its length. `edge` gets it, pointing uphill."""
    sign, length, step = np.sign(edges[j, -1]), 0.0, np.inf
    for h in range(len(edge)):
        edge[h] = sign * edges[j, h]
    for h in range(q, len(edge) - 1):
        length = max(length, abs(edge[h]))
    for h in range(q):
        if edge[h] > PIVOT * length:
            step = min(step, edges[-1, h] / edge[h])
    return step, length
