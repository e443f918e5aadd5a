# Each target sets up what it needs in .venv. docs/development.md describes them.
PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt --editable

.PHONY: demo test test-lts lint services bench constraints

demo: .venv/.installed
	$(BIN)/lavr demo $(ARGS)

test: lint
	$(BIN)/pytest $(ARGS)

# The schema, the demo, the pages and the panels on the ClickHouse version that docker-compose.yml pins.
test-lts: .venv/.installed-dev
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --no-deps --upgrade --target .venv/lts chdb-core==26.3.0
	PYTHONPATH=$(CURDIR)/.venv/lts TEST_EMBEDDED=1 $(BIN)/pytest -k 'test_demo.py or demos_figures or test_recipes.py or test_replay.py'

lint: .venv/.installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

services: .venv/.installed-dev
	$(BIN)/python -m tests.support.serve $(ARGS)

bench: .venv/.installed-bench
	$(BIN)/python -m benchmarks.throughput $(ARGS)

# Adds and drops pins to match pyproject.toml. ARGS=--upgrade also moves them to the newest versions.
constraints: .venv/.installed-dev
	$(BIN)/uv pip compile pyproject.toml --all-extras --python-version 3.11 --no-header --no-annotate --quiet \
		--output-file constraints.txt $(ARGS)

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed: set PYTHON=")'
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml constraints.txt | $(BIN)/pip
	@echo "Installing lavr-monitor into .venv"
	@$(INSTALL) .
	@touch $@

.venv/.installed-%: pyproject.toml constraints.txt | $(BIN)/pip
	@echo "Installing lavr-monitor[$*] into .venv"
	@$(INSTALL) '.[$*]'
	@touch $@
