# Needs Python 3.11 or later, and nothing else. Paths stay relative, so that a space does no harm.

ifeq ($(OS),Windows_NT)
PYTHON ?= python
BIN := Scripts
else
PYTHON ?= python3
BIN := bin
endif
CORES ?= all
DATA ?= data

VENV := .venv/$(BIN)/python
OLDEST := .venv/oldest/$(BIN)/python
SNAKEMAKE := $(VENV) -m snakemake --cores $(CORES)
TOO_OLD := $(PYTHON) is older than 3.11. Name a newer one: make PYTHON=python3.13

.PHONY: run test test-deep test-oldest setup lint figures

run: setup
	$(VENV) -m hoglab run --cores $(CORES)

test: setup
	$(VENV) -m pytest --numprocesses auto --maxprocesses 8 --dist loadgroup

# Installs PyTorch, which is gigabytes, and downloads pretrained weights.
test-deep: .venv/.deep
	$(VENV) -m pytest --numprocesses 2 --dist loadfile tests/deep

.venv/.deep: .venv/.ready
	$(VENV) -m pip install --quiet --constraint envs/pins.txt --editable ".[deep]"
	touch $@

# In an environment of its own, with each dependency at its lower bound in pyproject.toml.
# Those versions have wheels for Python 3.11 and 3.12. TESTS chooses among the tests.
test-oldest:
	$(PYTHON) -m venv --clear .venv/oldest
	$(OLDEST) -m pip install --quiet uv
	$(OLDEST) -m uv pip install --quiet --resolution lowest-direct --editable ".[dev]"
	$(OLDEST) -m pytest --numprocesses auto --maxprocesses 8 --dist loadgroup $(TESTS)

setup: .venv/.ready

.venv/.ready: pyproject.toml envs/pins.txt
	@$(PYTHON) -c "import sys; sys.version_info < (3, 11) and sys.exit('$(TOO_OLD)')"
	$(PYTHON) -m venv .venv
	$(VENV) -m pip install --quiet --constraint envs/pins.txt --editable ".[dev]"
	touch $@

lint: setup
	.venv/$(BIN)/ruff check .
	.venv/$(BIN)/ruff format --check .
	.venv/$(BIN)/mypy
	.venv/$(BIN)/lint-imports --no-cache
	.venv/$(BIN)/snakefmt --check Snakefile rules examples
	$(SNAKEMAKE) --lint

# Accuracy lands in results/<study>/tables, and speeds are printed. docs/benchmarks.md says what
# DATA must hold, and what PEERS and YOLO are.
figures: .venv/.deep
	@test -n "$(PEERS)" && test -n "$(YOLO)" || { echo "Set PEERS and YOLO: see docs/benchmarks.md"; exit 1; }
	@test -d "$(DATA)/flowers/test" || { echo "$(DATA)/flowers is missing: see docs/data.md"; exit 1; }
	for example in pedestrians faces antifaces scenes blood-cells aquarium; do \
	    set -- --configfile examples/$$example.yaml --config data_dir="$(DATA)"; \
	    $(SNAKEMAKE) "$$@" && $(VENV) benchmarks/critical_path.py "$$@" || exit; \
	done
	$(VENV) benchmarks/detectors.py "$(DATA)" "$(PEERS)"
	$(VENV) benchmarks/detectors.py "$(DATA)" "$(PEERS)" training
	$(VENV) benchmarks/first_detection.py
	$(VENV) benchmarks/several_classes.py "$(DATA)" results/several-classes bccd aquarium --scans
	$(VENV) benchmarks/network.py "$(YOLO)" results/aquarium/models/network.npz "$(DATA)/aquarium/valid/images"
	$(VENV) benchmarks/any_object.py "$(DATA)" results/any-object
	for set in flowers scenes15; do for features in "" pretrained; do \
	    $(VENV) benchmarks/default_study.py "$(DATA)/$$set" $$features || exit; \
	done; done
	$(VENV) benchmarks/pretrained.py "$(DATA)/flowers/test"
	$(VENV) benchmarks/many_classes.py results/many-classes
	$(VENV) benchmarks/classifiers.py "$(DATA)"
	$(VENV) benchmarks/duplicates.py recall "$(DATA)"
	$(VENV) benchmarks/hog.py "$(DATA)" "$(PEERS)"
	$(VENV) benchmarks/scenes.py "$(DATA)"
	$(VENV) benchmarks/antifaces.py "$(DATA)"
	$(VENV) benchmarks/interfaces.py "$(DATA)"
	$(VENV) benchmarks/overhead.py "$(DATA)"
	$(VENV) benchmarks/scaling.py
