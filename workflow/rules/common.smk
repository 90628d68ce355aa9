from pathlib import Path

from snakemake.exceptions import WorkflowError

import rsvm
from rsvm.study.catalogue import EXPERIMENTS, FIGURES, SUMMARIES
from rsvm.study.config import ConfigError, load, project_root


configfile: str(project_root() / "config" / "default.yaml")


try:
    study = load(config)
except ConfigError as error:
    raise WorkflowError(str(error)) from None

CELLS = study.cells
DATA = f"data/{study.name}"
RESULTS = f"results/{study.name}"
LOGS = f"{RESULTS}/logs"
TABLE_FORMATS = ["csv", "md", "tex"]
# The report embeds the PNG.
FIGURE_FORMATS = sorted({*study.figures.formats, "png", "csv"})


def code(*patterns):
    """The library's files that a rule runs. As inputs, editing them reruns that rule."""
    package = Path(rsvm.__file__).parent
    return sorted(str(path) for pattern in patterns for path in package.glob(pattern))


def study_code(*names):
    return code(*(f"study/{name}.py" for name in names))


PLUGINS = [str(path) for path in study.plugins]
SETS = code("arrays.py", "threads.py", "data/*.py", "sets/*.py")
LAWS = [*SETS, *code("noise/*.py"), *PLUGINS]
MODELS = [
    *LAWS,
    *code("bernstein.py", "solvers/*.py", "formulations/*.py", "kernels/*.py", "estimators/*.py"),
]


def cell_settings(wildcards):
    dataset = CELLS[wildcards.dataset, wildcards.noise]
    return {"geometry": dataset.geometry, "n": dataset.n, **study.part("seeds", "sizes")}


def figure_settings(wildcards):
    settings = study.part("figures", "focus")
    models = settings["figures"]["models"]
    settings["figures"]["models"] = {k: v for k, v in models.items() if k == wildcards.figure}
    return settings


def figure_files(names):
    return expand(f"{RESULTS}/figures/{{name}}.{{suffix}}", name=names, suffix=FIGURE_FORMATS)


def table_files(names):
    return expand(f"{RESULTS}/tables/{{name}}.csv", name=names)


wildcard_constraints:
    dataset=r"\w+",
    noise=r"\w+",
    experiment="|".join(EXPERIMENTS),
    figure="|".join(FIGURES),
