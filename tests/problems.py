"""Seeded random problems of every awkward kind, for the property tests and the long fuzz run."""

import json
from pathlib import Path

import numpy as np

from rsvm import UncertainData
from rsvm.formulations import FORMULATIONS

# The convex formulations that have a set.
CONVEX = [name for name in FORMULATIONS if name not in ("best_case", "expected_hinge")]
KINDS = [
    "plain", "mixed_scales", "tiny_data", "huge_data", "large_offset", "tiny_C", "huge_C",
    "hard_margin", "singular", "zero_width", "duplicates", "collinear", "imbalance", "two_points",
    "wide", "large_sets", "extreme_epsilon", "mean_intervals", "heavy_tails", "flat_polytope",
    "weights",
]  # fmt: skip


def hard_cases():
    lines = (Path(__file__).parent / "cases" / "hard.jsonl").read_text().splitlines()
    cases = [json.loads(line) for line in lines]
    for case in cases:
        case["params"] = {k: np.inf if v == "inf" else v for k, v in case["params"].items()}
    return cases


def blobs(m=30, n=3, seed=0, noise=0.15, distance=2.5):
    """Two overlapping classes with every kind of uncertainty, and an off-centre box."""
    rng = np.random.default_rng(seed)
    y = np.resize([1, -1], m)
    X = rng.normal(size=(m, n)) + np.outer(y, np.full(n, distance / 2 / np.sqrt(n)))
    return UncertainData(X, **uncertainty(rng, X, noise)), y


def uncertainty(rng, X, noise):
    m, n = X.shape
    std = noise * rng.uniform(0.3, 1.5, (m, n))
    down, up = std * rng.uniform(1.2, 3, (2, m, n))
    cuts = rng.normal(size=(3, n))
    depth = 0.6 * np.maximum(up[:, None] * cuts, -down[:, None] * cuts).sum(axis=2)
    D = np.vstack([np.eye(n), -np.eye(n), cuts])
    return {
        "std": std, "lower": X - down, "upper": X + up, "radius": 2 * std.mean(axis=1),
        "D": D, "d": X @ D.T + np.hstack([up, down, depth]),
    }  # fmt: skip


def random_problem(seed):
    """The kind, the estimator's parameters, the data, the labels and the weights."""
    rng = np.random.default_rng(seed)
    kind, name = rng.choice(KINDS), str(rng.choice(CONVEX))
    m, n = int(rng.integers(6, 90)), int(rng.integers(1, 10))
    if kind == "wide":
        m, n = int(rng.integers(4, 16)), int(rng.integers(20, 40 if name == "polyhedral" else 160))
    m = 2 if kind == "two_points" else m
    y = np.where(rng.random(m) < (0.05 if kind == "imbalance" else 0.5), 1, -1)
    y[:2] = 1, -1
    direction = rng.normal(size=n)
    distance = rng.uniform(2, 6) if kind == "hard_margin" else rng.uniform(0.3, 2.5)
    X = (
        rng.standard_t(rng.uniform(0.3, 1.5), (m, n))
        if kind == "heavy_tails"
        else rng.normal(size=(m, n))
    )
    X += distance * np.outer(y, direction / np.linalg.norm(direction))
    if kind == "duplicates":
        X[m // 2 :] = X[: m - m // 2]
    if kind == "collinear" and n > 2:
        X[:, -1], X[:, -2] = X[:, 0], 1
    noise = rng.uniform(0.2, 1.2) if kind == "large_sets" else 10 ** rng.uniform(-2, -0.6)
    fields = uncertainty(rng, X, noise)
    if kind == "zero_width":
        exact = (rng.random((m, n)) < 0.3) | (rng.random(n) < 0.4) | (rng.random((m, 1)) < 0.2)
        for field, value in (("std", 0), ("lower", X), ("upper", X)):
            fields[field] = np.where(exact, value, fields[field])
        fields["radius"][rng.random(m) < 0.4] = 0
    if kind in ("zero_width", "flat_polytope"):
        D, d = fields["D"], fields["d"]
        normal = rng.normal(size=(1, n))
        D = np.vstack([D, D[:2], normal, -normal, 0 * normal])
        d = np.hstack([d, d[:, :2], X @ normal.T, -X @ normal.T, np.zeros((m, 1))])
        length = 10 ** rng.uniform(-5, 5, (m, len(D)))
        fields |= {"D": D * length[:, :, None], "d": d * length}
    if kind == "mean_intervals" and name != "chernoff":
        below, above = fields["std"] * rng.uniform(0, 0.8, (2, m, n))
        fields |= {"mean_lower": X - below, "mean_upper": X + above}
    if name in ("chebyshev", "gaussian") and (kind == "singular" or rng.random() < 0.3) and n < 40:
        rank = int(rng.integers(1, n + 1)) if kind == "singular" else n + 1
        F = fields.pop("std")[:, :, None] * rng.normal(size=(m, n, rank)) / np.sqrt(rank)
        fields["cov"] = F @ F.swapaxes(1, 2) if rng.random() < 0.7 else F[0] @ F[0].T

    params = {"formulation": name, "C": 10 ** rng.uniform(-2, 2), "eta": rng.uniform(0.1, 2)}
    params["epsilon"] = 10 ** rng.uniform(-2, -0.31)
    params["p"] = rng.choice([1, np.inf] if name == "ball_lp" else [1, 1.1, 1.5, 2, 3, 10, np.inf])
    if kind == "extreme_epsilon":
        params["epsilon"] = rng.choice([1e-12, 1e-6, 0.5 if name == "gaussian" else 0.9999])
    exponents = {"tiny_C": (-10, -4), "huge_C": (4, 10)}
    if kind in exponents:
        params["C"] = 10 ** rng.uniform(*exponents[kind])
    if kind == "hard_margin":
        params["C"] = np.inf
    scale = {
        "mixed_scales": 10 ** rng.uniform(-4, 4, n),
        "tiny_data": np.full(n, 1e-6),
        "huge_data": np.full(n, 1e4),
    }.get(kind, np.ones(n))
    offset = 10 ** rng.uniform(3, 7, n) * (kind == "large_offset")
    data = UncertainData(X, **fields).standardised(-offset, 1 / scale)
    if kind == "mixed_scales":
        data = data.replace(radius=fields["radius"] * np.median(scale))
    weights = 10 ** rng.uniform(-3, 3, m) if kind == "weights" else None
    return str(kind), params, data, y, weights
