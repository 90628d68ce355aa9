"""The posterior of each row, with a guard for rows that the prior cannot explain."""

import numpy as np

from rsvm.arrays import Array
from rsvm.preprocessing.conditionals import Observations
from rsvm.preprocessing.mixture import Mixture, Prior

# A row is an outlier if independent heavy tails explain it this many times better than the prior.
# Of the rows that do come from the prior, at most one in so many can be taken for one.
OUTLIER_ODDS = 1e4


def posteriors(rows: Observations, prior: Prior) -> tuple[Array, Array, Array]:
    """The means; the covariances, or factors of them; and what those leave on the diagonal.

    A Gaussian would follow one far value with all the others, whatever their error bars say. So
    each value of an outlier is shrunk by itself, and a far one hardly at all.
    """
    parts = [(block.log_likelihood, *block.posterior()) for block in rows.given(prior)]
    likelihood, mean, matrices, diagonal = map(np.concatenate, zip(*parts, strict=True))
    squares, total = rows.X**2, 1 + rows.variances
    # Cauchy's density, like the likelihood without the Gaussian's constant.
    cauchy = np.log(2 / (np.pi * total)) / 2 - np.log1p(squares / total)
    if (far := cauchy.sum(axis=1) > likelihood + np.log(OUTLIER_ODDS)).any():
        variances = rows.variances[far]
        spread = np.maximum(squares[far] - 16 * variances, 1)
        trust = spread / (spread + variances)
        mean[far], matrices[far], diagonal[far] = trust * rows.X[far], 0, trust * variances
        if isinstance(prior, Mixture):
            cov = matrices[far]
            if rows.S.ndim == 3:
                cov = rows.S[far] * trust[:, :, None] * trust[:, None, :]
            np.einsum("ijj->ij", cov)[:] = diagonal[far]
            matrices[far], diagonal[far] = cov, 0
    return mean, matrices, diagonal
