"""The one rule by which a setting is chosen, for a user's table and in the study."""

import numpy as np
from numpy.typing import ArrayLike

from rsvm.arrays import Array


def ranking(error: ArrayLike, usable: ArrayLike = True) -> Array:
    """Positions, the best first: usable before collapsed or failed, then by error, then by place.

    Errors that differ only by rounding tie.
    """
    rounded = np.round(np.asarray(error, float), 12)
    return np.lexsort([rounded, ~np.broadcast_to(usable, rounded.shape)])
