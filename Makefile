PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test browser constraints

demo: .venv/installed browser
	$(BIN)/deepwell demo

test: .venv/installed-for-tests tests/widgets/node_modules/installed browser
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python -m compileall -q src  # Or each command that a test starts may compile it anew.
	$(BIN)/pytest -n 3 --dist worksteal

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable .
	touch $@

.venv/installed-for-tests: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable ".[all,test]"
	touch $@

tests/widgets/node_modules/installed: tests/widgets/package.json
	npm install --prefix tests/widgets --no-package-lock --ignore-scripts --no-audit --no-fund --silent
	touch $@

browser: .venv/installed
	$(BIN)/python scripts/ensure_browser.py

# Pins the newest versions that fit, for every platform. Needs uv.
constraints:
	uv pip compile pyproject.toml --all-extras --universal --python-version 3.11 \
		--no-header --no-annotate --quiet --output-file constraints.txt
