"""Time the epochs alone, on each number of threads, and set them against the CPU's peak rates."""

import time
from typing import NamedTuple

import numpy as np

import firth
from benchmarks.common.measure import fastest_of, print_heading, print_row
from benchmarks.common.setups import SETTINGS, TRIALS, corpus_parser, trainer_on
from firth._compiler.kernel import Kernel
from firth._compiler.target import target
from firth._kernels.rows import LANES
from firth._kernels.vectors import fma, load_lanes, store_lanes
from firth._runtime import machine
from firth._runtime.options import ResourceOptions
from firth.methods.choice import choose
from firth.methods.glove.weights import EXTRA_COLUMNS
from firth.methods.word2vec.spec import STRIP
from firth.training.backend import Backend

THREAD_COUNTS = (1, 2, 4, 8, 16, 32)
FLOPS_PER_COLUMN = 2  # Of a dot product or an update: a multiplication and an addition.
BYTES_PER_COLUMN = 8  # Of a row that is read and written: a float32 each way.


class Work(NamedTuple):
    flops: float  # The arithmetic, without that on padding.
    row_bytes: float  # The rows that are read and written.


def epoch_seconds(corpus, method, **options):
    """Return the median seconds of three epochs after the first, and the trainer."""
    choice = choose({"method": method, **SETTINGS[method], **options})
    with Backend(choice, ResourceOptions(threads=options.get("threads"))) as backend:
        trainer = trainer_on(backend, corpus)
        epoch_ends = []
        for epoch in range(4):
            queued = [trainer.step(epoch, step) for step in range(trainer.steps_per_epoch)]
            for wait in queued:
                wait()
            epoch_ends.append(time.perf_counter())
    return float(np.median(np.diff(epoch_ends))), trainer


def work_in_epoch(corpus, trainer, method, dim):
    """Count the work that the method's formula asks for in an epoch."""
    if method == "glove":
        # A cell takes a dot product and two updates, and its context's row is read and written.
        columns = trainer.work_per_epoch * (dim + EXTRA_COLUMNS)
        return Work(3 * columns * FLOPS_PER_COLUMN, columns * BYTES_PER_COLUMN)

    schedule = trainer.schedule
    tokens = corpus.counts @ schedule.keep_probabilities
    neighbours = schedule.reach + 1  # On both sides together, on average.
    negatives = schedule.shared_negatives
    # Each prediction takes a dot product and two updates.
    if method == "skipgram":
        vector_operations = 3 * (neighbours + negatives)
    else:  # CBOW also adds up its neighbours, and updates them.
        vector_operations = 2 * neighbours + 3 * (1 + negatives)
    rows = 2 + negatives / STRIP  # A token's own two, and its share of its strip's negatives.
    columns = tokens * dim
    return Work(vector_operations * columns * FLOPS_PER_COLUMN, rows * columns * BYTES_PER_COLUMN)


@Kernel
def multiply_and_add(lanes, repeats):
    """Run independent chains of multiply-adds, which touch no memory, and store their sum."""
    factor = load_lanes(lanes, 0)
    chains = [factor + chain for chain in range(chain_count())]
    for _ in range(repeats):
        chains = [fma(factor, factor, chain) for chain in chains]
    store_lanes(lanes, 0, sum(chains[1:], chains[0]))


def chain_count():
    """Return enough chains of 16 lanes to fill three quarters of the vector registers."""
    return {4: 6, 8: 6, 16: 24}[target().lanes]


def peak_of_one_core():
    """Return the work a second of bare multiply-adds, and of adding to a very large array."""
    repeats = 50_000_000
    seconds = fastest_of(5, multiply_and_add, np.zeros(LANES, np.float32), repeats)
    flops = repeats * chain_count() * LANES * FLOPS_PER_COLUMN / seconds
    large = np.ones(100_000_000, np.float32)
    bandwidth = 2 * large.nbytes / fastest_of(3, np.add, large, 1, out=large)
    return Work(flops, bandwidth)


def print_scaling(corpus):
    peak = peak_of_one_core()
    print(f"\nOne core: {peak.flops / 1e9:.0f} GFLOP/s, {peak.row_bytes / 1e9:.0f} GB/s")
    print_heading(
        "Kernel",
        "Threads",
        "Speed",
        "Speed-up",
        "Share of arithmetic peak",
        "Row traffic / memory bandwidth",
    )
    thread_counts = [threads for threads in THREAD_COUNTS if threads <= machine.cores()]
    for method, dim in TRIALS:
        seconds = {}
        for threads in thread_counts:
            seconds[threads], trainer = epoch_seconds(corpus, method, dim=dim, threads=threads)
            work = work_in_epoch(corpus, trainer, method, dim)
            core_seconds = seconds[threads] * threads
            print_row(
                f"{method}, d {dim}",
                threads,
                f"{trainer.work_per_epoch / seconds[threads] / 1e6:.1f}M {trainer.unit}/s",
                f"{seconds[1] / seconds[threads]:.2f}",
                f"{work.flops / core_seconds / peak.flops:.0%}",
                f"{work.row_bytes / core_seconds / peak.row_bytes:.0%}",
            )


def main():
    args = corpus_parser(__doc__).parse_args()
    print_scaling(firth.encode(args.corpus))


if __name__ == "__main__":
    main()
