"""The tables that a study has exported."""

from pathlib import Path

import pandas as pd

# A user's name for a dataset or a method stays text, even if it is 007 or NA.
NAMES = dict.fromkeys(["dataset", "noise", "model", "formulation", "method"], str)


def read(folder: str | Path, name: str) -> pd.DataFrame:
    """Read a saved table, which the reference may keep compressed.

    Parameters
    ----------
    folder : str or Path
        Such as "results/reference/tables".
    name : str
        Such as "runs", without a suffix.

    Returns
    -------
    DataFrame

    Examples
    --------
    >>> from rsvm.study import export
    >>> list(export.read("results/reference/tables", "crossing"))
    ['v', 'closed_form', 'trained_crossing']
    """
    for path in (Path(folder, f"{name}.csv"), Path(folder, f"{name}.csv.gz")):
        if path.exists():
            return pd.read_csv(
                path, dtype=NAMES, keep_default_na=False, na_values="", low_memory=False
            )
    raise FileNotFoundError(f"{folder} has no table {name}.csv")
