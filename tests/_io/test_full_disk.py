"""A full disk, for which a limit on the size of files stands in."""

import os
import subprocess
import sys

import numpy as np
import pytest

import firth
from firth.formats.names import EXPORT_FORMATS

pytest.importorskip("resource")

LIMITED_COMMAND = """
import resource
from firth.__main__ import main
resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))
main()
"""


@pytest.mark.parametrize("name", EXPORT_FORMATS)
def test_an_export_says_that_it_cannot_write_and_leaves_nothing(name):
    words = [f"w{row}" for row in range(5000)]
    firth.Model(words, np.random.RandomState(0).randn(5000, 8)).save("model")
    arguments = ["export", "model", "-o", "out", "--format", name]
    command = [sys.executable, "-B", "-c", LIMITED_COMMAND, *arguments]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 1
    (message,) = done.stderr.splitlines()
    assert message.startswith("Error: cannot write out: ")
    assert os.listdir() == ["model"]
