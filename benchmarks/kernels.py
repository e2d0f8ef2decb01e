"""The epochs alone: their speed on each number of threads, and their share of the CPU's peak."""

import itertools
import time

import numpy as np
import scoring
from measure import print_heading, print_row, timed
from threadpoolctl import threadpool_limits

import firth
from firth._runtime import machine
from firth._runtime.options import ResourceOptions
from firth.methods.choice import choose
from firth.training.backend import Backend

WORD2VEC = {"dim": 100, "window": 5, "negatives": 5, "subsample": 1e-3, "epochs": 5}
WORD2VEC |= {"negative_exponent": 0.75}
SETTINGS = {
    "skipgram": WORD2VEC,
    "cbow": WORD2VEC,
    "glove": {"dim": 50, "window": 15, "x_max": 10, "epochs": 15},
}


def epoch_seconds(corpus, method, **options):
    """The median of three epochs after the first, and the trainer."""
    choice = choose({"method": method, **SETTINGS[method], **options})
    with Backend(choice, ResourceOptions(threads=options.get("threads"))) as backend:
        job = backend.job(corpus, choice.for_corpus(corpus.counts), None)
        trainer, ends = backend.trainer(job), []
        for epoch in range(4):
            for pending in [trainer.step(epoch, step) for step in range(trainer.steps_per_epoch)]:
                pending()
            ends.append(time.perf_counter())
    return float(np.median([end - start for start, end in itertools.pairwise(ends)])), trainer


def work_in_epoch(corpus, trainer, method, dim):
    """The arithmetic, without padding; and the bytes of the rows that are read and written."""
    if (
        method == "glove"
    ):  # A product and two updates for each cell, whose context is read and written.
        return trainer.work_per_epoch * 6 * (dim + 2), trainer.work_per_epoch * 8 * (dim + 2)
    schedule = trainer.schedule
    tokens = corpus.counts @ schedule.keep_probabilities
    neighbours = schedule.reach + 1
    shared = schedule.shared_negatives
    products = (
        3 * (neighbours + shared) if method == "skipgram" else 2 * neighbours + 3 * (1 + shared)
    )
    return tokens * products * 2 * dim, tokens * (2 + shared / 64) * 8 * dim


def peaks():
    """One core's rate in BLAS's matrix product, and in adding to a very large array."""
    square, long = np.ones((2000, 2000), np.float32), np.ones(100_000_000, np.float32)
    with threadpool_limits(1):
        product = min(timed(np.matmul, square, square)[0] for _ in range(5))
    return 2 * 2000**3 / product, 2 * long.nbytes / min(
        timed(np.add, long, 1, out=long)[0] for _ in range(3)
    )


def thread_table(corpus):
    flops, bandwidth = peaks()
    print(f"\nOne core: {flops / 1e9:.0f} GFLOP/s, {bandwidth / 1e9:.0f} GB/s")
    print_heading(
        "Kernel",
        "Threads",
        "Speed",
        "Speed-up",
        "Share of arithmetic peak",
        "Row traffic / memory bandwidth",
    )
    for method in SETTINGS:
        times = []
        for threads in (count for count in (1, 2, 4, 8, 16, 32) if count <= machine.cores()):
            seconds, trainer = epoch_seconds(corpus, method, threads=threads)
            times.append(seconds)
            work = work_in_epoch(corpus, trainer, method, SETTINGS[method]["dim"])
            shares = (
                f"{own / seconds / threads / peak:.0%}"
                for own, peak in zip(work, (flops, bandwidth), strict=True)
            )
            speed = f"{trainer.work_per_epoch / seconds / 1e6:.1f}M {trainer.unit}/s"
            print_row(method, threads, speed, f"{times[0] / seconds:.2f}", *shares)


if __name__ == "__main__":
    thread_table(firth.encode(scoring.arguments(__doc__).parse_args().corpus))
