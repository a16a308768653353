PYTHON ?= python3
BIN := .venv/bin
PIP := PYTHONWARNINGS=ignore $(BIN)/python -m pip install --quiet --disable-pip-version-check

.PHONY: up test faults installs lint pins

up: .venv/.product .venv/.parser
	@exec $(BIN)/lmde up --demo $(ARGS)

test: lint
	$(BIN)/pytest -n 2 --dist worksteal $(ARGS)

faults: .venv/.tools
	$(BIN)/pytest tests/system/test_faults.py -m "" $(ARGS)

installs: .venv/.tools
	$(BIN)/pytest tests/system/test_install.py -m install -n 2 --dist loadgroup $(ARGS)

lint: .venv/.tools
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-cache
	$(BIN)/mypy

pins: .venv/.tools
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --no-annotate --extra dev \
		--custom-compile-command "make pins" pyproject.toml --output-file requirements.txt

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(0 if (3, 11) <= sys.version_info < (3, 15) else "LMDE needs Python 3.11 to 3.14: try make PYTHON=python3.13")'
	$(PYTHON) -m venv .venv

.venv/.product: pyproject.toml requirements.txt | $(BIN)/python
	@echo "Installing LMDE into .venv"
	@$(PIP) --constraint requirements.txt --editable .
	@touch $@

# Tried once. Without it the pages say how to get one, and the other experts still run.
.venv/.parser: | .venv/.product
	@echo "Fetching the English parser"
	@$(BIN)/python -m lmde_cli.parser_model
	@touch $@

.venv/.tools: .venv/.product
	@$(PIP) --constraint requirements.txt --editable '.[dev]'
	@touch $@
