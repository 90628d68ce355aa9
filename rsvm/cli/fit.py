"""rsvm fit"""

from rsvm.cli.arguments import Arguments, check_output, fit_options, table_options, tell


def run(arguments: Arguments) -> int:
    """Fit and save the model, and give the exit status."""
    reading, options = table_options(arguments), fit_options(arguments)
    check_output(arguments["output"], arguments["file"], arguments.get("layout"), *options.plugins)

    from rsvm.reading.table import read_table

    table = read_table(arguments["file"], **reading.model_dump())

    from rsvm.tables.fitting import Search
    from rsvm.tables.model_file import save_model

    search = Search(table, options)
    tell("\n".join(search.table.notes))
    model = search.run()
    save_model(model, arguments["output"])
    print(*model.summary, sep="\n")
    return 0
