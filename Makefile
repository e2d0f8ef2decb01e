PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/uv pip install --quiet --python $(BIN)/python

.PHONY: demo test test-tools peers

demo: .venv/demo
	$(BIN)/firth demo

test: .venv/test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	env -u PYTHONDONTWRITEBYTECODE $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile

# Our files in fastText, spaCy and model2vec, which are slow to install.
test-tools: .venv/test
	$(INSTALL) --group tools
	$(BIN)/pytest -m tools

# The other trainers, for benchmarks/.
peers: .venv/test
	$(INSTALL) --group peers

$(BIN)/uv:
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check uv

.venv/demo: pyproject.toml | $(BIN)/uv
	$(INSTALL) --compile-bytecode --editable ".[demo]"
	touch $@

# pip fetches PyTorch, as it honours a machine's own choice of build. The pages' tests need
# Chromium, and say that they skip where it could not be installed.
.venv/test: pyproject.toml | $(BIN)/uv
	$(BIN)/pip install --quiet --disable-pip-version-check --no-compile torch==2.13.0
	$(INSTALL) --editable ".[demo,gensim,gpu,ray,s3]" --group test
	-command -v chromium || (apt-get update -qq && apt-get install -qq --no-install-recommends chromium) >/dev/null
	touch $@
