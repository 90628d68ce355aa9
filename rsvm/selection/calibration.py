"""The chance that a prediction is right, learnt from held-out points."""

from typing import NamedTuple

import numpy as np
from scipy.special import expit, log_expit

from rsvm.arrays import Array
from rsvm.estimators.margins import Margins


class Calibration(NamedTuple):
    """Platt's logistic curve, flattened by each point's own errors as in MacKay's approximation:

    log odds = (slope lead + intercept) / sqrt(1 + damping (pi / 8) slope^2 variance).

    Of two classes, the intercept favours the second. With more, the odds tend to those of a guess.
    """

    slope: float
    intercept: float
    damping: float

    @classmethod
    def fit(cls, found: Margins, right: Array, weights: Array, classes: int) -> "Calibration":
        """By the weighted likelihood of which held-out points were `right`."""
        from scipy.optimize import minimize

        # As by Laplace's rule, no point is certain. That keeps the curve finite if none is wrong.
        target, weights = np.abs(right - 1 / (len(right) + 2)), weights / weights.mean()
        unit = float(np.median(np.abs(found.lead))) or 1.0

        def curve(x: Array) -> "Calibration":
            return cls(float(np.exp(x[0])) / unit, float(x[1]), float(np.exp(x[2])))

        def loss(x: Array) -> float:
            odds = curve(x).log_odds(found, classes)
            fit = weights @ (target * log_expit(odds) + (1 - target) * log_expit(-odds))
            # The damping is 1 if the errors are all that they claim, and needs evidence to be less.
            return float(x[2] ** 2 / 2 + x[1] ** 2 / 50 - fit) / len(right)

        return curve(minimize(loss, np.zeros(3), bounds=[(-10, 10)] * 3).x)

    def log_odds(self, found: Margins, classes: int) -> Array:
        """That each predicted class is right."""
        side = 2 * found.winners - 1 if classes == 2 else 1
        flattening = np.sqrt(1 + self.damping * np.pi / 8 * self.slope**2 * found.variance)
        return (self.slope * found.lead + side * self.intercept) / flattening - np.log(classes - 1)

    def probability(self, found: Margins, classes: int) -> Array:
        """The same as chances."""
        return expit(self.log_odds(found, classes))
