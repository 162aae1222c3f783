PYTHON ?= python3
BIN := .venv/bin
LOWEST := .venv-lowest
WORKERS ?= auto
# The arguments of pytest that select the quick tests.
QUICK ?= tests/_util tests/formats tests/features tests/models tests/scoring tests/systems/linear/pipeline \
	tests/corpus/test_spans.py tests/store/test_query.py tests/store/test_views.py tests/cli/test_parse.py \
	tests/test_compatibility.py tests/test_toy_system.py
PYTEST := pytest -n $(WORKERS) --dist loadfile --no-loadscope-reorder

.PHONY: demo quick test test-all lowest lint install

demo: install
	$(BIN)/srldb demo

quick: install
	$(BIN)/ruff check .
	SRLDB_DATA= $(BIN)/$(PYTEST) --quiet $(QUICK)

test: install
	$(BIN)/$(PYTEST) -m "not slow"

test-all: install
	$(BIN)/$(PYTEST)

lowest: $(LOWEST)/installed
	SRLDB_DATA= $(LOWEST)/bin/$(PYTEST) $(QUICK)

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

install: .venv/installed

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@

# The test tools are no part of what users install, so they come in the latest versions that fit.
$(LOWEST)/installed: pyproject.toml
	$(PYTHON) -m venv --clear $(LOWEST)
	$(LOWEST)/bin/pip install --quiet uv
	$(LOWEST)/bin/uv pip compile --quiet --python $(LOWEST) --resolution lowest-direct --extra dask --extra spacy \
		--output-file $(LOWEST)/versions.txt pyproject.toml
	$(LOWEST)/bin/uv pip install --quiet --python $(LOWEST) --constraints $(LOWEST)/versions.txt \
		--editable '.[dask,spacy,test]'
	touch $@
