"""CVXPY idioms that several sets need. It is imported late, as that takes a second."""

import warnings
from typing import Any

import numpy as np

from rsvm.arrays import Array


def propose(objective: Any, constraints: list[Any]) -> None:
    """Minimise as tightly as Clarabel can, for a caller that stays valid if that falls short."""
    import cvxpy as cp

    tight = {"tol_gap_abs": 1e-11, "tol_gap_rel": 1e-11, "tol_feas": 1e-11}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        cp.Problem(cp.Minimize(objective), constraints).solve(
            "CLARABEL", accept_unknown=True, **tight
        )


def apply_transposed(matrices: Array, G: Any) -> Any:
    """The CVXPY expression whose rows are M_i' G_i, for a shared M or a stack of them."""
    import cvxpy as cp
    from scipy.sparse import bsr_array, csr_array

    if matrices.ndim == 2:
        return G @ csr_array(matrices)
    m, _, k = matrices.shape
    diagonal = bsr_array((matrices.swapaxes(1, 2), np.arange(m), np.arange(m + 1))).tocsr()
    diagonal.eliminate_zeros()
    return cp.reshape(diagonal @ cp.vec(G, order="C"), (m, k), order="C")
