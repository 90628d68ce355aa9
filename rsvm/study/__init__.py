"""The benchmark: its config, datasets, sweep, tables, figures and report."""
