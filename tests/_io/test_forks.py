"""A forked child has only the thread that forked, and shares its parent's open files."""

import multiprocessing
import os
import subprocess
import sys
import tempfile
import threading
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest

from firth._io.locks import ForkSafeLock
from firth._io.spool import Spool
from firth._runtime.blas import one_thread

pytestmark = [
    pytest.mark.skipif(not hasattr(os, "fork"), reason="this system cannot fork"),
    pytest.mark.filterwarnings("ignore:.*multi-threaded, use of fork:DeprecationWarning"),
]

PATIENCE = 120  # Seconds, after which a child counts as hung.


def run_in_children(job, count=1):
    """The exit codes of forked children that do the job side by side."""
    children = [multiprocessing.get_context("fork").Process(target=job) for _ in range(count)]
    for child in children:
        child.start()
    for child in children:
        child.join(PATIENCE)
        child.kill()
    return [child.exitcode for child in children]


@contextmanager
def entered_by_another_thread(block):
    is_inside, may_leave = threading.Event(), threading.Event()

    def stay_inside():
        with block:
            is_inside.set()
            may_leave.wait()

    thread = threading.Thread(target=stay_inside)
    thread.start()
    is_inside.wait()
    try:
        yield
    finally:
        may_leave.set()
        thread.join()


@pytest.mark.parametrize("on_disk", [False, True])
def test_a_child_reads_a_spool_that_another_thread_was_using(on_disk):
    spool = Spool(tempfile.SpooledTemporaryFile(1 if on_disk else 1000), Path())  # noqa: SIM115
    spool.write(np.arange(5, dtype=np.int64))

    def read():
        assert spool.read(8, 2, np.int64).tolist() == [1, 2]

    with entered_by_another_thread(spool._lock):
        assert run_in_children(read) == [0]


def test_children_that_share_a_spool_on_disk_each_get_the_bytes_they_ask_for():
    spool = Spool(tempfile.SpooledTemporaryFile(1), Path())  # noqa: SIM115
    spool.write(np.arange(1_000_000, dtype=np.int64))

    def read():
        for position in np.random.RandomState(0).randint(0, 1_000_000, 20_000).tolist():
            assert spool.read(8 * position, 1, np.int64)[0] == position

    assert run_in_children(read, 3) == [0, 0, 0]


def test_a_child_limits_blas_while_another_thread_was_limiting_it():
    def limit():
        with one_thread():
            pass

    with entered_by_another_thread(one_thread()):
        assert run_in_children(limit) == [0]


def test_a_child_can_release_a_lock_that_the_forking_thread_held():
    lock = ForkSafeLock()
    with lock:
        assert run_in_children(lock.__exit__) == [0]


# It runs in a process of its own, since what the parent has imported matters.
VECTOR_FILES_IN_A_CHILD = f"""
import multiprocessing, sys

def export_and_load():
    import firth, numpy
    matrix = numpy.random.RandomState(0).randn(3000, 20).astype("float32")
    model = firth.Model([f"w{{row}}" for row in range(3000)], matrix)
    model.export("projector", "projector", overwrite=True)
    for name in ("parquet", "word2vec", "glove"):
        model.export(name, name, overwrite=True)
        assert (firth.load(name).matrix == matrix).all()

if sys.argv[1] == "firth":
    export_and_load()
else:
    import polars
    polars.read_csv(polars.DataFrame({{"a": range(100_000)}}).write_csv().encode())
child = multiprocessing.get_context("fork").Process(target=export_and_load)
child.start()
child.join({PATIENCE})
child.kill()
sys.exit(child.exitcode != 0)
"""


@pytest.mark.parametrize("used_by_parent", ["firth", "polars"])
def test_a_child_writes_and_reads_vector_files(used_by_parent):
    subprocess.run([sys.executable, "-c", VECTOR_FILES_IN_A_CHILD, used_by_parent], check=True)
