"""A method is a formulation, trained on the observations or on their deconvolved values."""

from typing import NamedTuple

import numpy as np
from sklearn.pipeline import Pipeline

from rsvm.arrays import Array
from rsvm.data import UncertainData
from rsvm.data.covariances import MAX_NUMBERS
from rsvm.formulations import FORMULATIONS, Formulation
from rsvm.preprocessing.priors import COUNTS, MAX_FACTORS
from rsvm.reading.preparation import preparation
from rsvm.reading.table import Table
from rsvm.tables.candidates import why_inapplicable
from rsvm.tables.options import FitOptions

# These need only the moments. Deconvolved values are correlated, and are not Gaussian.
DECONVOLVABLE = ("nominal", "expected_hinge", "chebyshev")
# Below this share of what the other features leave unexplained, a feature's errors change nothing.
LEAST_NOISE = 0.01
MAX_REPLICATED_FEATURES = 60  # each subject then costs n^3, in each step of EM in each fold


class Method(NamedTuple):
    """What competes, and has a row in a comparison."""

    formulation: Formulation
    deconvolved: bool = False

    @property
    def name(self) -> str:
        """As in "deconvolved chebyshev"."""
        return "deconvolved " * self.deconvolved + self.formulation.name

    def steps(self, table: Table, options: FitOptions) -> Pipeline:
        """Those that come before its classifier, unfitted."""
        return preparation(table.layout, options.scaling, self.deconvolved)


PLAIN, EXPECTED = Method(FORMULATIONS["nominal"]), Method(FORMULATIONS["expected_hinge"])


def why_not_deconvolved(table: Table, options: FitOptions) -> str | None:
    """The reason, if the table's values are not to be deconvolved."""
    (m, n), layout = (len(table.y), len(table.layout.features)), table.layout
    if options.deconvolve is False:
        return "not asked for"
    if not (layout.has_moments and table.rows.states_uncertainty):
        return "the table has neither error bars nor replicates"
    # These deviations are safe overestimates, which deconvolving would subtract as real noise.
    if any(feature.bounds and not feature.has_errors for feature in layout.features):
        return "some features have only bounds"
    if layout.has_replicates and (layout.has_errors or layout.has_gaps):
        return "the replicates also have stated errors or empty cells"
    if (layout.has_replicates or table.rows.pairs) and n > MAX_REPLICATED_FEATURES:
        return f"the errors of over {MAX_REPLICATED_FEATURES} features are correlated"
    # The scaler copies the covariances. Wide ones are kept as factors.
    if 2 * m * n * min(n, max(COUNTS) * (MAX_FACTORS + 1)) > MAX_NUMBERS:
        return "the table is too large for each row to have a covariance"
    return None


def why_unsuited(method: Method, options: FitOptions, data: UncertainData, y: Array) -> str | None:
    """The formulation's objection to the table's `data`, or to what deconvolving leaves of it."""
    if method.deconvolved:
        data = UncertainData(data.X, std=data.marginal_std)
    return why_inapplicable(method.formulation, options, data, y)


def errors_matter(steps: Pipeline, std: Array | None) -> bool:
    """Whether these scaled deviations are worth modelling, given the fitted steps behind them."""
    if std is None:
        return False
    scale = steps["scaler"].scale_
    cov = steps["imputer"].covariance_ / np.outer(scale, scale)
    unexplained = 1 / np.linalg.inv(cov + 1e-9 * np.eye(len(cov))).diagonal()
    variance = std[:: 1 + len(std) // 20_000] ** 2
    return bool((variance / (variance + unexplained)).mean(axis=0).max() > LEAST_NOISE)
