"""Experiments outside the main sweep: one module a table, each with `run(config)`."""
