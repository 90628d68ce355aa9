"""rsvm predict"""

import sys

from rsvm.cli.arguments import Arguments, check_output, tell
from rsvm.reporting.atomic import atomic
from rsvm.reporting.spreadsheet import write_csv
from rsvm.tables.model_file import load_model


def run(arguments: Arguments) -> int:
    """Write the predictions, and give the exit status."""
    model, file, output = (arguments.pop(name, None) for name in ("model", "file", "output"))
    if output is not None:
        check_output(output, model, file, arguments.get("layout"))
    results = load_model(model).predict(file, tell=tell, **arguments)
    if output is None:
        write_csv(results, sys.stdout.buffer)
        sys.stdout.flush()
    else:
        with atomic(output) as temporary:
            write_csv(results, temporary)
    return 0
