# Needs Python 3.11 or later, and nothing else. Paths stay relative, so that a space does no harm.

PYTHON ?= python3
CORES ?= all
DATA ?= data

VENV := .venv/bin/python
SNAKEMAKE := $(VENV) -m snakemake --cores $(CORES)

.PHONY: run test test-deep setup lint figures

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

setup: .venv/.ready

.venv/.ready: pyproject.toml envs/pins.txt
	$(PYTHON) -m venv .venv
	$(VENV) -m pip install --quiet --constraint envs/pins.txt --editable ".[dev]"
	touch $@

lint: setup
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy
	.venv/bin/lint-imports --no-cache
	.venv/bin/snakefmt --check Snakefile rules
	$(SNAKEMAKE) --lint

# Every figure in the docs: accuracy lands in results/<study>/tables, and speeds are printed.
# The public data sets are downloaded into DATA if it lacks them. PEERS is a Python that has
# dlib and OpenCV 4, as docs/benchmarks.md describes.
figures: setup
	@test -n "$(PEERS)" || { echo "Name the peers' Python: make figures PEERS=path/to/python"; exit 1; }
	for example in pedestrians faces antifaces scenes; do \
	    set -- --configfile examples/$$example.yaml --config data_dir="$(DATA)"; \
	    $(SNAKEMAKE) "$$@" && $(VENV) benchmarks/critical_path.py "$$@" || exit; \
	done
	$(VENV) benchmarks/hog.py "$(DATA)" "$(PEERS)"
	$(VENV) benchmarks/detectors.py "$(DATA)" "$(PEERS)"
	$(VENV) benchmarks/detectors.py "$(DATA)" "$(PEERS)" training
	$(VENV) benchmarks/any_object.py "$(DATA)" results/any-object
	$(VENV) benchmarks/scenes.py "$(DATA)"
	$(VENV) benchmarks/antifaces.py "$(DATA)"
	$(VENV) benchmarks/interfaces.py "$(DATA)"
	$(VENV) benchmarks/overhead.py "$(DATA)"
	$(VENV) benchmarks/scaling.py
