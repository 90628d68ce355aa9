"""Seeded inputs: two overlapping Gaussian classes, with a noise size for each point and feature."""

import numpy as np


def classes(m, n, seed, noise=0.1, share=0.5):
    rng = np.random.default_rng([m, n, seed])
    y, u = np.where(np.diff(np.floor(share * np.arange(m + 1))), 1.0, -1.0), rng.normal(size=n)
    X = rng.normal(size=(m, n)) + 1.5 * np.outer(y, u / np.linalg.norm(u))
    return X, y, noise * rng.uniform(0.3, 1.7, (m, n)), rng


def problem(name, m, n, seed, noise=0.1, correlated=False, share=0.5):
    """X, y, and only the fields that this formulation reads."""
    X, y, std, rng = classes(m, n, seed, noise, share)
    s = np.sqrt(3) * std
    if correlated:
        F = std[:, :, None] * rng.normal(size=(m, n, n + 5)) / np.sqrt(n + 5)
        box = {"lower": X - 3 * std, "upper": X + 3 * std} if name == "chebyshev_box" else {}
        return X, y, {"cov": F @ F.swapaxes(1, 2), **box}
    if name == "polyhedral":
        cuts, s = rng.normal(size=(4, n)), s / 2
        D = np.vstack([np.eye(n), -np.eye(n), cuts])
        return X, y, {"D": D, "d": X @ D.T + np.hstack([s, s, 0.4 * s @ abs(cuts).T])}
    fields = {
        "nominal": {},
        "chebyshev": {"std": std},
        "interval": {"lower": X - s / np.sqrt(n), "upper": X + s / np.sqrt(n)},
        **{ball: {"radius": std.mean(axis=1)} for ball in ("ball", "ball_lp", "best_case")},
    }
    return X, y, fields.get(name, {"std": std, "lower": X - s, "upper": X + s})


def skewed(m, n, seed):
    """Log-normal features over their interquartile range, with labels; and 4,000 more to test."""
    rng = np.random.default_rng(seed)
    Z = rng.normal(size=(m + 4000, n))
    X, y = np.exp(1.5 * Z), Z[:, 0] + Z[:, 1] + 0.3 * rng.normal(size=len(Z)) > 0
    X /= np.subtract(*np.percentile(X[:m], [75, 25], axis=0))
    return X[:m], y[:m], X[m:], y[m:]


def subjects(m, k, n, seed, uneven):
    """Replicates, their subjects, and each subject's label, true mean and deviation of noise."""
    rng, y, groups = np.random.default_rng(seed), np.resize([1, -1], m), np.repeat(np.arange(m), k)
    means = 0.5 * rng.normal(size=(m, n)) + rng.uniform(1, 8) * y[:, None] / np.sqrt(n)
    std = np.where(np.arange(m) % 10, 0.35, 1.5) if uneven else np.full(m, 0.5)
    return means[groups] + std[groups, None] * rng.normal(size=(m * k, n)), groups, y, means, std
