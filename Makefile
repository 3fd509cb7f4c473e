PYTHON ?= python3
PORT ?= 8004
PROCESSES ?= auto
BIN := .venv/bin
# The tests start many processes, which would each compile the code again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run install test test-live lint schema

run: install
	@$(BIN)/holistic demo --port $(PORT)
	@exec $(BIN)/holistic serve --port $(PORT)

install: .venv/.installed

test: .venv/.installed-test
	$(BIN)/pytest --numprocesses $(PROCESSES) $(ARGS)

test-live: .venv/.installed-test
	$(BIN)/pytest -m live -s $(ARGS)

lint: .venv/.installed-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/holistic makemigrations --check --dry-run

# Records additions to the API, and refuses if anything already recorded has been broken.
schema: .venv/.installed-test
	$(BIN)/pytest -q tests/releases/test_openapi.py -k broken
	$(BIN)/holistic spectacular --format openapi-json --file docs/openapi.json

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Holistic needs Python 3.11 or later. Name one: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	@touch $@

.venv/.installed-test: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable '.[test]'
	@touch $@ .venv/.installed

.venv/.installed-lint: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable '.[test,lint]'
	@touch $@ .venv/.installed-test .venv/.installed
