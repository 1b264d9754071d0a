BIN := .venv/bin
MODEL := upstander/classifiers/models/text
# uv finds or fetches the Python that .python-version names. A machine without uv gets its own copy in .uv.
UV := $(or $(shell command -v uv),.uv/bin/uv)
INSTALL := $(UV) pip install --quiet --python .venv --only-binary :all: --constraint constraints.txt --editable

.PHONY: demo test lint model reference constraints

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

# Builds the shipped text model from the prepared data sets. If it is stopped, the same command carries on.
model: .venv/.tests
	$(if $(DATA),,$(error Name the folder of prepared data sets: make model DATA=FOLDER))
	$(BIN)/upstander train $(DATA) --out build/model
	rm -rf $(MODEL)
	cp -r build/model $(MODEL)
	rm $(MODEL)/curves.*

# The manual's pages of commands and settings, from their definitions.
reference: .venv/.bot
	$(BIN)/python -m tools.reference

# Add UPGRADE=--upgrade to move to the latest versions.
constraints: | $(UV)
	$(UV) pip compile pyproject.toml --extra train --extra cluster --extra test --universal --only-binary :all: \
		--python-version $$(cat .python-version) --no-header --no-annotate --quiet \
		--output-file constraints.txt $(UPGRADE)

.uv/bin/uv:
	PIP_ROOT_USER_ACTION=ignore python3 -m pip install --quiet --disable-pip-version-check --only-binary :all: --target .uv uv

.venv/pyvenv.cfg: .python-version | $(UV)
	$(UV) venv --quiet --clear --seed .venv

.venv/.bot: pyproject.toml constraints.txt .venv/pyvenv.cfg | $(UV)
	$(INSTALL) .
	@touch $@

.venv/.tests: pyproject.toml constraints.txt .venv/pyvenv.cfg | $(UV)
	$(INSTALL) '.[train,cluster,test]'
	@touch $@ .venv/.bot
