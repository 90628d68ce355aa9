from rsvm.errors import ConfigError
from rsvm.study import config as slices
from rsvm.study.catalogue import EXPERIMENTS, FIGURES, SUMMARIES


configfile: str(project_root() / "config" / "default.yaml")


try:
    study = slices.load(config)
except ConfigError as error:
    raise WorkflowError(str(error)) from None

CELLS = study.cells
DATA = f"data/{study.name}"
RESULTS = f"results/{study.name}"
LOGS = f"{RESULTS}/logs"
TABLE_FORMATS = ["csv", "md", "tex"]
# The report embeds the PNG.
FIGURE_FORMATS = sorted({*study.figures.formats, "png", "csv"})
SLICES = {
    kind: settings_file(kind.lower(), study.slice(getattr(slices, kind)).model_dump_json())
    for kind in ("Generation", "Roster", "Sweep", "Sampling", "SideStudies", "Study")
}


def drawing(figure):
    """The figure's slice, in which the other figures' models play no part."""
    models = {name: shown for name, shown in study.figures.models.items() if name == figure}
    figures = study.figures.model_copy(update={"models": models})
    text = slices.Drawing(figures=figures, focus=study.focus).model_dump_json()
    return settings_file(f"figure_{figure}", text)


DRAWINGS = {figure: drawing(figure) for figure in FIGURES}


def study_code(*names):
    return code(*(f"study/{name}.py" for name in names))


PLUGINS = [str(path) for path in study.plugins]
LAWS = code("arrays.py", "threads.py", "data/*.py", "sets/*.py", "noise/*.py")
MODELS = LAWS + code("bernstein.py", "knobs.py", "solvers/*.py", "kernels/*.py")
MODELS += code("formulations/*.py", "estimators/*.py", "selection/grids.py")
TABLES = code("reporting/tables.py", "evaluation/intervals.py", "selection/ranking.py")
TABLES += study_code("selection", "export")


def figure_files(names):
    return expand(f"{RESULTS}/figures/{{name}}.{{suffix}}", name=names, suffix=FIGURE_FORMATS)


def table_files(names):
    return expand(f"{RESULTS}/tables/{{name}}.csv", name=names)


wildcard_constraints:
    dataset=r"\w+",
    noise=r"\w+",
    experiment="|".join(EXPERIMENTS),
    figure="|".join(FIGURES),
