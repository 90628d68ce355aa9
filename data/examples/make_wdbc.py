"""Write wdbc.csv: the ten means of scikit-learn's breast cancer data, with their errors."""

from pathlib import Path

import pandas as pd
from sklearn.datasets import load_breast_cancer

source = load_breast_cancer(as_frame=True)
table = pd.DataFrame({"id": [f"S{i:03}" for i in range(1, len(source.data) + 1)]})
table["diagnosis"] = source.target_names[source.target]
for column in source.data.columns[:10]:
    quantity = column.removeprefix("mean ")
    name = quantity.replace(" ", "_")
    table[name], table[f"{name}_se"] = source.data[column], source.data[f"{quantity} error"]
table.to_csv(Path(__file__).with_name("wdbc.csv"), index=False, lineterminator="\n")
