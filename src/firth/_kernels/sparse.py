"""A sparse matrix times rows."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from firth._compiler.kernel import Kernel
from firth._kernels.rows import Rows, Table
from firth._kernels.vectors import fma, load, prefetch_row, store, zero_row
from firth._runtime.arrays import Floats
from firth._runtime.threads import TaskQueue, ThreadPool, claim, finish_and_claim, share_of

_ROWS_AHEAD = 12
_TASKS_FOR_A_THREAD = 32


class Links(NamedTuple):
    """Target i is the weighted sum of the sources from ends[i] to ends[i + 1]."""

    ends: NDArray[np.int64]
    sources: NDArray[np.int32]
    weights: Floats


def links_of(matrix: Any) -> Links:
    """From one of SciPy's CSR matrices."""
    parts = (matrix.indptr, np.int64), (matrix.indices, np.int32), (matrix.data, np.float32)
    return Links._make(np.asarray(part, kind) for part, kind in parts)


def sum_rows(pool: ThreadPool, links: Links, sources: Table, targets: Table, add: bool) -> None:
    pool.run(_sum_rows, 1, _TASKS_FOR_A_THREAD * pool.size, links, sources.rows, targets.rows, add)


@Kernel
def _sum_rows(queue: TaskQueue, links: Links, sources: Rows, targets: Rows, add: bool) -> None:
    last = len(links.sources) - 1
    phase, task = claim(queue, 0)
    while phase < queue.phases:
        start, stop = share_of(len(targets), task, queue.tasks)
        for target in range(start, stop):
            total = load(targets, target) if add else zero_row(targets)
            for at in range(links.ends[target], links.ends[target + 1]):
                prefetch_row(sources, links.sources[min(at + _ROWS_AHEAD, last)])
                total = fma(links.weights[at], load(sources, links.sources[at]), total)
            store(targets, target, total)
        phase, task = finish_and_claim(queue, phase)
