"""Sets whose support function depends on each g_j through its size and its side."""

from abc import abstractmethod

import numpy as np

from rsvm.arrays import Array
from rsvm.sets.base import UncertaintySet
from rsvm.sets.derivatives import Derivatives, Expansion
from rsvm.sets.lifts import Split


def mirrored(sign: Array, up: Array, down: Array) -> Array:
    """Per-side parameters (m, n) as the (2n, m) array that matches (w+, w-)."""
    n = up.shape[1]
    out = np.empty((2 * n, len(sign)))
    out[:n], out[n:] = up.T, down.T
    if up is not down:
        flipped = sign < 0
        np.copyto(out[:n], down.T, where=flipped)
        np.copyto(out[n:], up.T, where=flipped)
    return out


class OrthantSet(UncertaintySet):
    """h(g) = f(|g|), for a convex, increasing f whose parameters depend on the signs of g.

    The native solver applies the same f to (g+, g-), as if they were 2n features.
    """

    @abstractmethod
    def sides(self) -> list[tuple[Array, Array]]:
        """Each parameter of f, (m, n), for a positive and for a negative g_j."""

    @abstractmethod
    def expand(self, size: Array, *parameters: Array) -> Expansion:
        """f at `size` >= 0, which broadcasts against parameters with one column per point."""

    def support(self, G: Array) -> Array:
        parameters = [np.where(G > 0, up, down).T for up, down in self.sides()]
        return self.expand(np.abs(G).T, *parameters).value

    def derivatives(self, sign: Array) -> Derivatives:
        parameters = [mirrored(sign, up, down) for up, down in self.sides()]
        lift = Split(len(parameters[0]) // 2)
        return Derivatives(lift, lambda v, *sides: self.expand(v[:, None], *sides), *parameters)
