"""The product of a sparse matrix and a table: each target row is a weighted sum of source rows."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from firth._compiler.kernel import Kernel
from firth._kernels.rows import Rows, Table
from firth._kernels.vectors import fma, load, prefetch_row, store, zero_row
from firth._runtime.arrays import Floats
from firth._runtime.threads import TaskQueue, ThreadPool, claim, finish_and_claim, share_of

_PREFETCH_DISTANCE = 12  # In links.
_TASKS_PER_THREAD = 32


class Links(NamedTuple):
    """A matrix in compressed sparse row (CSR) form. A link is one of its cells that is not zero."""

    ends: NDArray[np.int64]  # Target i has the links from ends[i] to ends[i + 1].
    sources: NDArray[np.int32]  # For each link, its source row.
    weights: Floats


def links_of(matrix: Any) -> Links:
    """Convert one of SciPy's CSR matrices."""
    return Links(
        np.asarray(matrix.indptr, np.int64),
        np.asarray(matrix.indices, np.int32),
        np.asarray(matrix.data, np.float32),
    )


def sum_rows(pool: ThreadPool, links: Links, sources: Table, targets: Table, add: bool) -> None:
    """Set `targets` to `links @ sources`, or with `add`, add that to them."""
    pool.run(_sum_rows, 1, _TASKS_PER_THREAD * pool.size, links, sources.rows, targets.rows, add)


@Kernel
def _sum_rows(queue: TaskQueue, links: Links, sources: Rows, targets: Rows, add: bool) -> None:
    last_link = len(links.sources) - 1
    phase, task = claim(queue, 0)
    while phase < queue.phases:
        start, stop = share_of(len(targets), task, queue.tasks)
        for target in range(start, stop):
            total = load(targets, target) if add else zero_row(targets)
            for link in range(links.ends[target], links.ends[target + 1]):
                prefetch_row(sources, links.sources[min(link + _PREFETCH_DISTANCE, last_link)])
                total = fma(links.weights[link], load(sources, links.sources[link]), total)
            store(targets, target, total)
        phase, task = finish_and_claim(queue, phase)
