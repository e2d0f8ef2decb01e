"""GloVe on a GPU, by updating the words and the contexts in turn.

For each stratum, the contexts are first held fixed. Each word then belongs to one Triton program,
which goes through the word's cells in that stratum, 16 at a time. Next the words are held fixed,
and the contexts move in the same way. No two programs write to one row, so no atomic operations are
needed, and a run repeats exactly.

The counts are symmetric, and so are the strata. So one copy of the cells serves both passes.
"""

import math
from typing import NamedTuple

import numpy as np
import torch
import triton
import triton.language as tl

from firth._kernels.triton_rows import LAUNCH_OPTIONS, layout_for, load_block
from firth.methods.glove.blocks import CELLS, block_as_sparse_rows
from firth.methods.glove.weights import (
    CONTEXT_SIDE,
    WORD_SIDE,
    GloveJob,
    GloveTrainer,
    constant_column,
)
from firth.methods.gpu import (
    DeviceTable,
    check_fit,
    fetch_loss_later,
    find_gpu,
    free_memory,
    upload,
)
from firth.methods.trainer import Pending

_CELLS_AT_ONCE = tl.constexpr(16)
_SHARE_OF_MEMORY_FOR_CELLS = 0.7


class StratumCells(NamedTuple):
    """The cells of one stratum on the device, as a sparse matrix by rows."""

    ends: torch.Tensor  # Row r has the cells from ends[r] to ends[r + 1].
    logs: torch.Tensor  # For each cell, ln X_ij.
    partners: torch.Tensor  # For each cell, the number of j within its group.


@triton.jit
def _sum_of_products(left: tl.tuple, right: tl.tuple) -> tl.tensor:
    """Multiply two lists of blocks, and add the products into one block."""
    total = left[0] * right[0]
    for index in tl.static_range(1, len(left)):
        total += left[index] * right[index]
    return total


@triton.jit(do_not_specialize=["stratum", "group_size", "constant_column"])
def sweep(
    moving: tl.tensor,
    fixed: tl.tensor,
    ends: tl.tensor,
    logs: tl.tensor,
    partners: tl.tensor,
    losses: tl.tensor,
    stratum: int,
    group_size: int,
    constant_column: int,
    rate: float,
    log_x_max: float,
    alpha: float,
    clipping: float,
    first_columns: tl.constexpr,
    layout: tl.constexpr,
) -> None:
    """Train one row w_i of the moving side on its cells in a stratum.

    For every 16 cells, it takes `reference.step` along the sum of f(X_ij) e_ij c_j, where
    e_ij = ln X_ij - w_i . c_j. The rows include the biases, and `constant_column` does not learn.
    A vector is a list of blocks, which start at `first_columns`.
    """
    # The most frequent words of all groups start first, as they take longest.
    groups = tl.num_programs(0) // group_size
    group = tl.program_id(0) % groups
    row = (group * group_size + tl.program_id(0) // groups).to(tl.int64)
    first, end = tl.load(ends + row), tl.load(ends + row + 1)
    offsets = tl.arange(0, layout.block)
    loss = 0.0
    if first < end:
        row_start = moving + row * layout.stride
        vector = [
            tl.load(row_start + column + offsets, column + offsets < layout.dim, 0.0)
            for column in first_columns
        ]
        accumulator = tl.load(row_start + layout.width)
        while first < end:
            cells = first + tl.arange(0, _CELLS_AT_ONCE)
            # The numbers are unsigned, but PyTorch has carried them as signed ones.
            numbers_in_group = tl.load(partners + cells, cells < end, 0).to(tl.int32) & 0xFFFF
            partner_rows = (group ^ stratum) * group_size + numbers_in_group
            partner_vectors = [
                load_block(fixed, partner_rows, cells < end, column, layout)
                for column in first_columns
            ]
            targets = tl.load(logs + cells, cells < end, 0.0)
            products = tl.sum(_sum_of_products(partner_vectors, vector), axis=1)
            errors = tl.where(cells < end, targets - products, 0.0)
            weighted_errors = tl.exp(tl.minimum(targets - log_x_max, 0.0) * alpha) * errors
            gradient = [
                tl.where(
                    column + offsets == constant_column,
                    0.0,
                    tl.sum(weighted_errors[:, None] * partner_vectors[column // layout.block], 0),
                )
                for column in first_columns
            ]
            squared_length = tl.sum(_sum_of_products(gradient, gradient))
            accumulator += squared_length
            squared_errors = tl.sum(weighted_errors * errors)
            curvature = squared_length / (squared_errors + 1e-20)
            step_size = rate / tl.sqrt(tl.maximum(accumulator, clipping * curvature * curvature))
            vector = [
                vector[column // layout.block] + step_size * gradient[column // layout.block]
                for column in first_columns
            ]
            loss += squared_errors / 2
            first += _CELLS_AT_ONCE
        tl.debug_barrier()  # Several threads may hold one number, and each must have read it.
        for index in tl.static_range(layout.blocks):
            columns = index * layout.block + offsets
            tl.store(row_start + columns, vector[index], columns < layout.dim)
        tl.store(row_start + layout.width, accumulator)
    tl.store(losses + row, loss)


class CudaGloveTrainer(GloveTrainer):
    """Trains GloVe on a GPU. Strata that do not fit there are sent again in each epoch."""

    def __init__(self, job: GloveJob) -> None:
        super().__init__(job, job.layout())
        self._device = find_gpu()
        check_fit(self._device, job.options.dim, self.table.memory.nbytes)
        self._table = DeviceTable.of(self.table, self._device)
        self.build_grid()
        self._free_bytes = _SHARE_OF_MEMORY_FOR_CELLS * free_memory(self._device)
        self._cells_on_device: dict[int, StratumCells] = {}

    def step(self, epoch: int, step: int) -> Pending:
        strata = self.strata(epoch, step)
        rows_in_side = len(self.sides[WORD_SIDE])
        losses = self._table.memory.new_empty(2, len(strata.numbers), rows_in_side)
        for turn, stratum in enumerate(strata.numbers.tolist()):
            cells, rate = self._cells_of(stratum), float(strata.rates[turn])
            for side in (WORD_SIDE, CONTEXT_SIDE):
                self._sweep(side, stratum, cells, rate, losses[side, turn])
        groups = np.arange(self.layout.groups)
        cell_count = self.grid.sizes[groups, groups ^ strata.numbers[:, None], CELLS].sum()
        loss = losses[WORD_SIDE].sum(dtype=torch.float64)  # The other pass met the same cells.
        return fetch_loss_later(torch.stack([loss, torch.full_like(loss, int(cell_count))]))

    def _sweep(
        self, side: int, stratum: int, cells: StratumCells, rate: float, losses: torch.Tensor
    ) -> None:
        """Queue the pass in which one side moves."""
        options = self.job.options
        words, contexts = self._table.memory.chunk(2)
        moving, fixed = (words, contexts) if side == WORD_SIDE else (contexts, words)
        layout = layout_for(self.table.dim)
        sweep[(len(moving),)](
            moving,
            fixed,
            *cells,
            losses,
            stratum,
            self.layout.group_size,
            constant_column(side, options.dim),
            rate,
            math.log(options.x_max),
            options.alpha,
            self.job.constants.clipping(options),
            tuple(range(0, layout.dim, layout.block)),
            layout,
            **LAUNCH_OPTIONS,
        )

    def _cells_of(self, stratum: int) -> StratumCells:
        """Return a stratum's cells on the device, and keep them there if there is room."""
        if stratum in self._cells_on_device:
            return self._cells_on_device[stratum]
        blocks = [
            block_as_sparse_rows(
                self.grid.block(group, group ^ stratum),
                self.grid.sizes[group, group ^ stratum],
                self.layout.group_size,
            )
            for group in range(self.layout.groups)
        ]
        cells_in_row, logs, partners = map(np.concatenate, zip(*blocks, strict=True))
        arrays = np.append(0, np.cumsum(cells_in_row)), logs, partners
        cells = StratumCells(*(upload(array, self._device) for array in arrays))
        self._free_bytes -= sum(array.nbytes for array in arrays)
        if self._free_bytes > 0:
            self._cells_on_device[stratum] = cells
        return cells

    def download(self) -> None:
        self._table.download()

    def upload(self) -> None:
        self._table.upload()
