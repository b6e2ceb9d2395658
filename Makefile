PYTHON ?= python3
BIN := .venv/bin
CATALOGUE := lead_site/locale/it/LC_MESSAGES/django
UNTRANSLATED := benchmarks docs tests

.PHONY: install demo test test-llm lint translations bench bench-national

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

# Needs GNU gettext. The compiled catalogue is committed, so that users do not.
translations: .venv/installed
	$(BIN)/python manage.py makemessages --locale it --no-location --no-obsolete --no-wrap $(addprefix --ignore=,$(UNTRANSLATED))
	msgfmt --check-format --statistics --output-file $(CATALOGUE).mo $(CATALOGUE).po

# Each country twice: on SQLite, and on a PostgreSQL and a Redis that are started for it.
bench: .venv/installed
	$(BIN)/python -m benchmarks.baseline
	$(BIN)/python -m benchmarks.country --academics 6129
	$(BIN)/python -m tests.servers $(BIN)/python -m benchmarks.country --academics 6129

bench-national: .venv/installed
	$(BIN)/python -m benchmarks.country --academics 61288
	$(BIN)/python -m tests.servers $(BIN)/python -m benchmarks.country --academics 61288

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/installed-for-tests: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[bond,dev]'
	touch $@ .venv/installed
