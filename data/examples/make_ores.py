"""Write ores.csv: simulated assays, in the mixed notations of a laboratory's report."""

from pathlib import Path

import numpy as np
import pandas as pd

rng, m = np.random.default_rng(0), 200
rich = np.arange(m) % 2


def assay(mean, shift, spread, error):
    """Observed values and their standard deviations, which differ from sample to sample."""
    std = error * rng.uniform(0.5, 1.5, m)
    return rng.normal(mean + shift * rich, spread, m) + rng.normal(0, std), std


table = pd.DataFrame({"sample": [f"R{i:03}" for i in range(1, m + 1)]})
table["grade"] = np.where(rich, "rich", "poor")
value, std = assay(80, 14, 8, 2)
table["Sr (ppm)"], table["Sr 2SE (ppm)"] = value.round(1), (2 * std).round(1)
value, std = assay(1.3, 0.5, 0.35, 0.08)
table["Pb"] = np.where(value < 0.7, "<0.7", value.round(2))
table["Pb_err"] = std.round(2)
value, std = assay(830, 12, 12, 4)
table["age"] = [f"{x:.1f} ± {s:.1f}" for x, s in zip(value, std, strict=True)]
value, std = assay(2.7, 0.1, 0.1, 0.02)
table["density"], table["balance_sd"] = value.round(3), std.round(3)
table.to_csv(Path(__file__).with_name("ores.csv"), index=False, lineterminator="\n")
