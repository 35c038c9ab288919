# Each target sets up what it needs: Slipstream in .venv, conda-forge's Gazebo in .gazebo, and
# Slipstream with rclpy in .ros. That one is apart because rclpy's wheels restart every Python.
SHELL := bash
PYTHON ?= python$(file < .python-version)
CONDA ?= $(firstword $(shell command -v micromamba; command -v mamba; command -v conda))
BIN := .venv/bin
INSTALL := -m pip install --quiet --constraint constraints.txt
PIP := $(BIN)/python $(INSTALL)
STAMP := $(shell date +%Y%m%d-%H%M%S)
DEMO := runs/demo-$(STAMP)
RACE := runs/race-$(STAMP)
NODE := .ros/bin/python -m slipstream_ros.

# Settings of `make race`.
CONFIG ?= time_trial
SIMULATOR ?= gazebo
LOOK ?= plain
GUI ?= false
LAPS ?= 3
export CONFIG SIMULATOR LOOK GUI LAPS TRACK POLICY

.PHONY: install gazebo ros demo race test test-gazebo lint bench bench-presets bench-gazebo trials

install: .venv/.base

gazebo: .gazebo/.conda

ros: .ros/.base .gazebo/.conda

.venv/.base: PACKAGES := '.[atari,mujoco,ray]'
.ros/.base: PACKAGES := '.[ros]' --group ros-test
.peers/.base: PACKAGES := '.[atari,mujoco]' --group peers
.venv/.base .ros/.base .peers/.base: pyproject.toml constraints.txt
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/python $(INSTALL) 'pip>=25.1'
	$(@D)/bin/python $(INSTALL) --editable $(PACKAGES)
	touch $@

.venv/.group-%: .venv/.base
	$(PIP) --group $*
	touch $@

# CarRacing's Box2D builds from source, and needs swig without asking for it.
.peers/.box2d: .peers/.base
	PATH="$(CURDIR)/.peers/bin:$$PATH" .peers/bin/python $(INSTALL) --no-build-isolation 'gymnasium[box2d]'
	touch $@

.gazebo/.conda: environment.yml
	$(if $(CONDA),,$(error Gazebo comes from conda-forge: install micromamba, mamba or conda))
	rm -rf .gazebo
	$(CONDA) env create --yes --quiet --prefix "$(CURDIR)/.gazebo" --file environment.yml
	touch $@

demo: .venv/.base
	$(BIN)/slipstream train time_trial --out $(DEMO)/teacher
	$(BIN)/slipstream train outer_lane transfer.method=repaint transfer.teachers=$(DEMO)/teacher \
		--out $(DEMO)/repaint
	$(BIN)/slipstream train outer_lane --out $(DEMO)/scratch
	$(BIN)/slipstream export $(DEMO)/repaint --format onnx --out $(DEMO)/policy.onnx
	$(BIN)/slipstream report $(DEMO)/repaint $(DEMO)/scratch --out $(DEMO)/report.html

race: ros
ifndef POLICY
	.ros/bin/slipstream train "$$CONFIG" $${TRACK:+"env.track=$$TRACK"} --out $(RACE)
	.ros/bin/slipstream export $(RACE)
endif
	$(NODE)driver_node --ros-args -p "policy:=$${POLICY:-$(RACE)/policy.onnx}" & driver=$$!; \
	$(NODE)simulator_node --ros-args -p lock_step:=false -p "config:=$$CONFIG" \
		$${TRACK:+-p "track:=$$TRACK"} -p "simulator:=$$SIMULATOR" -p "look:=$$LOOK" \
		-p "gui:=$$GUI" -p "laps:=$$LAPS" & simulator=$$!; \
	trap 'kill $$driver $$simulator 2> /dev/null; wait' EXIT; wait -n

# Most tests cannot keep a second thread busy, so they run side by side on one each. They
# yield the cores to test-gazebo, some of whose tests run in real time.
test: .venv/.group-test
	OMP_NUM_THREADS=1 NUMBA_NUM_THREADS=1 nice $(BIN)/pytest -n auto --maxprocesses 4 --dist loadfile

test-gazebo: ros
	.ros/bin/pytest tests/bridge

lint: .venv/.group-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# The peers have an environment of their own. ROWS="Pong Reacher" measures only those rows.
bench: .venv/.base .peers/.box2d
	$(BIN)/python benchmarks/speed/table.py $(ROWS)

bench-presets: .venv/.group-test
	$(BIN)/python benchmarks/time_trial.py $(TRACKS)
	$(BIN)/python benchmarks/deepracer_files.py
	$(BIN)/python benchmarks/pong.py
	$(BIN)/python benchmarks/returns.py

trials: .venv/.group-test ros
	$(BIN)/python benchmarks/trials/kills.py
	$(BIN)/python benchmarks/trials/long_runs.py twin
	.ros/bin/python benchmarks/trials/long_runs.py ros

bench-gazebo: ros
	$(if $(TRACE),PYTHONPATH=tests .ros/bin/python benchmarks/agreement.py $(TRACE))
	.ros/bin/python benchmarks/gazebo.py $(TRACK)
	.ros/bin/python benchmarks/endurance.py $(TRACK)
	$(if $(TRACK_FOLDER),.ros/bin/python benchmarks/racing.py $(TRACK_FOLDER) runs/racing-$(STAMP))
	.ros/bin/python benchmarks/adapting.py $(or $(TRACK),harbour) runs/adapting-$(STAMP)
