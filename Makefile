# Needs only Python 3.11 or later and make. Everything is installed into .venv.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

LOWEST := $(VENV)/lowest

.PHONY: run test test-lowest lint

run: $(VENV)/.run
	$(BIN)/secim run specs/ders.toml

test: $(VENV)/.dev
	$(BIN)/pytest -n auto

# A few tests, with each dependency at the lowest version that pyproject.toml allows.
test-lowest: $(LOWEST)/.installed
	NUMBA_CACHE_DIR=$(abspath $(LOWEST))/kernels $(LOWEST)/bin/pytest --noconftest tests/test_dependencies.py

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.run: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	$(BIN)/python -m compileall -q framework plugins
	touch $@

$(VENV)/.dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	$(BIN)/python -m compileall -q framework plugins
	touch $@ $(VENV)/.run

$(LOWEST)/.installed: pyproject.toml .ci/lowest_versions.py | $(BIN)/python
	$(PYTHON) -m venv --clear $(LOWEST)
	$(LOWEST)/bin/python .ci/lowest_versions.py > $(LOWEST)/constraints.txt
	$(LOWEST)/bin/python -m pip install --quiet --no-compile --constraint $(LOWEST)/constraints.txt --editable ".[testing]"
	touch $@
