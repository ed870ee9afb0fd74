PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed
PYTEST := $(BIN)/pytest -n 2 --dist loadfile

.PHONY: demo replay test test-all lint studio clean

demo: $(INSTALLED)
	$(BIN)/python examples/demo.py

replay: $(INSTALLED)
	$(BIN)/python examples/demo.py --replay

test: lint
	$(PYTEST) -m "not slow"

test-all: lint
	scripts/install_test_tools.sh
	$(PYTEST)

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	PRACREPAIR_HOME=.cache $(BIN)/python scripts/lint_java.py

# A reload, as after saving any file here, would end the runs in progress.
studio: $(INSTALLED)
	LANGGRAPH_NO_VERSION_CHECK=true LANGGRAPH_CLI_NO_ANALYTICS=1 $(BIN)/langgraph dev --no-reload

$(INSTALLED): pyproject.toml constraints.txt
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[dev]"
	touch $@

clean:
	rm -rf .venv .cache
