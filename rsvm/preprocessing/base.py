"""What the transformers that estimate values share."""

from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin

from rsvm.arrays import Array
from rsvm.data import UncertainData


class EstimatedData(UncertainData):
    """Their output, which scikit-learn's checks must be able to compare as an array.

    That array has the shape (m, n, 2), with the deviations behind the values, so that no estimator
    can take it for the points alone.
    """

    def __array__(self, dtype: Any = None, copy: Any = None) -> Array:
        if dtype is not None or (std := self.marginal_std) is None:
            return super().__array__()
        return np.stack([self.X, std], axis=2)


class Estimating(OneToOneFeatureMixin, TransformerMixin, BaseEstimator, auto_wrap_output_keys=None):  # type: ignore[call-arg]
    """A transformer that takes missing values, and gives `UncertainData`."""

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(auto_wrap_output_keys=None)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.transformer_tags.preserves_dtype = []  # the output is no array
        return tags

    @property
    def _names(self) -> tuple[str, ...] | None:
        return tuple(getattr(self, "feature_names_in_", ())) or None
