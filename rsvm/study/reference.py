"""The committed results of the default study, and how a fresh run may differ from them."""

import gzip
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pandas as pd

from rsvm.reporting.atomic import atomic
from rsvm.reporting.tables import cell
from rsvm.study import export

REFERENCE = Path("results/reference")
COMPRESS_ABOVE = 100_000
# (relative, absolute). Another BLAS moves a solution within its certified gap, and that moves a few
# draws across a threshold.
TOLERANCES = {
    "objective": (1e-5, 0),
    "gap": (0, 1e-6),
    "largest": (0, 1e-6),
    "violation_exact": (0.02, 1e-12),
    **dict.fromkeys(["seed", "n", "p", "C", "eta", "epsilon", "bound"], (1e-9, 0)),
}
OTHERWISE = (0.01, 0.003)
IGNORED = ("solver",)


def differences(tables: list[Path], reference: Path = REFERENCE) -> list[str]:
    """A line for each column that differs, with its first such row."""
    found = []
    for path in tables:
        try:
            old = export.read(reference / "tables", path.stem)
        except FileNotFoundError as error:
            found.append(str(error))
            continue
        found += [
            f"{path.name}: {line}" for line in compare(export.read(path.parent, path.stem), old)
        ]
    return found


def compare(new: pd.DataFrame, old: pd.DataFrame) -> list[str]:
    """A line for each way in which two tables differ by more than the tolerances."""
    if odd := sorted(set(new) ^ set(old)):
        return [f"only one side has the columns {', '.join(odd)}"]
    if len(new) != len(old):
        return [f"{len(new)} rows, but the reference has {len(old)}"]
    found = []
    for column in new.columns.difference(IGNORED, sort=False):
        a, b = new[column], old[column]
        if a.dtype.kind in "iuf" and b.dtype.kind in "iuf":
            rtol, atol = TOLERANCES.get(column, OTHERWISE)
            same = np.isclose(a, b, rtol, atol, equal_nan=True)
        else:
            same = ((a == b) | (a.isna() & b.isna())).to_numpy()
        if not same.all():
            i = int(np.argmin(same))
            row = ", ".join(filter(None, map(cell, new.iloc[i, :8])))
            found.append(
                f"{column} differs in {(~same).sum()} of {len(new)} rows; "
                f"on line {i + 2} ({row}) it is {a[i]}, and the reference has {b[i]}"
            )
    return found


def update(tables: Iterable[Path], figures: Iterable[Path]) -> None:
    """Keep every table, so that figures can be redrawn from the reference, and the PNG figures."""
    for path in (*tables, *(figure for figure in figures if figure.suffix == ".png")):
        target, content = REFERENCE / path.parent.name / path.name, path.read_bytes()
        for stale in (target, target.with_name(f"{path.name}.gz")):
            stale.unlink(missing_ok=True)
        if path.suffix == ".csv" and len(content) > COMPRESS_ABOVE:
            target, content = target.with_suffix(".csv.gz"), gzip.compress(content, mtime=0)
        with atomic(target) as temporary:
            temporary.write_bytes(content)
