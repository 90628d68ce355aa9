"""The Wisconsin Diagnostic Breast Cancer data, as scikit-learn ships it."""

import numpy as np

from rsvm.study.config import Sizes
from rsvm.study.datasets.geometry import Points
from rsvm.study.seeds import stream


def draw(name: str, n: int, seed: int, sizes: Sizes) -> list[Points]:
    """The ten means with their standard errors, standardised on the training part alone."""
    from sklearn.datasets import load_breast_cancer

    table, benign = load_breast_cancer(return_X_y=True)
    order, train = stream(name, seed).permutation(len(table)), min(sizes.train, len(table) // 2)
    X, std, y = table[:, :10], table[:, 10:20], 1.0 - 2 * benign
    centre, scale = X[order[:train]].mean(axis=0), X[order[:train]].std(axis=0)
    parts = np.split(order, [train, (train + len(order)) // 2])
    return [((X[i] - centre) / scale, y[i], std[i] / scale) for i in parts]
