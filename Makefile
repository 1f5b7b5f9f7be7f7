PYTHON ?= python3
BIN := .venv/bin
NODE_PACKAGES := tests/verify/packages

.PHONY: demo test lint bench

demo: .venv/installed
	$(BIN)/refine-replay demo

test: .venv/installed-dev $(NODE_PACKAGES)/node_modules
	$(BIN)/pytest -q -n auto

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/installed-dev
	$(BIN)/python -m tests.benchmarks.speed $(ARGS)

# Without npm, the tests that build an app are skipped.
$(NODE_PACKAGES)/node_modules: $(NODE_PACKAGES)/package.json
	-cd $(NODE_PACKAGES) && npm install --silent --no-package-lock --no-audit --no-fund && touch node_modules

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	touch $@ .venv/installed
