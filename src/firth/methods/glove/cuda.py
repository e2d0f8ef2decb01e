"""GloVe on a GPU, without atomics.

One side is held still, and each row of the other belongs to one program, which sweeps that row's
cells in a stratum. Then the sides swap. Counts and strata are symmetric, so the same cells serve.
"""

import numpy as np
import torch
import triton
import triton.language as tl

from firth._kernels.triton_rows import row_cells, row_constants
from firth.methods.glove.blocks import CELLS, block_arrays
from firth.methods.glove.weights import GloveJob, GloveTrainer, kernel_parameters
from firth.methods.gpu import DeviceTable, check_fit, find_gpu, free_memory, pending, upload
from firth.methods.trainer import Pending

PACKET = tl.constexpr(16)


@triton.jit(do_not_specialize=["stratum", "group_size", "constant"])
def sweep(
    moving: tl.tensor,
    still: tl.tensor,
    ends: tl.tensor,
    logs: tl.tensor,
    partners: tl.tensor,
    losses: tl.tensor,
    stratum: int,
    group_size: int,
    constant: int,
    rate: float,
    log_x_max: float,
    alpha: float,
    clipping: float,
    dim: tl.constexpr,
    lanes: tl.constexpr,
    width: tl.constexpr,
    stride: tl.constexpr,
) -> None:
    """A row moves along the sum of f(X_ij) e_ij c_j, a packet at a time, as in `reference`.

    `constant` is the column that the moving side does not learn.
    """
    # The most frequent words of all groups go first, as they take longest.
    groups = tl.num_programs(0) // group_size
    group = tl.program_id(0) % groups
    row = (group * group_size + tl.program_id(0) // groups).to(tl.int64)
    first, end = tl.load(ends + row), tl.load(ends + row + 1)
    columns, loss = tl.arange(0, lanes), 0.0
    if first < end:
        own = moving + row * stride
        vector, accumulators = tl.load(own + columns, columns < dim, 0.0), tl.load(own + width)
        while first < end:
            at = first + tl.arange(0, PACKET)
            within = tl.load(partners + at, at < end, 0).to(tl.int32) & 0xFFFF
            cells, mask = row_cells(
                (group ^ stratum) * group_size + within, at < end, dim, lanes, stride
            )
            others, targets = tl.load(still + cells, mask, 0.0), tl.load(logs + at, at < end, 0.0)
            errors = tl.where(at < end, targets - tl.sum(others * vector[None, :], axis=1), 0.0)
            weighted = tl.exp(tl.minimum(targets - log_x_max, 0.0) * alpha) * errors
            gradient = tl.where(
                columns == constant, 0.0, tl.sum(weighted[:, None] * others, axis=0)
            )
            length = tl.sum(gradient * gradient)
            accumulators += length
            error = tl.sum(weighted * errors)
            curvature = length / (error + 1e-20)
            least = clipping * curvature * curvature
            vector += rate / tl.sqrt(tl.maximum(accumulators, least)) * gradient
            loss += error / 2
            first += PACKET
        tl.debug_barrier()
        tl.store(own + columns, vector, columns < dim)
        tl.store(own + width, accumulators)
    tl.store(losses + row, loss)


_SHARE_FOR_STRATA = 0.7


class CudaGloveTrainer(GloveTrainer):
    def __init__(self, job: GloveJob) -> None:
        super().__init__(job, job.layout())
        self._device = find_gpu()
        check_fit(self._device, job.options.dim, self.table.memory.nbytes)
        self._table = DeviceTable.of(self.table, self._device)
        self.count()
        self._room = _SHARE_FOR_STRATA * free_memory(self._device)
        self._resident: dict[int, list[torch.Tensor]] = {}

    def step(self, epoch: int, step: int) -> Pending:
        options, strata = self.job.options, self.strata(epoch, step)
        words, contexts = self._table.memory.chunk(2)
        shape = kernel_parameters(options, self.job.constants)
        losses = words.new_empty(2, len(strata.numbers), len(words))
        for at, (stratum, rate) in enumerate(
            zip(strata.numbers.tolist(), strata.rates.tolist(), strict=True)
        ):
            cells, place = self._stratum(stratum), (stratum, self.layout.group_size)
            for side, tables in enumerate([(words, contexts), (contexts, words)]):
                constant = options.dim + 1 - side
                arguments = *tables, *cells, losses[side, at], *place, constant, rate, *shape
                sweep[(len(words),)](*arguments, **row_constants(options.dim + 2))
        groups = np.arange(self.layout.groups)
        count = self.grid.sizes[groups, groups ^ strata.numbers[:, None], CELLS].sum()
        loss = losses[0].sum(dtype=torch.float64)
        return pending(torch.stack([loss, torch.full_like(loss, int(count))]))

    def _stratum(self, stratum: int) -> list[torch.Tensor]:
        """Where each row's cells end; their logarithms; and their contexts within the group."""
        if stratum in self._resident:
            return self._resident[stratum]
        blocks = [
            block_arrays(
                self.grid.block(group, group ^ stratum),
                self.grid.sizes[group, group ^ stratum],
                self.layout.group_size,
            )
            for group in range(self.layout.groups)
        ]
        sizes, logs, contexts = map(np.concatenate, zip(*blocks, strict=True))
        arrays = np.append(0, np.cumsum(sizes)), logs, contexts
        tensors = [upload(array, self._device) for array in arrays]
        self._room -= sum(array.nbytes for array in arrays)
        if self._room > 0:
            self._resident[stratum] = tensors
        return tensors

    def download(self) -> None:
        self._table.download()

    def upload(self) -> None:
        self._table.upload()
