"""From the files that people publish to a labelled table, with notes on how it was read."""
