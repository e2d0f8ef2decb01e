"""The cache of machine code on disk, and the choice of CPU."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from firth._compiler import machine_code
from firth._compiler.kernel import Kernel

PROGRAM = """
from firth._compiler import kernel, machine_code
from helpers import STEP, scaled

optimised = machine_code.optimised

def announce_and_optimise(source):
    print("compiled")
    return optimised(source)

machine_code.optimised = announce_and_optimise

@kernel.Kernel
def answer(x):
    return scaled(x) + STEP

print(answer(10))
"""


def run(step=1, factor=2, **variables):
    """Run the program in a new process. Return the words that it prints, or else its error."""
    Path("main.py").write_text(PROGRAM)
    Path("helpers.py").write_text(f"STEP = {step}\ndef scaled(x): return {factor} * x")
    environment = os.environ | {"FIRTH_CACHE": "cache"} | variables
    command = [sys.executable, "main.py"]
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    return done.stdout.split() or done.stderr


def test_a_kernel_is_compiled_anew_only_when_it_changes_or_is_damaged():
    assert [run(), run()] == [["compiled", "21"], ["21"]]
    (path,) = Path("cache/kernels").iterdir()
    path.write_bytes(path.read_bytes()[:-40] + bytes(40))
    assert [run(), run()] == [["compiled", "21"], ["21"]]
    assert [run(step=22), run(factor=300)] == [["compiled", "42"], ["compiled", "3001"]]


def doubled(number):
    return 2 * number


@pytest.mark.parametrize("setting", machine_code.OPTIMISER._fields)
def test_each_setting_of_the_optimiser_is_part_of_the_cache_s_key(setting, monkeypatch):
    monkeypatch.setenv("FIRTH_CACHE", "cache")
    usual = machine_code.OPTIMISER
    other_value = 2 if setting.endswith("level") else True
    files_after_each = []
    for settings in (usual, usual, usual._replace(**{setting: other_value})):
        monkeypatch.setattr(machine_code, "OPTIMISER", settings)
        assert Kernel(doubled)(4) == 8
        files_after_each.append(len(os.listdir("cache/kernels")))
    assert files_after_each == [1, 1, 2]


def test_kernels_run_though_their_cache_cannot_be_written():
    Path("cache").touch()
    assert [run(), run()] == [["compiled", "21"]] * 2


def test_an_unknown_cpu_is_named():
    assert "FIRTH_CPU must be one of" in run(FIRTH_CPU="z80")
