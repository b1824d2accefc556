PYTHON ?= python3
BIN := .venv/$(if $(filter Windows_NT,$(OS)),Scripts,bin)

.PHONY: demo test test-bytecode lint bench figures catalogue docs

demo: .venv/installed
	@$(BIN)/clew path examples/labyrinth.txt

PYTEST = -m pytest --numprocesses=auto --maxprocesses=4 --dist=loadfile
test: .venv/installed-test
	$(BIN)/python $(PYTEST)

# Each version of Python has its own bytecode. This runs the tests that depend on it under PYTHON,
# without the test extra, whose packages are slow to appear for a new version.
BYTECODE_BIN = $(BIN:.venv/%=.venv-bytecode/%)
test-bytecode:
	$(PYTHON) -m venv --clear .venv-bytecode
	$(BYTECODE_BIN)/python -m pip install --quiet --editable ".[cluster]" hypothesis pytest-xdist
	$(BYTECODE_BIN)/python $(PYTEST) tests/compile tests/run/test_fingerprint.py tests/run/test_side_effects.py

lint: .venv/installed-test .venv/installed-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python scripts/check_privacy.py

docs: .venv/installed-docs
	$(BIN)/sphinx-build --quiet --fail-on-warning docs build/site

# Lists the signatures that the tests call kernels with. Wheels and `clew warm` compile those.
catalogue: export CLEW_CACHE_DIR = $(CURDIR)/build/catalogue
catalogue: .venv/installed-test
	rm -rf build/catalogue
	-$(MAKE) test
	$(BIN)/python -c "from clew._core.kernels import catalogue as c; c.write(c.in_cache())"

# DATA: a folder of real inputs. PEERS: one of native programs. ONLY: the start of some rows' names.
BENCH = $(BIN)/python -m benchmarks $(if $(DATA),--data "$(DATA)") $(if $(PEERS),--peers "$(PEERS)")
bench: .venv/installed-bench
	$(BENCH) $(ONLY)
	$(BENCH) --avx2 $(ONLY)

# Writes what `make bench` last measured into the manual's tables.
figures: .venv/installed-bench
	$(BIN)/python -m benchmarks.tables

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/installed-%: .venv/installed
	$(BIN)/python -m pip install --quiet --editable ".[$*]"
	touch $@
