# Every target makes .venv and installs what it needs.
PYTHON ?= python3
BIN := .venv/bin
READY := .venv/ready

.PHONY: verify train test lint
.DELETE_ON_ERROR:

verify: $(READY)
	$(BIN)/python -m refparse.verify

train: $(READY)
	$(BIN)/python -m refparse.train --model runs/sample --overwrite
	echo "The old parser reads a new sentence ." | $(BIN)/python -m refparse.parse --text --model runs/sample

test: $(READY)-test
	$(BIN)/python -m pytest -q

lint: $(READY)-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

$(READY): setup.py
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install -q -e .
	touch $@

$(READY)-%: $(READY)
	$(BIN)/python -m pip install -q -e '.[$*]'
	touch $@
