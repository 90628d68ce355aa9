from rsvm.cli import command

raise SystemExit(command())
