"""The benchmarks take too long to run here. Importing them shows when a name they use has moved."""

import importlib

import pytest
from places import PROJECT

SCRIPTS = sorted((PROJECT / "benchmarks").glob("*/[a-z]*.py"))


@pytest.mark.parametrize("script", SCRIPTS, ids=lambda path: path.stem)
def test_a_benchmark_can_be_imported(script, monkeypatch):
    monkeypatch.syspath_prepend(PROJECT)  # As `python -m` does.
    module = importlib.import_module(f"benchmarks.{script.parent.name}.{script.stem}")
    assert module.__doc__, "A script starts by saying what it measures."
