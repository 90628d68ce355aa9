"""The simplex method on many small linear programs at once."""

import numpy as np

from rsvm.arrays import Array, blocks

PIVOT = 1e-10
GAIN = 1e-12
# A ray whose gain is this small is the rounding of a direction on the edge of the domain.
RAY = 1e-9
# The batched methods cost n^3 a point. Past this many features, sparse general solvers win.
MAX_DENSE_FEATURES = 100


def maximise(G: Array, D: Array, room: Array) -> tuple[Array, Array]:
    """max G_i.d over D_i d <= room_i, and a maximiser. Rows of D have unit length; room >= 0."""
    (m, n), q = G.shape, room.shape[1]
    D = np.broadcast_to(D, (m, q, n))
    value, point = np.empty(m), np.empty((m, n))
    for block in blocks(m, (q + n) * n, 1 << 18 if n <= MAX_DENSE_FEATURES else 1):
        method = _walk if n <= MAX_DENSE_FEATURES else _highs
        value[block], point[block] = method(G[block], D[block], room[block])
    return value, point


def _highs(G: Array, D: Array, room: Array) -> tuple[Array, Array]:
    """One program, scaled so that HiGHS's absolute tolerances are relative ones."""
    from scipy.optimize import linprog
    from scipy.sparse import csr_array

    size, tight = (
        room.max() or 1,
        {f"{side}_feasibility_tolerance": 1e-10 for side in ("primal", "dual")},
    )
    cost = -G[0] / (np.abs(G).max() or 1)
    result = linprog(cost, csr_array(D[0]), room[0] / size, bounds=(None, None), options=tight)
    if not result.success:
        return np.full(1, np.inf), np.zeros(G.shape)
    return size * G @ result.x, size * result.x


def _walk(G: Array, D: Array, room: Array) -> tuple[Array, Array]:
    """From d = 0 along n edges, which start as the axes and each end up leaving one facet."""
    m, q, n = D.shape
    # edges[i, j] holds edge j's rate against each facet, its direction, and its gain.
    edges = np.empty((m, n, q + n + 1))
    edges[:, :, :q], edges[:, :, q:-1] = D.swapaxes(1, 2), np.eye(n)
    edges[:, :, -1] = G / np.maximum(np.abs(G).max(axis=1, keepdims=True), 1e-300)
    state = np.concatenate([room, np.zeros((m, n + 1))], axis=1)
    facet = np.full((m, n), -1)
    point, unbounded = np.zeros((m, n)), np.zeros(m, bool)
    alive = np.arange(m)
    for iteration in range(200 * (q + n)):
        i = np.arange(len(alive))
        gain = np.where(facet < 0, np.abs(edges[:, :, -1]), edges[:, :, -1])
        # Bland's rule cannot cycle, but is slow: it takes over only from a long walk.
        bland = iteration > 4 * (q + n)
        j = np.where(gain > GAIN, facet, q).argmin(axis=1) if bland else gain.argmax(axis=1)
        going = gain[i, j] > GAIN
        if going.sum() <= 0.75 * len(alive):
            point[alive] = -state[:, q:-1]
            if not going.any():
                return np.where(unbounded, np.inf, np.einsum("ij,ij->i", G, point)), point
            alive, edges, state, facet = alive[going], edges[going], state[going], facet[going]
            continue
        edge = edges[i, j] * np.sign(edges[i, j, -1:])
        length = np.abs(edge[:, q:-1]).max(axis=1)
        blocking = edge[:, :q] > PIVOT * length[:, None]
        ratio = np.where(blocking, state[:, :q] / np.where(blocking, edge[:, :q], 1), np.inf)
        step = ratio.min(axis=1)
        tied = ratio <= step[:, None] * (1 + 1e-12)
        k = (tied if bland else np.where(tied, edge[:, :q], -1)).argmax(axis=1)
        ray = going & np.isinf(step)
        unbounded[alive[ray & (edge[:, -1] > RAY * length)]] = True
        edges[ray, j[ray], -1] = 0
        going &= ~ray
        state -= np.where(going, step, 0)[:, None] * edge
        np.maximum(state[:, :q], 0, out=state[:, :q])
        edge *= (going / np.where(going, edge[i, k], 1))[:, None]
        edges -= np.einsum("ij,ik->ijk", edges[i, :, k], edge)
        i, j, k = i[going], j[going], k[going]
        edges[i, j], facet[i, j], state[i, k] = -edge[going], k, 0
    raise RuntimeError("the simplex method did not finish on a polytope")
