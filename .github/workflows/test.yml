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
      - run: pip install --only-binary ":all:" ".[cjk,demo]" pytest hypothesis pandas
      - run: firth doctor
      # The others need POSIX signals, Ray, Triton or a browser.
      - run: >-
          pytest tests/test_platforms.py tests/_compiler tests/text/{words,cleaning}
          tests/methods/test_{pinned,references}.py tests/model/test_{embedding,recommending}.py
          tests/analysis/retrieval/test_passages.py tests/analysis/change/test_regression.py
