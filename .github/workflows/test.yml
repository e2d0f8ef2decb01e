name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  everything:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - uses: actions/setup-node@v5
        with:
          node-version: 22
          package-manager-cache: false
      - run: make test
      - run: make test-slow
      - uses: actions/upload-artifact@v4
        with:
          name: manual-and-wheel
          path: |
            site/
            dist/*.whl

  platforms:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, ubuntu-24.04-arm, macos-latest, windows-latest]
        python: ["3.11", "3.13"]
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - run: >-
          pip install --only-binary ":all:" ".[cjk,demo,gensim]"
          pytest hypothesis fpdf2 pandas pyarrow python-docx
      - run: firth doctor
      # The other folders need POSIX signals, PyTorch, Ray or a browser, and Windows has no SIGKILL.
      # In pytest's default mode of importing, the folder tests/torch would pass for PyTorch.
      - run: >-
          pytest --import-mode=importlib -k "not kill" tests/test_platforms.py
          tests/{_compiler,_io,_kernels,_runtime,corpus,methods,model,analysis} tests/text/{words,cleaning}

  # A seed gives the same bytes with the oldest NumPy and SciPy that pyproject.toml allows.
  oldest:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: pip install --only-binary ":all:" ".[demo]" pytest hypothesis numpy==2.0.0 scipy==1.13.0
      - run: firth doctor
      - run: pytest tests/methods/test_pinned.py
