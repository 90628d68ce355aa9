"""rsvm bounds"""

from pathlib import Path
from typing import Any

import pandas as pd

from rsvm.evaluation.bounds import compare_bounds
from rsvm.formulations.plugins import own_formulations


def run(arguments: dict[str, Any]) -> int:
    """Print the table and what follows from it, and give the exit status."""
    others, plot = own_formulations(arguments.pop("plugins", ())), arguments.pop("plot", None)
    table = compare_bounds(**arguments, others=others)
    if plot is not None:
        _draw(plot, arguments | {"others": others})
    width = max(map(len, ["formulation", *table.index]))
    print(f"{'formulation':{width}}  clearance  assumes")
    for name, clearance, assumes in table.itertuples():
        print(f"{name:{width}}  {clearance:9.2f}  {assumes}")
    print("\nClearance is the margin kept in reserve, in standard deviations of the score.")
    print(_conclusion(table, arguments["epsilon"]))
    return 0


def _conclusion(table: pd.DataFrame, epsilon: float) -> str:
    less, more = table.clearance[["chebyshev", "bernstein"]].sort_values().items()
    verdict = f"{less[0].title()} is the less conservative: {less[1]:.2f} against {more[1]:.2f}"
    if f"{less[1]:.2f}" == f"{more[1]:.2f}":
        verdict = f"both demand {less[1]:.2f}"
    return (
        f"Chebyshev and Bernstein cross at epsilon = {table.attrs['crossing']:.4g}: "
        f"Bernstein demands less below that.\nAt epsilon = {epsilon:g}, {verdict}."
    )


def _draw(path: Path, arguments: dict[str, Any]) -> None:
    from matplotlib.figure import Figure

    from rsvm.reporting.bounds import plot_bounds
    from rsvm.reporting.folders import replacing_only_ours
    from rsvm.reporting.style import save

    if path.suffix not in (".pdf", ".png", ".svg"):
        raise ValueError(f"--plot must end in .pdf, .png or .svg; got {path}")
    figure = Figure(figsize=(6.5, 3.6), dpi=200, layout="constrained")
    axes = plot_bounds(**arguments, ax=figure.subplots())
    axes.set_title("half-width {half_width:g}, std {std:g}, n = {n:g}".format(**arguments))
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside right center", frameon=False)
    with replacing_only_ours(path.parent, [path]):
        save(figure, path)
