"""The limits of a job, and what a run leaves as it was."""

import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from corpora import topic_lines
from threadpoolctl import threadpool_info, threadpool_limits

import firth
from firth._runtime import machine

JOB = "slurm/uid_1/job_2"
# For each case: what /proc/self/cgroup says, and the files under /sys/fs/cgroup.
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
        blas = [library for library in threadpool_info() if library["user_api"] == "blas"]
    if not blas:
        pytest.skip("threadpoolctl cannot control this BLAS, such as Apple's Accelerate")
    assert {library["num_threads"] for library in blas} == {2}
