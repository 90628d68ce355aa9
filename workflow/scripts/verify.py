import sys
from pathlib import Path

from rsvm.study import reference

found = reference.differences([Path(path) for path in snakemake.input])
message = "\n".join(found) or f"All {len(snakemake.input)} tables agree with the reference."
Path(snakemake.log[0]).write_text(message + "\n", encoding="utf-8")
print(message, file=sys.stderr)
sys.exit(bool(found))
