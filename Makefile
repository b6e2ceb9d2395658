PYTHON ?= python3
BIN := .venv/bin

.PHONY: install demo test test-llm lint bench bench-national

install: .venv/installed

demo: .venv/installed
	$(BIN)/lead demo

test: .venv/installed-for-tests
	$(BIN)/pytest --numprocesses 2 --dist loadfile

test-llm: .venv/installed-for-tests
	bash .ci/test-llm

lint: .venv/installed-for-tests
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/installed
	$(BIN)/python -m benchmarks.baseline
	$(BIN)/python -m benchmarks.country --academics 6129

bench-national: .venv/installed
	$(BIN)/python -m benchmarks.country --academics 61288

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/installed-for-tests: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[bond,dev]'
	touch $@ .venv/installed
