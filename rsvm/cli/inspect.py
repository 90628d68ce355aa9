"""rsvm inspect"""

import sys

from rsvm.cli.arguments import Arguments, table_options, tell
from rsvm.reading.inspection import inspect_table


def run(arguments: Arguments) -> int:
    """Print the layout, and give the exit status."""
    layout, notes = inspect_table(arguments["file"], table_options(arguments))
    # A layout is read as Unicode, whatever the terminal's encoding.
    sys.stdout.buffer.write(layout.encode())
    sys.stdout.flush()
    tell("\n".join(notes))
    return 0
