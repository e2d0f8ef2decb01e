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

HAS_GPU = has_extra("torch") and importlib.import_module("torch").cuda.is_available()
if not HAS_GPU:
    os.environ["TRITON_INTERPRET"] = "1"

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
def _own_cache(tmp_path_factory):
    os.environ["FIRTH_CACHE"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(autouse=True)
def _own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def outside_folder(folder, variable):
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
    Path("topics.txt").write_text("\n".join(topic_lines()) + "\n")
    return "topics.txt"


@pytest.fixture(scope="session")
def model():
    return firth.train(topic_lines(), dim=16, epochs=5, subsample=0, quiet=True)


@pytest.fixture
def saved(model):
    model.save("model")
    return "model"


class Outcome(NamedTuple):
    code: int
    out: str
    err: str

    def refused(self, *parts):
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
