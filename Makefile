PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin

.PHONY: run check test bench pictures train

run: $(VENV)/.app
	@$(BIN)/heedful $(ARGS)

check: $(VENV)/.dev
	$(BIN)/pytest --quiet tests/unit $(ARGS)

test: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/mypy --platform win32 --cache-dir .mypy_cache/win32
	$(BIN)/lint-imports
	$(BIN)/pytest --numprocesses 2 --dist loadfile $(ARGS)

bench: $(VENV)/.dev
	$(BIN)/python -m tests.bench.$(NAME) $(ARGS)

pictures: $(VENV)/.dev
	$(BIN)/python -m tests.pictures $(ARGS)

train: $(VENV)/.app
	$(BIN)/pip install --quiet --editable '.[train]'
	$(BIN)/python -m learners.training .training $(ARGS)

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Heedful needs Python 3.11 or later. Name one: make run PYTHON=python3.12")'
	$(PYTHON) -m venv $(VENV)
	@$(BIN)/pip install --quiet --dry-run --no-deps --only-binary :all: 'onnxruntime>=1.23' 2>/dev/null || { rm -r $(VENV); \
	  echo "No onnxruntime, which runs memory's models, was found for this Python on this system. Check the connection,"; \
	  echo "or name another Python: make run PYTHON=python3.12. The README says which systems have one."; exit 1; }

$(VENV)/.app: pyproject.toml | $(BIN)/pip
	@echo "Installing Heedful's libraries into $(VENV). This happens once."
	@$(BIN)/pip install --quiet --editable .
	@touch $@

$(VENV)/.dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable '.[dev]'
	@touch $@ $(VENV)/.app
