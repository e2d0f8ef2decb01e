"""A bound on the epochs' speed-up on many cores, from the time that each task takes on one.

Each phase's tasks are dealt, in order, to the core that comes free first. A step takes as long as
its phases and its launch, or as the preparing of the next, whichever is longer. Traffic between
cores and the cost of a barrier are left out, so real machines will stay below this.
"""

import heapq
import time

import numpy as np
import scoring
from kernels import SETTINGS
from measure import print_heading, print_row, timed

import firth
from firth._compiler import ir
from firth._compiler.instructions import array_at
from firth._compiler.numbers import INT, Value, signed
from firth._runtime import threads
from firth._runtime.arrays import aligned_zeros
from firth._runtime.options import ResourceOptions
from firth.methods.choice import choose
from firth.methods.glove import cpu as glove
from firth.methods.word2vec import cpu as word2vec
from firth.training.backend import Backend

CORES, STEPS = (2, 16, 64), 12
CLOCK = np.zeros(1 << 20, np.int64)  # How many readings there are, then the readings.


def clocked(function):
    def read_clock_and_call(queue, phase):
        clock = array_at(signed(CLOCK.ctypes.data), np.int64)
        clock[0] += 1
        clock[clock[0]] = Value(INT, ir.emit(ir.call(INT, "llvm.readcyclecounter")))
        return function(queue, phase)

    return read_clock_and_call


class OneCore(threads.ThreadPool):
    """It cuts the work as for many cores, and does it all on this one."""

    def start(self, job, *args):
        return lambda: job(*args)

    def run(self, kernel, phases, tasks, *args):
        queue = threads.TaskQueue(aligned_zeros((16 * (phases + 1),), np.int64), phases, tasks)
        CLOCK[0] = 0
        seconds, _ = timed(kernel.bound(queue, *args))
        cycles = np.diff(CLOCK[1 : CLOCK[0] + 1]).reshape(phases, tasks)
        self.task_seconds = cycles * seconds / cycles.sum()


def makespan(task_seconds, cores):
    free_at = [0.0] * cores
    for seconds in task_seconds:
        heapq.heapreplace(free_at, free_at[0] + seconds)
    return max(free_at)


def bound(corpus, method, cores):
    choice = choose({"method": method, **SETTINGS[method]})
    with Backend(choice, ResourceOptions(threads=2)) as backend:
        backend.pool = pool = OneCore(2)
        pool.size = cores
        trainer = backend.trainer(backend.job(corpus, choice.for_corpus(corpus.counts), None))
        trainer.step(0, 0)()
        work = span = 0.0
        for step in range(STEPS):
            repeats = []
            for _ in range(3):  # The median hides this machine's own hiccups.
                start = time.perf_counter()
                pending = trainer.step(*divmod(step, trainer.steps_per_epoch))
                preparing, running = time.perf_counter() - start, timed(pending)[0]
                repeats.append((preparing, running - pool.task_seconds.sum(), pool.task_seconds))
            preparing, launch, tasks = (
                np.median(own, axis=0) for own in zip(*repeats, strict=True)
            )
            work += preparing + launch + tasks.sum()
            span += max(preparing, launch + sum(makespan(own, cores) for own in tasks.tolist()))
    return min(work / span, cores)


if __name__ == "__main__":
    for module in (glove, word2vec):
        module.claim, module.finish_and_claim = map(
            clocked, (module.claim, module.finish_and_claim)
        )
    encoded = firth.encode(scoring.arguments(__doc__).parse_args().corpus)
    print_heading("Kernel", *(f"Bound at {cores} cores" for cores in CORES))
    for name in SETTINGS:
        print_row(name, *(f"{bound(encoded, name, cores):.1f}" for cores in CORES))
