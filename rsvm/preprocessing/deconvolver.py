"""From observations and their error bars to the true values' means and covariances."""

import warnings
from typing import Any, Self

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from rsvm.arrays import Array, blocks
from rsvm.data import UncertainData, checks
from rsvm.data.covariances import SubjectCovariances, refuse_size
from rsvm.errors import MissingFieldError
from rsvm.estimators.inputs import all_or_nothing, checked_data
from rsvm.knobs import checked
from rsvm.preprocessing.base import EstimatedData, Estimating
from rsvm.preprocessing.conditionals import UNKNOWN, Observations
from rsvm.preprocessing.mixture import FactorMixture
from rsvm.preprocessing.posteriors import posteriors
from rsvm.preprocessing.priors import MAX_ROWS, fit_prior
from rsvm.threads import one_thread

MAX_CORRELATED_FEATURES = 200  # each row then costs n^3


class Deconvolver(Estimating):
    """Replace each observation by what is known of its true value. It uses no labels.

    An observation has had its noise already: it is the true value plus a Gaussian error. A prior
    for the true values, a mixture of Gaussians, is fitted to the observations by EM. Each row then
    becomes its posterior mean and covariance, so that a vague value leans on the row's precise
    ones. An exact value stays as it is, and a missing one is one with an infinite error.

    A guarantee on the output is about the true values, and rests on the fitted prior. It assumes
    that an error's size says nothing of the true value.

    Parameters
    ----------
    n_components : int or "auto", default="auto"
        "auto" chooses among 1, 2, 4 and 8, by the likelihood of held-out rows.
    max_iter : int, default=500
        The most steps of EM.
    tol : float, default=0.1
        EM stops when a step raises the log-likelihood of all the rows, or of 2,000, by less than
        this for each feature.
    random_state : int, RandomState or None, default=0
        For the held-out rows, the first clusters, and the sample of 10,000 rows that is fitted.

    Attributes
    ----------
    n_components_ : int
        How many components the prior has.
    weights_, means_, covariances_ : ndarray of shape (K,), (K, n) and (K, n, n)
        The prior, in the data's units. For wide data, a covariance is a few factors plus a
        diagonal.
    objectives_ : ndarray of shape (n_iter_,)
        The penalised log-likelihood per row before each step, up to a constant. It never falls.
    n_iter_ : int
        The steps of EM.
    converged_ : bool
        If false, a `ConvergenceWarning` has said so.

    Examples
    --------
    >>> import numpy as np
    >>> from rsvm import Deconvolver, UncertainData
    >>> rng = np.random.default_rng(0)
    >>> true = rng.normal(size=(500, 1)) * [1, 2]  # the second feature is twice the first
    >>> observed = UncertainData(true + 0.1 * rng.normal(size=true.shape), std=0.1)
    >>> new = UncertainData([[1.0, -30.0]], std=[0.1, 50])
    >>> Deconvolver().fit(observed).transform(new).X.round(1)
    array([[1., 2.]])
    """

    def __init__(
        self,
        n_components: int | str = "auto",
        *,
        max_iter: int = 500,
        tol: float = 0.1,
        random_state: Any = 0,
    ) -> None:
        self.n_components, self.max_iter, self.tol = n_components, max_iter, tol
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn the prior.

        Parameters
        ----------
        X : UncertainData or array-like of shape (m, n)
            Observations with `std` or `cov`, and NaN for what is missing. An array is exact.
        y : ignored

        Returns
        -------
        self
        """
        whole, count = "a whole number, at least 1", None
        if self.n_components != "auto":
            wanted = f"'auto' or {whole}"
            count = int(checked("n_components", self.n_components, _is_count, wanted))
        max_iter = int(checked("max_iter", self.max_iter, _is_count, whole))
        tol = checked("tol", self.tol, lambda x: 0 <= x < np.inf, "finite and at least 0")
        rng = np.random.default_rng(check_random_state(self.random_state).randint(2**31))
        with all_or_nothing(self), one_thread():
            data = self._checked(X, reset=True)
            if count is not None and count > len(data):
                raise ValueError(f"{count} components need as many rows; n_samples = {len(data)}")
            if len(data) > MAX_ROWS:
                data = _sample(data, rng)
            self.center_, self.scale_ = _centres_and_spreads(data)
            rows = self._observations(data, data.is_correlated)
            self.prior_, objectives, self.converged_ = fit_prior(rows, count, tol, max_iter, rng)
            self.objectives_, self.n_iter_ = np.array(objectives), len(objectives)
        if not self.converged_:
            message = f"EM has not converged in {max_iter} steps: raise max_iter or tol"
            warnings.warn(message, ConvergenceWarning, stacklevel=2)
        return self

    @property
    def n_components_(self) -> int:
        """How many components the prior has."""
        return len(self.prior_.weights)

    @property
    def weights_(self) -> Array:
        """The components' shares."""
        return self.prior_.weights

    @property
    def means_(self) -> Array:
        """The components' means."""
        return self.center_ + self.scale_ * self.prior_.means

    @property
    def covariances_(self) -> Array:
        """The components' covariances."""
        return self.prior_.full.covariances * np.outer(self.scale_, self.scale_)

    def transform(self, X: Any) -> UncertainData:
        """Find the posterior of each row's true values.

        Parameters
        ----------
        X : UncertainData or array-like of shape (m, n)
            Observations, as in `fit`.

        Returns
        -------
        UncertainData
            With the means as `X`, and `cov`. Bounds, which were about the observations, are gone.
        """
        check_is_fitted(self, "prior_")
        data, scale = self._checked(X, reset=False), self.scale_
        (m, n), correlated = data.shape, data.is_correlated
        prior = self.prior_.full if correlated else self.prior_
        factored, rank = False, n
        if isinstance(prior, FactorMixture):
            factored, rank = True, len(prior.weights) * (prior.loadings.shape[2] + 1)
        refuse_size(m, n, "transform fewer rows at a time", rank)
        mean, cov, diagonal = np.empty((m, n)), np.empty((m, rank, n)), np.empty((m * factored, n))
        with one_thread():
            for i in blocks(m, rank * n):
                part = data[i]
                found, matrices, variances = posteriors(self._observations(part, correlated), prior)
                exact = ~np.isnan(part.X) & (_errors(part) == 0)
                mean[i] = np.where(exact, part.X, self.center_ + scale * found)
                np.multiply(matrices, scale if factored else np.outer(scale, scale), out=cov[i])
                if factored:
                    diagonal[i] = variances * scale**2
        labels = data.column_labels if self._names is None else np.array(self._names, dtype=object)
        output = EstimatedData(mean, row_labels=data.row_labels, column_labels=labels)
        return output.replace(
            cov=SubjectCovariances.of_factors(cov, diagonal) if factored else cov,
            groups=data.groups,
        )

    def _checked(self, X: Any, reset: bool) -> UncertainData:
        data = checked_data(self, X, reset=reset, allow_nan=True)
        if data.marginal_std is None and not data.is_plain:
            raise MissingFieldError("Deconvolver", "moments")
        if data.correlations_unknown or data.mean_lower is not None:
            raise ValueError("Deconvolver needs the errors' covariance, and not bounds on moments")
        if data.shape[1] > MAX_CORRELATED_FEATURES and data.is_correlated:
            most = MAX_CORRELATED_FEATURES
            raise ValueError(f"Deconvolver takes correlated errors for at most {most} features")
        if data.allow_nan:
            cause = "UncertainImputer must come first: std is NaN beside a value"
            checks.refuse(np.isnan(_errors(data)) & ~np.isnan(data.X), cause, data.feature_names)
        if isinstance(data.covariances, SubjectCovariances):
            data = data.replace(cov=data.covariances.of_means())
        return data

    def _observations(self, data: UncertainData, correlated: bool) -> Observations:
        with np.errstate(over="ignore"):
            variances = (_errors(data) / self.scale_) ** 2
        missing = np.isnan(data.X) | ~(variances < UNKNOWN)
        X = np.where(missing, 0, (data.X - self.center_) / self.scale_)
        S = variances = np.where(missing, UNKNOWN, variances)
        if correlated:
            S = np.asarray(data.covariances) / np.outer(self.scale_, self.scale_)
            S = np.where(missing[:, :, None] | missing[:, None, :], 0, S)
            np.einsum("ijj->ij", S)[:] = variances
        return Observations(X, S)


def _is_count(number: float) -> bool:
    return number >= 1 and number % 1 == 0


def _errors(data: UncertainData) -> Array:
    return np.zeros(data.shape) if (std := data.marginal_std) is None else std


def _sample(data: UncertainData, rng: np.random.Generator) -> UncertainData:
    """Rows at random, and one with a value for each feature that would have none."""
    chosen = rng.choice(len(data), MAX_ROWS, replace=False)
    rare = np.flatnonzero(np.isnan(data.X[chosen]).all(axis=0))
    return data[np.union1d(chosen, np.isnan(data.X[:, rare]).argmin(axis=0))]


def _centres_and_spreads(data: UncertainData) -> tuple[Array, Array]:
    """Rough ones of each feature's true values."""
    found = []
    for j, (x, errors) in enumerate(zip(data.X.T, _errors(data).T, strict=True)):
        if not (there := np.flatnonzero(~np.isnan(x))).size:
            raise ValueError(f"{checks.feature(j, data.feature_names)} has no value in any row")
        order = there[np.argsort(errors[there], kind="stable")]
        found.append(_centre_and_spread(x[order], errors[order]))
    centres, spreads = np.transpose(found)
    return centres, spreads


def _centre_and_spread(x: Array, errors: Array) -> tuple[float, float]:
    """From as many of the values, the most precise first, as spread clearly more than their errors.

    The precise ones alone may be unlike the rest, as the counts of 0 are.
    """
    count, least = len(x), min(len(x), 10 + int(np.count_nonzero(errors == 0)))
    while True:
        used, noise = np.sort(x[:count]), float(np.mean(np.minimum(errors[:count], 1e150) ** 2))
        low, centre, high = used[(np.array([0.1, 0.5, 0.9]) * count).astype(int)]
        variance = ((high - low) / 2.56) ** 2 or used.var() * (used[0] < used[-1])
        if variance > (1.5 + 6 / np.sqrt(count)) * noise:
            return centre, np.sqrt(variance - noise)
        if count == least:
            break
        count = max(least, int(0.8 * count))
    # The errors hide the spread, so it is at most about theirs.
    return centre, max(np.sqrt(variance), errors[least - 1]) or 1e-9 * (abs(centre) or 1)
