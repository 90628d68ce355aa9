from rsvm.errors import ConfigError
from rsvm.study import config as slices, loading
from rsvm.study.catalogue import EXPERIMENTS, FIGURES, MEASURED, SUMMARIES
from rsvm.study.datasets import files_of, name_of


configfile: str(project_root() / "config" / "default.yaml")


try:
    study = loading.load(config)
except ConfigError as error:
    raise WorkflowError(str(error)) from None

CELLS = loading.cells(study)
REGIMES = {name_of(dataset): dataset for dataset in study.regimes.datasets}
DATA = f"data/{study.name}"
RESULTS = f"results/{study.name}"
LOGS = f"{RESULTS}/logs"
TABLE_FORMATS = ["csv", "md", "tex"]
# The report embeds the PNG.
FIGURE_FORMATS = sorted({*study.figures.formats, "png", "csv"})
KINDS = ("Generation", "Sweep", "Sampling", "Presentation", "Study", *EXPERIMENTS.values())


def sliced(name, settings):
    return settings_file(name, settings.model_dump_json())


def contents(name, datasets):
    """An input that changes with these datasets' files, whatever their dates say."""
    files = [path for dataset in datasets for path in files_of(dataset)]
    return settings_file(f"files_{name}", json.dumps(list(map(folders.digest, files))))


def regimes_of(dataset):
    """The slice of one dataset's regimes, in which the other datasets play no part."""
    regimes = study.regimes.model_copy(update={"datasets": [dataset]})
    return study.slice(slices.RegimeStudy, regimes=regimes)


SLICES = {kind: sliced(kind.lower(), study.slice(getattr(slices, kind))) for kind in KINDS}
DRAWINGS = {name: sliced(f"figure_{name}", loading.drawing(study, name)) for name in FIGURES}
SOURCES = {
    name: [
        sliced(f"dataset_{name}", dataset.model_copy(update={"noises": None})),
        contents(f"dataset_{name}", [dataset]),
    ]
    for (name, _), dataset in CELLS.items()
}
SCENES = {
    name: [sliced(f"regimes_{name}", regimes_of(dataset)), contents(f"regimes_{name}", [dataset])]
    for name, dataset in REGIMES.items()
}
INVENTORY = contents("all", [*study.datasets, *study.regimes.datasets])


def study_code(*names):
    return code(*(f"study/{name}.py" for name in names))


PLUGINS = [str(path) for path in study.plugins]
LAWS = code("arrays.py", "compiled.py", "stacks.py", "threads.py")
LAWS += code("data/*.py", "sets/*.py", "noise/*.py")
MODELS = LAWS + code("bernstein.py", "knobs.py", "solvers/*.py", "kernels/*.py")
MODELS += code("formulations/*.py", "estimators/*.py", "selection/grids.py")
POINTS = study_code("datasets/*", "seeds") + code("reading/*.py", "preprocessing/*.py")
TABLES = code(
    "phrases.py",
    "reporting/tables.py",
    "reporting/latex.py",
    "evaluation/intervals.py",
    "selection/ranking.py",
)
TABLES += study_code("selection", "export", "regimes/gains")


def figure_files(names):
    return expand(f"{RESULTS}/figures/{{name}}.{{suffix}}", name=names, suffix=FIGURE_FORMATS)


def table_files(names):
    return expand(f"{RESULTS}/tables/{{name}}.csv", name=names)


wildcard_constraints:
    dataset=r"\w+",
    noise=r"\w+",
    experiment="|".join(EXPERIMENTS),
    figure="|".join(FIGURES),
