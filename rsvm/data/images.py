"""What becomes of the fields of `UncertainData` when its features are scaled, or some are chosen.

Each function takes the arrays by name, and gives those that change.
"""

from typing import Any

import numpy as np

from rsvm.arrays import Array
from rsvm.data.checks import facet_room, facet_values
from rsvm.data.covariances import SubjectCovariances

POSITIONS = ("X", "lower", "upper", "mean_lower", "mean_upper")


def standardised(arrays: dict[str, Any], centre: Array, scale: Array) -> dict[str, Any]:
    """Under x -> (x - centre) / scale. A ball becomes the ball around its image."""
    new = {name: (arrays[name] - centre) / scale for name in POSITIONS if name in arrays}
    if "std" in arrays:
        new["std"] = arrays["std"] / scale
    if isinstance(cov := arrays.get("cov"), SubjectCovariances):
        new["cov"] = cov.mapped(slice(None), scale)
    elif cov is not None:
        new["cov"] = cov / np.outer(scale, scale)
    if "radius" in arrays:
        new["radius"] = arrays["radius"] / scale.min()
    if "D" in arrays:
        room = facet_room(arrays["D"], arrays["d"], arrays["X"])
        new["D"] = arrays["D"] * scale
        new["d"] = room + facet_values(new["D"], new["X"])
    return new


def projected(arrays: dict[str, Any], j: Array) -> dict[str, Any]:
    """With the features at the positions j alone."""
    new = {name: arrays[name][:, j] for name in (*POSITIONS, "std") if name in arrays}
    if isinstance(cov := arrays.get("cov"), SubjectCovariances):
        new["cov"] = cov.mapped(j, np.ones(len(j)))
    elif cov is not None:
        new["cov"] = cov[..., j[:, None], j]
    if (D := arrays.get("D")) is not None:
        # Keeping only the facets within these columns encloses the polytope's shadow.
        crossing = np.delete(D, j, axis=-1).any(axis=-1)
        if (crossing & D[..., j].any(axis=-1)).any():
            raise ValueError("a facet of the polytope D ties these columns to the others")
        new["D"], new["d"] = D[..., j], np.where(crossing, 0, arrays["d"])
    return new
