# Each target sets up what it needs in .venv.
PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check

.PHONY: demo test lint wheel benchmark

demo: .venv/installed
	$(BIN)/floorfix demo

test: .venv/installed-dev
	$(BIN)/pytest --numprocesses 2 --dist loadscope --durations 10

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

wheel:
	$(PYTHON) .ci/wheel.py

benchmark: .venv/installed-dev
	$(BIN)/python -m benchmarks

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(PIP) --editable .
	touch $@

# The published figures were measured with this release of PyTorch.
.venv/installed-dev: .venv/installed
	$(PIP) torch==2.13.0 --editable ".[published,ray,dev]"
	touch $@
