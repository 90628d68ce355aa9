"""rsvm fit"""

from rsvm.cli.shared import Arguments, check_output, fit_options, table_options, tell


def run(arguments: Arguments) -> int:
    reading, options = table_options(arguments), fit_options(arguments)
    check_output(arguments["output"], arguments["file"])

    from rsvm.tables.fitting import Search
    from rsvm.tables.model_file import save_model
    from rsvm.tables.table import read_table

    search = Search(read_table(arguments["file"], **reading.model_dump()), options)
    tell("\n".join(search.table.notes))
    model = search.run()
    save_model(model, arguments["output"])
    print(*model.summary, sep="\n")
    return 0
