"""Fixtures for every test, and the settings under which the suite runs."""

import importlib
import os
import signal
import sys
import warnings
from pathlib import Path
from typing import NamedTuple

import pytest
from corpora import topic_lines
from hypothesis import HealthCheck, settings
from places import DATA, RELEASED

import firth
from firth.__main__ import main
from firth._runtime.extras import has_extra

FOLDERS_THAT_TEST_KERNELS = {"_kernels", "cooccurrence", "corpus", "words"}

HAS_GPU = has_extra("torch") and importlib.import_module("torch").cuda.is_available()
if not HAS_GPU:
    os.environ["TRITON_INTERPRET"] = "1"
    if has_extra("triton"):
        importlib.import_module("triton_interpreter").speed_up()

signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job starts without it.

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def pytest_runtest_setup(item):
    if item.get_closest_marker("gpu") and not HAS_GPU:
        pytest.skip("there is no CUDA GPU")


@pytest.fixture(autouse=True, scope="session")
def _temporary_cache(tmp_path_factory):
    """The workers of one run share it, so that each kernel is compiled once."""
    folder = tmp_path_factory.getbasetemp()
    is_worker = "PYTEST_XDIST_WORKER" in os.environ
    os.environ["FIRTH_CACHE"] = str((folder.parent if is_worker else folder) / "cache")


@pytest.fixture(autouse=True)
def _temporary_working_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def checked_mode(monkeypatch):
    """Make kernels check every index. `docs/compiler.md` describes the mode."""
    monkeypatch.setenv("FIRTH_CHECK_KERNELS", "1")


@pytest.fixture(autouse=True)
def _check_indexes_in_tests_of_kernels(request):
    """The other tests, those of the pinned bytes among them, run the code that users get."""
    path = request.path
    tests_kernels = path.parent.name in FOLDERS_THAT_TEST_KERNELS or "kernels" in path.stem
    if tests_kernels and "data" not in request.fixturenames:  # Public corpora are too large.
        request.getfixturevalue("checked_mode")


def outside_folder(folder, variable):
    """Return a folder of data that is not in the repository, or skip the test."""
    if not folder.is_dir():
        pytest.skip(f"the folder {folder.name} is absent; {variable} names it")
    return folder


@pytest.fixture(scope="session")
def data():
    return outside_folder(DATA, "FIRTH_DATA")


@pytest.fixture(scope="session")
def released():
    return outside_folder(RELEASED, "FIRTH_RELEASED")


@pytest.fixture
def topics():
    """The name of a small text file whose words fall into clear topics."""
    Path("topics.txt").write_text("\n".join(topic_lines()) + "\n")
    return "topics.txt"


@pytest.fixture(scope="session")
def model():
    """A small model of that text."""
    return firth.train(topic_lines(), dim=16, epochs=5, subsample=0, quiet=True)


@pytest.fixture
def saved(model):
    """The name of a folder that holds that model."""
    model.save("model")
    return "model"


class Outcome(NamedTuple):
    """A command's exit code, standard output and standard error."""

    code: int
    out: str
    err: str

    def refused(self, *parts):
        """Assert that the command failed, with each of these texts in its message."""
        assert self.code != 0
        for part in parts:
            assert part in self.err
        return True


@pytest.fixture
def cli(monkeypatch, capsys):
    """The command, in this process. Any error that would show a traceback fails the test."""

    def run(*args, code=None):
        monkeypatch.setattr(sys, "argv", ["firth", *map(str, args)])
        monkeypatch.setattr(warnings, "formatwarning", warnings.formatwarning)
        with warnings.catch_warnings(record=True) as caught, pytest.raises(SystemExit) as stop:
            main()
        out, err = capsys.readouterr()
        err += "".join(f"Warning: {warning.message}\n" for warning in caught)
        outcome = Outcome(stop.value.code or 0, out, err)
        assert code is None or outcome.code == code, outcome.err
        return outcome

    return run
