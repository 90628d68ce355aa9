# `make study` and `make test` build .venv from the lock file first. PYTHON must be 3.11 or later.
PYTHON ?= python3
CORES ?= all
CONFIG ?= config/default.yaml
BIN := .venv/bin
READY := .venv/.installed

.PHONY: study test test-lowest lint benchmark reference lock

study: $(READY)
	$(BIN)/snakemake --cores $(CORES) --configfile $(CONFIG)

test: lint
	$(BIN)/pytest -q --numprocesses 2 --dist loadgroup

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/snakefmt --check Snakefile workflow

benchmark: $(READY)
	$(BIN)/python -m pip install --quiet --requirement envs/benchmarks.lock
	$(BIN)/python benchmarks/run.py

$(READY): envs/requirements.lock pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --requirement envs/requirements.lock
	$(BIN)/python -m pip install --quiet --no-deps --editable .
	touch $@

# After a change that is meant to move the numbers. Of the quick study, CI needs only the tables
# that differ from the default study's.
reference: $(READY)
	$(BIN)/snakemake --cores $(CORES) update_reference
	$(BIN)/snakemake --cores $(CORES) --configfile config/quick.yaml
	rm -rf tests/reference && mkdir -p tests/reference/tables
	cd results/quick/tables && for table in *.csv; do \
		cmp -s $$table ../../default/tables/$$table || cp $$table ../../../tests/reference/tables; done

# These two need uv.
test-lowest:
	uv venv --quiet --clear --python $(PYTHON) .venv-lowest
	uv pip install --quiet --python .venv-lowest --resolution lowest-direct --editable ".[test]"
	.venv-lowest/bin/pytest -q --numprocesses 2 --dist loadgroup

COMPILE := uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate
lock:
	$(COMPILE) pyproject.toml --extra test --output-file envs/requirements.lock
	$(COMPILE) pyproject.toml --extra benchmarks --constraint envs/requirements.lock \
		--output-file envs/benchmarks.lock
