"""The commands' arguments. One that is not given is left out, so the library's default holds."""

import argparse
from pathlib import Path
from typing import Any, NoReturn

from rsvm import __version__
from rsvm.knobs import PARAMETERS


class Parser(argparse.ArgumentParser):
    """A parser that reports a bad flag in one line, and leaves out the flags not given."""

    def __init__(self, **options: Any) -> None:
        super().__init__(argument_default=argparse.SUPPRESS, allow_abbrev=False, **options)

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"rsvm: error: {message} (see {self.prog} --help)\n")


def parse(words: list[str]) -> dict[str, Any]:
    """The arguments by name. A bad flag ends the program with the status 2."""
    arguments = vars((top := _parser()).parse_args(words))
    needs_label = arguments["command"] in ("inspect", "fit", "compare")
    if needs_label and "label" not in arguments and "layout" not in arguments:
        top.error("the following arguments are required: --label")
    names = {arguments.get("formulation"), *arguments.get("formulations", ())} - {None}
    if names and "plugins" not in arguments:
        from rsvm.formulations import FORMULATIONS

        if unknown := names - FORMULATIONS.keys():
            top.error(f"no formulation is named {unknown.pop()!r}: see {', '.join(FORMULATIONS)}")
    return arguments


def _parser() -> Parser:
    top = Parser(prog="rsvm", description="Support vector machines on uncertain data.")
    top.add_argument("--version", action="version", version=f"rsvm {__version__}")
    commands = top.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, purpose: str) -> Any:
        return commands.add_parser(
            name, help=purpose, description=f"{purpose[0].upper()}{purpose[1:]}."
        )

    _table(command("inspect", "print how a table is read, as YAML that --layout takes back"))

    fit = command("fit", "train a model on a table with error bars, bounds or replicates")
    _table(fit)
    fit.add_argument("-o", "--output", type=Path, required=True, metavar="MODEL", help="JSON file")
    _model(fit, "--formulation", "the default suits the table, and competes with a plain SVM")

    predict = command("predict", "score a table with a model, as CSV")
    predict.add_argument("model", type=Path, metavar="MODEL", help="a file that `rsvm fit` wrote")
    _file(predict)
    predict.add_argument(
        "-o", "--output", type=Path, metavar="CSV", help="default: standard output"
    )
    predict.add_argument("--id", metavar="COL", help="the column that names each row")
    predict.add_argument("--keep", **_several("COL"), help="other columns to copy to the output")

    compare = command("compare", "find out which formulation suits a table, and write a report")
    _table(compare)
    _model(compare, "--formulations", "by default all that apply", nargs="+")
    compare.add_argument("--name", help="write to results/compare_NAME; default: the file's name")
    compare.add_argument("--cores", type=int, metavar="N", help="default: all")

    _bounds(command("bounds", "show what each bound demands of your noise, and where they cross"))

    command("study", "run the benchmark in this folder; every flag goes to Snakemake")

    figure = command("figure", "draw one of the study's figures from its saved tables")
    figure.add_argument("name", metavar="NAME")
    reference = Path("results/reference/tables")
    for flags, default in ((["--tables"], reference), (["-o", "--output"], Path())):
        figure.add_argument(
            *flags, type=Path, default=default, metavar="DIR", help="default: %(default)s"
        )
    figure.add_argument(
        "--configfile", type=Path, default=None, metavar="F", help="figure settings"
    )
    return top


def _bounds(command: Any) -> None:
    for flag, metavar, meaning in (
        ("--half-width", "H", "the most that a feature's noise can be"),
        ("--std", "S", "its standard deviation"),
        ("-n", "N", "the number of features, which weigh the same"),
        ("--epsilon", "E", "the accepted risk"),
    ):
        command.add_argument(flag, type=float, required=True, metavar=metavar, help=meaning)
    command.add_argument("--plot", type=Path, metavar="FILE", help="PDF, PNG or SVG, of every risk")
    _plugins(command.add_argument)


def _plugins(add: Any) -> None:
    files = {"action": "append", "dest": "plugins", "type": lambda path: Path(path).absolute()}
    add("--plugin", **files, metavar="FILE", help="Python code with formulations of your own")


def _several(metavar: str) -> dict[str, Any]:
    return {"nargs": "+", "action": "extend", "metavar": metavar}


def _file(command: Any) -> None:
    formats = "CSV, TSV, Excel, Parquet, FITS, VOTable, ECSV, IPAC or CDS; may be compressed"
    command.add_argument("file", metavar="FILE", help=formats)
    command.add_argument("--layout", metavar="YAML", help="what `rsvm inspect` prints, edited")
    add = command.add_argument_group("how the file is written").add_argument
    add("--sheet", help="of a workbook; or a table or a file, of several in one")
    add("--encoding", help="if not UTF-8, UTF-16 or Windows-1252")
    add("--decimal", choices=[".", ","], metavar="MARK", help=". or , where 1.234 is ambiguous")
    add("--missing", **_several("TEXT"), help="further codes for no value, such as -999")
    add("--not-missing", **_several("NUMBER"), type=float, help="true values that look like codes")


def _table(command: Any) -> None:
    _file(command)
    add = command.add_argument_group("what the columns mean").add_argument
    add("--label", metavar="COL", help="the classes; required, unless the layout names it")
    add("--classes", **_several("LABEL"), help="leave out rows with other labels")
    add("--features", **_several("COL"), help="default: those with uncertainty, else all numbers")
    add("--exact", **_several("COL"), help="further features, whatever they look like")
    add("--ignore", **_several("COL"), help="columns to leave out")
    add("--confidence", metavar="LEVEL", help="of margins and intervals that state none, as 90")
    add("--limits", choices=["drop", "range"], help="drop rows with <0.7, or read it as 0 to 0.7")
    add("--replicates", metavar="COL", help="rows with one value here measure one subject")
    add("--split-by", metavar="COL", help="keep rows with one value here in one fold")
    add("--independent-rows", action="store_true", help="look for no such column")
    add("--id", metavar="COL", help="the column that names each row")
    mapping = {"action": "append", "dest": "errors", "nargs": "+", "metavar": ("X", "COL")}
    add("--error", **mapping, help="the column of X's standard deviation, or its two sides")
    add("--bounds", action="append", nargs=3, metavar=("X", "LOW", "HIGH"), help="X's bounds")
    add("--drop-incomplete", action="store_true", help="leave out rows with an empty value")
    add("--sigmas", type=float, metavar="K", help="assume bounds at K standard deviations")


def _model(command: Any, flag: str, default: str, **options: Any) -> None:
    add = command.add_argument_group("the model").add_argument
    add(flag, metavar="NAME", help=f"such as chebyshev, interval or nominal; {default}", **options)
    either = {"action": argparse.BooleanOptionalAction}
    add("--deconvolve", **either, help="train on estimated true values; default: if that wins")
    _plugins(add)
    for name, knob in PARAMETERS.items():
        usual = "cross-validated" if knob.grid else f"{knob.default:g}"
        flags = [f"-{name}"] * (len(name) == 1) + [f"--{name}"]
        add(*flags, type=float, help=f"{knob.meaning}; default: {usual}")
    values = {"action": "append", "dest": "knobs", "nargs": "+", "metavar": ("NAME", "VALUE")}
    add("--knob", **values, help="any knob's value, or several to choose among")
    add("--multi-class", choices=["ovo", "ovr"], help="default: ovo")
    add("--balanced", action="store_true", help="weigh the classes equally, in fit and in score")
    add("--scaling", choices=["robust", "standard"], help="default: robust (median and IQR)")
    add("--kernel", help="linear (default), rbf or poly")
    add("--gamma", type=float, help="on scaled features; default: cross-validated")
    add("--degree", type=int, help="of poly; default: 3")
    add("--coef0", type=float, help="of poly; default: 0")
    add("--noise", metavar="LAW", help="gaussian or uniform_box, for a guarantee with a kernel")
    add("--n-landmarks", type=int, metavar="N", help="bounds a kernel's features")
    add("--folds", type=int, metavar="K", help="default: 5")
    add("--seed", type=int, help="of the folds; default: 0")
