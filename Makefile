PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt --editable

.PHONY: demo test lint reference constraints

demo: .venv/.bot
	@$(BIN)/upstander demo

# More processes than cores, since the stories mostly wait.
test: lint
	$(BIN)/pytest --numprocesses 4 --dist loadfile

lint: .venv/.tests
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# The manual's pages of commands and settings, from their definitions.
reference: .venv/.bot
	$(BIN)/python -m tools.reference

# Needs uv. Add UPGRADE=--upgrade to move to the latest versions.
constraints:
	uv pip compile pyproject.toml --extra train --extra cluster --extra test --universal --python-version 3.11 \
		--no-header --no-annotate --quiet --output-file constraints.txt $(UPGRADE)

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.bot: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) .
	@touch $@

.venv/.tests: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) '.[train,cluster,test]'
	@touch $@ .venv/.bot
