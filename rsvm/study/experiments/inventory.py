"""What each dataset is."""

import numpy as np
import pandas as pd

from rsvm.study.config import Inventory
from rsvm.study.datasets import name_of, source_of

COUNTS = (1000, 1000, 1000)


def run(config: Inventory) -> pd.DataFrame:
    """A row for each dataset, with the parts of the study that use it."""
    rows = []
    for part, datasets in (("sweep", config.datasets), ("regimes", config.regime_datasets)):
        for dataset in datasets:
            name, source, error = name_of(dataset), source_of(dataset), np.nan
            source = source.with_two_classes() if part == "sweep" else source
            if source.states_uncertainty:
                std = np.asarray(source.draw(name, 0, COUNTS)[0].data.marginal_std)
                error = np.median(std[std > 0]) if std.any() else 0
            rows.append(
                {"dataset": name, **source.facts()._asdict(), "stated": error, "used": part}
            )
    table = pd.DataFrame(rows)
    same = table.groupby(list(table.columns[:-1]), sort=False, dropna=False)
    return same.used.agg(", ".join).reset_index()
