"""The study's figures and tables, as a paper needs them."""

import re
import shutil
import subprocess
from pathlib import Path

import pandas as pd
import pytest
import yaml
from matplotlib.colors import to_hex
from matplotlib.text import Text
from studies import REFERENCE, config

from rsvm.errors import ConfigError
from rsvm.reporting.style import LOOKS, Looks
from rsvm.reporting.tables import latex
from rsvm.study import export, figures
from rsvm.study.captions import CAPTIONS, presented
from rsvm.study.catalogue import FIGURES, SUMMARIES
from rsvm.study.figures.layout import Style
from rsvm.study.loading import drawing
from rsvm.study.report import OUTLINE

LABELS = config().labels


def draw(name, **changes):
    style = Style(name, drawing(config(**changes), name))
    with style.applied():
        figure, numbers = figures.module(name).draw(
            *(export.read(REFERENCE, k) for k in FIGURES[name]), style
        )
        figure.draw_without_rendering()
    return figure, numbers


def texts(figure):
    return {text.get_text() for text in figure.findobj(Text) if text.get_visible()}


# An old Matplotlib calls pyparsing by its old names.
@pytest.mark.filterwarnings("error", "ignore:.*deprecated(,| -) use '")
@pytest.mark.parametrize("width", [3.4, 6.9])
@pytest.mark.parametrize("name", FIGURES)
def test_each_figure_fits_a_page_and_shows_no_identifier(name, width):
    figure = draw(name, figures={"width": width})[0]
    box = figure.get_tightbbox()
    assert box.x0 > -0.01 and box.x1 < width + 0.01 and figure.get_figheight() < 9.5
    assert [text for text in texts(figure) if re.search("[a-z]_[a-z0-9]", text)] == []


def test_labels_colours_models_and_panels_come_from_the_config():
    style = {
        "models": {"clearance": ["chernoff"]},
        "panels": {"clearance": [50, 2]},
        "colours": {"chernoff": "red"},
    }
    figure, numbers = draw("clearance", figures=style, labels={"chernoff": r"$\oops$ & co"})
    assert [axes.get_title() for axes in figure.axes] == ["n = 50", "n = 2"]
    assert (
        set(numbers.curve) == {"chernoff", "quantile"}
        and figure.axes[0].lines[0].get_color() == "red"
    )
    assert r"\$\oops\$ & co" in texts(figure) and "Chebyshev" not in texts(figure)
    with pytest.raises(ValueError, match="no panel is '7'; choose from 2, 10, 50"):
        draw("clearance", figures={"panels": {"clearance": [7]}})


def test_hiding_a_method_changes_no_interval():
    whole, some = (draw("regimes", figures=f)[1] for f in ({}, {"models": {"regimes": ["forest"]}}))
    assert set(some.method) == {"nominal", "forest"}
    pd.testing.assert_frame_equal(some, whole[whole.method.isin(some.method)])


@pytest.mark.parametrize(
    "change, message",
    [
        ({"figures": {"colours": {"chebyshev": "blurple"}}}, "'blurple' is no colour"),
        ({"figures": {"colours": {"chebychev": "red"}}}, "figures.colours: unknown name"),
        ({"figures": {"panels": {"frontier": ["a"]}}}, "figures.panels: unknown name"),
        ({"labels": {"chebychev": "C"}}, "labels: unknown name"),
    ],
)
def test_a_style_without_effect_is_refused(change, message):
    with pytest.raises(ConfigError, match=message):
        config(**change)


def test_no_two_plugins_look_alike():
    look, names = Looks(), [f"plugin_{k}" for k in range(20)]
    colours = {to_hex(look.colour(name)) for name in (*names, *LOOKS)}
    assert len(colours) == 20 + len(LOOKS) and len({look(name)["marker"] for name in names}) == 20
    assert len({look(f"plugin_0 (gamma={k})")["linestyle"] for k in range(4)}) == 4


def test_a_missing_font_is_one_line(rsvm, caplog):
    Path("style.yaml").write_text(yaml.safe_dump({"figures": {"font": "No Such-Font"}}))
    assert rsvm.run("figure", "frontier", "--tables", REFERENCE, "--configfile", "style.yaml") == 0
    assert rsvm.err.count("\n") == 1 and "not installed" in rsvm.err and not caplog.records


def test_the_report_has_a_place_for_every_figure_and_table():
    names = [name for *_, listed in OUTLINE for name in listed.split()]
    assert sorted(names) == sorted([*FIGURES, *SUMMARIES]) and set(CAPTIONS) == set(SUMMARIES)
    assert [name for name in names if name in FIGURES] == list(FIGURES)


def shown(name):
    return presented(name, export.read(REFERENCE, name), LABELS)


@pytest.mark.parametrize("name", SUMMARIES)
def test_headers_are_no_column_names(name):
    assert [
        header
        for header in shown(name)
        if "_" in header or header[0] in "abcdefghijklmnopqrstuvwxyz"
    ] == []


def test_a_printed_row_says_what_the_csv_does():
    table = pd.DataFrame(
        {"formulation": ["chebyshev"], "epsilon": 0.2, "seeds": 10, "test_error": 0.1234}
        | {"difference": -0.0001, "low": -0.012, "high": 0.0118}
    )
    row = r"Chebyshev & 0.2 & 10 & 12.3 & +0.0 & $-$1.2 to +1.2 \\"
    assert row in latex(presented("imputation", table, LABELS))


def test_a_table_that_continues_loses_no_cell():
    table = pd.DataFrame(
        {"key": [f"row{i}" for i in range(100)]}
        | {f"c{j}": range(1000 * j, 1000 * j + 100) for j in range(1, 30)}
    )
    rows = re.findall(r"(?m)^row(\d+) & (.*) \\\\$", latex(table))
    cells = [(int(key), int(text)) for key, rest in rows for text in rest.split(" & ")]
    assert len(rows) > 100 and sorted(cells) == [
        (i, 1000 * j + i) for i in range(100) for j in range(1, 30)
    ]


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs LaTeX")
def test_every_table_compiles_and_fits_an_articles_page(tmp_path):
    awkward = pd.DataFrame({"W" * 60: [r"5% & \input{x} " * 30, "W" * 200], "m" * 70: [1e-9, 2]})
    tables = "\n".join(map(latex, [*map(shown, SUMMARIES), awkward]))
    preamble = r"\documentclass{article}\usepackage{booktabs}\begin{document}"
    (tmp_path / "t.tex").write_text(f"{preamble}\n{tables}\\end{{document}}", encoding="utf-8")
    done = subprocess.run(
        ["pdflatex", "-interaction=nonstopmode", "t.tex"], cwd=tmp_path, capture_output=True
    )
    assert done.returncode == 0 and re.findall(rb"Overfull.*", done.stdout) == []
