# Each target sets up what it needs: a pip environment in .venv, or a conda-forge one in .gazebo.
SHELL := bash
PYTHON ?= python3
CONDA ?= $(firstword $(shell command -v micromamba; command -v mamba; command -v conda))
BIN := .venv/bin
INSTALL := -m pip install --quiet --constraint constraints.txt
PIP := $(BIN)/python $(INSTALL)
STAMP := $(shell date +%Y%m%d-%H%M%S)
DEMO := runs/demo-$(STAMP)
RACE := runs/race-$(STAMP)
NODE := .gazebo/bin/python -m slipstream_ros.

# Settings of `make race`.
CONFIG ?= time_trial
SIMULATOR ?= gazebo
LOOK ?= plain
GUI ?= false
LAPS ?= 3
export CONFIG SIMULATOR LOOK GUI LAPS TRACK POLICY

.PHONY: install gazebo demo race test test-gazebo lint bench bench-gazebo

install: .venv/.base

gazebo: .gazebo/.base

.venv/.base: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(PIP) 'pip>=25.1'
	$(PIP) --editable '.[mujoco]'
	touch $@

.venv/.group-%: .venv/.base
	$(PIP) --group $*
	touch $@

.gazebo/.conda: environment.yml
	$(if $(CONDA),,$(error Gazebo comes from conda-forge: install micromamba, mamba or conda))
	rm -rf .gazebo
	$(CONDA) env create --yes --quiet --prefix "$(CURDIR)/.gazebo" --file environment.yml
	touch $@

# TensorBoard refuses to load with a protobuf older than its own, which conda-forge's can be.
.gazebo/.base: .gazebo/.conda pyproject.toml constraints.txt
	.gazebo/bin/python $(INSTALL) --editable '.[ros]' --group ros-test 'protobuf~=6.33.6'
	touch $@

demo: .venv/.base
	$(BIN)/slipstream train time_trial --out $(DEMO)/teacher
	$(BIN)/slipstream train outer_lane transfer.method=repaint transfer.teachers=$(DEMO)/teacher \
		--out $(DEMO)/repaint
	$(BIN)/slipstream train outer_lane --out $(DEMO)/scratch
	$(BIN)/slipstream export $(DEMO)/repaint --format onnx --out $(DEMO)/policy.onnx
	$(BIN)/slipstream report $(DEMO)/repaint $(DEMO)/scratch --out $(DEMO)/report.html

race: .gazebo/.base
ifndef POLICY
	.gazebo/bin/slipstream train "$$CONFIG" $${TRACK:+"env.track=$$TRACK"} --out $(RACE)
	.gazebo/bin/slipstream export $(RACE)
endif
	$(NODE)driver_node --ros-args -p "policy:=$${POLICY:-$(RACE)/policy.onnx}" & driver=$$!; \
	$(NODE)simulator_node --ros-args -p lock_step:=false -p "config:=$$CONFIG" \
		$${TRACK:+-p "track:=$$TRACK"} -p "simulator:=$$SIMULATOR" -p "look:=$$LOOK" \
		-p "gui:=$$GUI" -p "laps:=$$LAPS" & simulator=$$!; \
	trap 'kill $$driver $$simulator 2> /dev/null; wait' EXIT; wait -n

test: .venv/.group-test
	$(BIN)/pytest

test-gazebo: .gazebo/.base
	.gazebo/bin/pytest tests/bridge

lint: .venv/.group-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/.group-bench
	$(BIN)/python benchmarks/stepping.py
	$(BIN)/python benchmarks/time_trial.py $(TRACKS)
	$(BIN)/python benchmarks/learner.py speed
	$(BIN)/python benchmarks/learner.py returns

bench-gazebo: .gazebo/.base
	$(if $(TRACE),PYTHONPATH=tests .gazebo/bin/python benchmarks/agreement.py $(TRACE))
	.gazebo/bin/python benchmarks/gazebo.py $(TRACK)
	.gazebo/bin/python benchmarks/endurance.py $(TRACK)
