"""rsvm figure"""

from rsvm.cli.arguments import Arguments
from rsvm.study.redraw import redraw


def run(arguments: Arguments) -> int:
    """Draw the figure, and give the exit status."""
    paths = redraw(*(arguments[key] for key in ("name", "tables", "output", "configfile")))
    print(*paths, sep="\n")
    return 0
