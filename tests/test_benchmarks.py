"""The benchmarks take too long to run here. Importing them shows when a name they use has moved."""

import runpy

import pytest
from places import PROJECT

BENCHMARKS = PROJECT / "benchmarks"


@pytest.mark.parametrize("script", sorted(BENCHMARKS.glob("*.py")), ids=lambda path: path.stem)
def test_a_benchmark_can_be_imported(script, monkeypatch):
    monkeypatch.syspath_prepend(BENCHMARKS)  # As when Python runs the script.
    names = runpy.run_path(str(script))
    assert names["__doc__"], "A script starts by saying what it measures."
