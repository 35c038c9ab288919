# Each target sets up what it needs: a pip environment in .venv.
PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --constraint constraints.txt
DEMO := runs/demo-$(shell date +%Y%m%d-%H%M%S)

.PHONY: install demo test lint bench

install: .venv/.base

.venv/.base: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(PIP) 'pip>=25.1'
	$(PIP) --editable '.[mujoco]'
	touch $@

.venv/.group-%: .venv/.base
	$(PIP) --group $*
	touch $@

demo: .venv/.base
	$(BIN)/slipstream train time_trial --out $(DEMO)/teacher
	$(BIN)/slipstream train outer_lane transfer.teachers=$(DEMO)/teacher --out $(DEMO)/repaint
	$(BIN)/slipstream train outer_lane --out $(DEMO)/scratch
	$(BIN)/slipstream export $(DEMO)/repaint --format onnx --out $(DEMO)/policy.onnx
	$(BIN)/slipstream report $(DEMO)/repaint $(DEMO)/scratch --out $(DEMO)/report.html

test: .venv/.group-test
	$(BIN)/pytest

lint: .venv/.group-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/.group-bench
	$(BIN)/python benchmarks/stepping.py
	$(BIN)/python benchmarks/time_trial.py $(TRACKS)
