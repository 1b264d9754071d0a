BIN := .venv/bin
# uv finds or fetches the Python that .python-version names. A machine without uv gets its own copy in .uv.
UV := $(or $(shell command -v uv),.uv/bin/uv)
INSTALL := $(UV) pip install --quiet --python .venv --only-binary :all: --constraint constraints.txt --editable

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

# Add UPGRADE=--upgrade to move to the latest versions.
constraints: | $(UV)
	$(UV) pip compile pyproject.toml --extra train --extra cluster --extra test --universal --only-binary :all: \
		--python-version $$(cat .python-version) --no-header --no-annotate --quiet \
		--output-file constraints.txt $(UPGRADE)

.uv/bin/uv:
	python3 -m pip install --quiet --disable-pip-version-check --only-binary :all: --target .uv uv

.venv/pyvenv.cfg: .python-version | $(UV)
	$(UV) venv --quiet --clear --seed .venv

.venv/.bot: pyproject.toml constraints.txt .venv/pyvenv.cfg | $(UV)
	$(INSTALL) .
	@touch $@

.venv/.tests: pyproject.toml constraints.txt .venv/pyvenv.cfg | $(UV)
	$(INSTALL) '.[train,cluster,test]'
	@touch $@ .venv/.bot
