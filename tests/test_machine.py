"""The limits of a job, and what a run leaves as it was."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from corpora import topic_lines
from numba import TypingError
from threadpoolctl import threadpool_info, threadpool_limits

import firth
from firth._runtime import machine
from firth._runtime.jit import Kernel

JOB = "slurm/uid_1/job_2"
GROUPS = {
    "Slurm, v1": (
        f"9:memory:/{JOB}/step_0\n4:cpu,cpuacct:/{JOB}/step_0\n1:name=systemd:/other\n0::/",
        {
            f"memory/{JOB}/memory.limit_in_bytes": 10**9,
            f"memory/{JOB}/step_0/memory.limit_in_bytes": 2**63 - 4096,
            "memory/other/memory.limit_in_bytes": 10**6,
            f"cpu,cpuacct/{JOB}/cpu.cfs_quota_us": 250_000,
            f"cpu,cpuacct/{JOB}/cpu.cfs_period_us": 100_000,
            "cpu,cpuacct/cpu.cfs_quota_us": -1,
            "cpu,cpuacct/cpu.cfs_period_us": 100_000,
        },
    ),
    "a container, v1": (
        "9:memory:/docker/abc\n4:cpuacct,cpu:/docker/abc",
        {
            "memory/memory.limit_in_bytes": 10**9,
            "cpu/cpu.cfs_quota_us": 300_000,
            "cpu/cpu.cfs_period_us": 100_000,
        },
    ),
    "v2": (
        f"0::/{JOB}",
        {
            f"{JOB}/memory.max": "max",
            "slurm/memory.max": 10**9,
            f"{JOB}/cpu.max": "300000 100000",
            "slurm/cpu.max": "max 100000",
        },
    ),
}


@pytest.mark.parametrize(("membership", "files"), GROUPS.values(), ids=GROUPS)
def test_a_job_s_limits_are_found(membership, files, monkeypatch):
    for name, value in (files | {"membership": membership}).items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(f"{value}\n")
    monkeypatch.setattr(machine, "_GROUPS", Path())
    monkeypatch.setattr(machine, "_MEMBERSHIP", Path("membership"))
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64), raising=False)
    assert (machine.cores(), machine.memory()) == (3, 10**9)


def test_blas_keeps_its_threads_after_runs_side_by_side():
    def run(seed):
        return firth.train(topic_lines(), method="svd", dim=16, seed=seed, quiet=True)

    run(0)
    with threadpool_limits(2, "blas"), ThreadPoolExecutor(4) as pool:
        list(pool.map(run, range(24)))
        assert {own["num_threads"] for own in threadpool_info() if own["user_api"] == "blas"} == {2}


KERNEL = """
import numpy
from firth.corpus.id_kernels import tally
print(tally(numpy.zeros(3, "i4"), numpy.zeros(1, "i8"), 9))
"""


def run_kernel(preamble=""):
    environment = os.environ | {"NUMBA_CACHE_DIR": "cache", "NUMBA_DEBUG_CACHE": "1"}
    command = [sys.executable, "-c", preamble + KERNEL]
    said = subprocess.check_output(command, env=environment, text=True)
    assert "(3, 3)" in said
    return "data loaded" in said


@pytest.mark.parametrize("pattern", ["*.nbi", "*.nbc"])
def test_a_damaged_cache_of_kernels_is_rebuilt(pattern):
    assert not run_kernel()
    (path,) = Path("cache").rglob(pattern)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    assert [run_kernel(), run_kernel()] == [False, True]


def test_kernels_run_though_their_cache_cannot_be_written():
    assert not run_kernel("import resource as r; r.setrlimit(r.RLIMIT_FSIZE, (100, 100))")
    assert not list(Path("cache").rglob("*.nbc"))


def test_numba_s_private_names_still_do_their_jobs():
    @Kernel
    def allocate(size):
        return len(np.zeros(size))

    with pytest.raises(TypingError, match="zeros"):  # Without counted references, it cannot.
        allocate(3)
    run_kernel()
    modules = "import atexit, sys; atexit.register(lambda: print(list(sys.modules)))"
    said = subprocess.check_output(
        [sys.executable, "-c", modules + KERNEL], env=os.environ | {"NUMBA_CACHE_DIR": "cache"}
    )
    assert b"'numba'" in said
    assert b"numba.np.linalg" not in said  # Only compiling needs it.


def test_a_kernel_is_compiled_anew_when_a_constant_or_a_helper_elsewhere_changes():
    Path("main.py").write_text(
        "from firth._runtime.jit import Kernel\nfrom other import STEP, twice\n"
        "@Kernel\ndef answer(x): return twice(x) + STEP\nprint(answer(10))"
    )
    for step, factor in ((1, 2), (2, 2), (2, 3)):
        Path("other.py").write_text(
            f"from firth._runtime.jit import inline\nSTEP = {step}\n"
            f"@inline\ndef twice(x): return {factor} * x"
        )
        assert int(subprocess.check_output([sys.executable, "-B", "main.py"])) == 10 * factor + step
