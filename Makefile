PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed
PYTEST := $(BIN)/pytest -n 2 --dist loadfile

.PHONY: demo replay check test test-all lint lint-python studio clean

demo: $(INSTALLED)
	$(BIN)/python examples/demo.py

replay: $(INSTALLED)
	$(BIN)/python examples/demo.py --replay

check: lint-python
	$(PYTEST) -m "not jvm and not slow"

test: lint
	scripts/install_test_tools.sh --gradle-only
	$(PYTEST) -m "not slow"

test-all: lint
	scripts/install_test_tools.sh
	$(PYTEST)

lint: lint-python
	PRACREPAIR_HOME=.cache $(BIN)/python scripts/lint_java.py

lint-python: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# A reload, as after saving any file here, would end the runs in progress.
studio: $(INSTALLED)
	LANGGRAPH_NO_VERSION_CHECK=true LANGGRAPH_CLI_NO_ANALYTICS=1 $(BIN)/langgraph dev --no-reload

$(INSTALLED): pyproject.toml constraints.txt
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[dev]"
	touch $@

clean:
	rm -rf .venv .cache
