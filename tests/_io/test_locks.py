"""Writers of one result take turns, whether or not the file system has locks."""

import errno
import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from corpora import same_model, topic_lines

import firth
from firth._io.locks import locked
from firth.errors import OutputError


def break_locks(monkeypatch, code):
    """Make each attempt to lock a file fail with the error of this name."""
    fcntl = pytest.importorskip("fcntl")

    def fail(*_):
        raise OSError(getattr(errno, code), os.strerror(getattr(errno, code)))

    monkeypatch.setattr(fcntl, "flock", fail)


@pytest.mark.parametrize("code", [None, "ENOLCK", "ENOSYS", "EOPNOTSUPP"])
def test_a_lock_makes_the_second_wait_and_leaves_nothing(code, monkeypatch):
    if code:
        break_locks(monkeypatch, code)
    events = []
    is_waiting = threading.Event()

    def come_second():
        with locked(Path("lock"), Path("result"), is_waiting.set):
            events.append("second")

    thread = threading.Thread(target=come_second)
    with locked(Path("lock"), Path("result")):
        thread.start()
        assert is_waiting.wait(60)
        events.append("first")
    thread.join()
    assert events == ["first", "second"]
    assert os.listdir() == []


def test_a_run_saves_its_model_without_locks(monkeypatch):
    break_locks(monkeypatch, "ENOLCK")
    model = firth.train(topic_lines(300), method="glove", dim=16, output="model", quiet=True)
    assert same_model(firth.load("model"), model)
    assert os.listdir() == ["model"]
    assert not list(Path("model").glob(".*"))


def test_saves_side_by_side_leave_one_whole_model_without_locks(monkeypatch):
    break_locks(monkeypatch, "ENOLCK")
    models = [firth.Model([f"w{number}"], np.full((1, 2), number)) for number in range(8)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda model: model.save("model", overwrite=True), models))
    saved = firth.load("model")
    assert any(same_model(saved, model) for model in models)


KILLED_HOLDER = """
import errno, fcntl, os, pathlib
from firth._io.locks import locked

def fail(*_):
    raise OSError(errno.ENOLCK, "No locks available")

fcntl.flock = fail
with locked(pathlib.Path("lock"), pathlib.Path("result")):
    os._exit(0)
"""


def test_the_lease_of_a_killed_process_is_taken_over(monkeypatch):
    break_locks(monkeypatch, "ENOLCK")
    subprocess.run([sys.executable, "-c", KILLED_HOLDER], check=True)
    assert os.listdir() == ["lock.lease"]
    with locked(Path("lock"), Path("result")):
        pass
    assert os.listdir() == []


def test_another_failure_to_lock_is_an_error(monkeypatch):
    break_locks(monkeypatch, "EIO")
    with pytest.raises(OutputError, match="cannot write model"):
        firth.Model(["a"], np.ones((1, 2))).save("model")
