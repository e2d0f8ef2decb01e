PYTHON ?= python3
BIN := .venv/bin
# Outside the project, as Wine links to the whole disk, and tools would follow that.
EMULATORS ?= $(HOME)/.cache/firth-emulators
INSTALL := $(BIN)/uv pip install --quiet --python $(BIN)/python

.PHONY: demo docs lint test test-here test-oldest test-platforms test-resolving test-slow test-wheel test-tools peers

demo: .venv/demo
	$(BIN)/firth demo

test: | $(BIN)/uv
	$(MAKE) --jobs 4 test-resolving test-here

# With threads of their own, the workers' BLAS and OpenMP would only spin against each other.
test-here: .venv/test
	$(MAKE) .venv/docs
	$(MAKE) lint docs test-wheel
	env -u PYTHONDONTWRITEBYTECODE OMP_NUM_THREADS=1 \
		$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile

lint: .venv/test node_modules
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-logo
	$(BIN)/mypy
	npm run --silent check

# The manual, in site/. `python -m` lets Zensical import docs/extension/. Its cache cannot tell
# that a docstring has changed, so every build starts afresh.
docs: .venv/docs
	$(BIN)/python -m zensical build --clean --strict

# The wheel alone, with no extra, does the main job.
test-wheel: | $(BIN)/uv
	rm -rf dist && $(BIN)/uv build --quiet --wheel
	$(BIN)/uv venv --quiet --python $(BIN)/python dist/venv
	$(BIN)/uv pip install --quiet --python dist/venv/bin/python dist/*.whl
	dist/venv/bin/firth train docs/*.md -o dist/model --quiet
	dist/venv/bin/firth similar dist/model words --top 3
	dist/venv/bin/firth export dist/model -o dist/vectors.txt
	dist/venv/bin/firth export dist/model -o dist/vectors.parquet --format parquet
	dist/venv/bin/firth report dist/model -o dist/report.html

# Wheels exist for every platform. It waits on the network, so `test` runs it beside the rest.
test-resolving: | $(BIN)/uv
	$(BIN)/python tests/platforms/resolve.py

# ARM and Windows, under emulation. tests/platforms/set_up.sh says what it needs.
test-platforms: .venv/test
	PATH="$(abspath $(BIN)):$$PATH" tests/platforms/run.sh $(EMULATORS)

# A seed gives the same bytes with the oldest NumPy and SciPy that pyproject.toml allows.
test-oldest: | $(BIN)/uv
	$(BIN)/uv venv --quiet --clear --python 3.11 .venv-oldest
	$(BIN)/uv pip install --quiet --python .venv-oldest/bin/python --editable ".[demo]" \
		numpy==2.0.0 scipy==1.13.0 hypothesis pytest
	.venv-oldest/bin/pytest tests/methods/test_pinned.py tests/methods/test_eigen.py

# The longest tests, without which `test` stays under ten minutes on two cores.
test-slow: .venv/test
	$(BIN)/pytest -m slow

# Our files in fastText, spaCy and model2vec, which are slow to install.
test-tools: .venv/test
	$(INSTALL) --group tools
	$(BIN)/pytest -m tools

# The other trainers, for benchmarks/.
peers: .venv/test
	$(INSTALL) --group peers

node_modules: package.json
	npm install --silent --no-audit --no-package-lock
	touch $@

$(BIN)/uv:
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check uv

.venv/demo: pyproject.toml | $(BIN)/uv
	$(INSTALL) --compile-bytecode --editable ".[demo]"
	touch $@

.venv/docs: pyproject.toml | $(BIN)/uv
	$(INSTALL) --editable . --group docs
	touch $@

# pip fetches PyTorch, as it honours a machine's own choice of build. The pages' tests need
# Chromium and its driver, and say that they skip where those could not be installed.
.venv/test: pyproject.toml | $(BIN)/uv
	$(BIN)/pip install --quiet --disable-pip-version-check --no-compile torch==2.13.0
	$(INSTALL) --editable ".[cjk,demo,gensim,gpu,pdf,ray,s3]" --group test
	-command -v chromedriver || (apt-get update -qq && apt-get install -qq --no-install-recommends chromium-driver) >/dev/null
	touch $@
