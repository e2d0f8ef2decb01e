"""Estimate an upper bound on the speed-up of training on many cores, by timing its tasks on one.

A step of training has phases that follow each other, and each phase has tasks that can run at once.
This times every task, and then simulates a machine that gives each to the first core to come free.
A step takes as long as its launch and its phases, or as long as preparing the next step, whichever
is longer. Traffic between cores and the cost of barriers are left out, so real machines do worse.
"""

import heapq

import numpy as np

import firth
from benchmarks.common.measure import print_heading, print_row, timed
from benchmarks.common.setups import SETTINGS, corpus_parser, trainer_on
from firth._compiler import ir
from firth._compiler.instructions import array_at
from firth._compiler.numbers import INT, Value, llvm_type, signed
from firth._runtime.arrays import aligned_zeros
from firth._runtime.options import ResourceOptions
from firth._runtime.threads import TaskQueue, ThreadPool
from firth.methods.choice import choose
from firth.methods.glove import cpu as glove
from firth.methods.word2vec import cpu as word2vec
from firth.training.backend import Backend

CORE_COUNTS = (2, 16, 64)
STEPS = 12
CLOCK = np.zeros(1 << 20, np.int64)  # The number of readings, and then the readings, in cycles.


def with_clock_reading(claim):
    """Wrap a function by which kernels claim a task, so that they first read the cycle counter."""

    def read_clock_and_claim(queue, phase):
        clock = array_at(signed(CLOCK.ctypes.data), np.int64)
        clock[0] += 1
        clock[clock[0]] = Value(INT, ir.emit(ir.call(llvm_type(INT), "llvm.readcyclecounter")))
        return claim(queue, phase)

    return read_clock_and_claim


class SerialPool(ThreadPool):
    """A pool that has the work cut as for `size` cores, but does it all on the calling thread."""

    def start(self, job, *args):
        return lambda: job(*args)

    def run(self, kernel, phases, tasks, *args):
        """Run a kernel, and leave `task_seconds[phase, task]`."""
        queue = TaskQueue(aligned_zeros((16 * (phases + 1),), np.int64), phases, tasks)
        CLOCK[0] = 0
        seconds, _ = timed(kernel.bound(queue, *args))
        readings = CLOCK[1 : CLOCK[0] + 1]
        cycles = np.diff(readings).reshape(phases, tasks)
        self.task_seconds = cycles * seconds / cycles.sum()


def makespan(task_seconds, cores):
    """Return how long these tasks take if each goes, in order, to the first free core."""
    free_at = [0.0] * cores
    for seconds in task_seconds:
        heapq.heapreplace(free_at, free_at[0] + seconds)
    return max(free_at)


def time_step(trainer, pool, number):
    """Return the seconds of preparing a step, of launching it, and of each of its tasks."""
    epoch, step = divmod(number, trainer.steps_per_epoch)
    preparing, launching, tasks = [], [], []
    for _ in range(3):  # The median hides this machine's own hiccups.
        seconds, pending = timed(trainer.step, epoch, step)
        preparing.append(seconds)
        seconds, _ = timed(pending)
        launching.append(seconds - pool.task_seconds.sum())
        tasks.append(pool.task_seconds)
    return np.median(preparing), np.median(launching), np.median(tasks, axis=0)


def speed_up_bound(corpus, method, cores):
    choice = choose({"method": method, **SETTINGS[method]})
    with Backend(choice, ResourceOptions(threads=2)) as backend:
        pool = backend.pool = SerialPool(2)
        pool.size = cores
        trainer = trainer_on(backend, corpus)
        trainer.step(0, 0)()  # This compiles the kernels.
        on_one_core = on_all_cores = 0.0
        for number in range(STEPS):
            preparing, launching, tasks = time_step(trainer, pool, number)
            phases = sum(makespan(tasks_of_phase, cores) for tasks_of_phase in tasks.tolist())
            on_one_core += preparing + launching + tasks.sum()
            on_all_cores += max(preparing, launching + phases)
    return min(on_one_core / on_all_cores, cores)


def main():
    args = corpus_parser(__doc__).parse_args()
    for module in (glove, word2vec):
        module.claim = with_clock_reading(module.claim)
        module.finish_and_claim = with_clock_reading(module.finish_and_claim)
    corpus = firth.encode(args.corpus)
    print_heading("Kernel", *(f"Bound at {cores} cores" for cores in CORE_COUNTS))
    for method in SETTINGS:
        bounds = [speed_up_bound(corpus, method, cores) for cores in CORE_COUNTS]
        print_row(method, *(f"{bound:.1f}" for bound in bounds))


if __name__ == "__main__":
    main()
