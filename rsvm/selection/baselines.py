"""Yardsticks that are no SVM, each as the candidates that cross-validation chooses among."""

from typing import Any

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier


def gradient_boosting(points: int, balanced: bool, seed: int) -> dict[str, Any]:
    """Shallow and deep trees for so many points, by a description of their settings."""
    return {
        f"{leaves} leaves": HistGradientBoostingClassifier(
            max_leaf_nodes=leaves,
            min_samples_leaf=int(np.clip(points // 20, 1, 20)),
            class_weight="balanced" if balanced else None,
            early_stopping=False,
            random_state=seed,
        )
        for leaves in (4, 31)
    }
