"""The trainer of skip-gram and CBOW on a GPU.

The weights stay on the device. The corpus is sent one step at a time, so it may be of any size.
"""

import copy
import math
from contextlib import nullcontext
from typing import Any

import numpy as np
import torch
from triton.runtime.errors import OutOfResources

from firth._kernels import triton_rows
from firth._kernels.sparse import Links
from firth.corpus.sentinels import BREAK
from firth.errors import ResourceError
from firth.methods.gpu import (
    DeviceTable,
    capture_graph,
    check_fit,
    fetch_loss_later,
    find_gpu,
    upload,
)
from firth.methods.trainer import Pending
from firth.methods.word2vec import cuda_kernels as kernels
from firth.methods.word2vec.ngrams import Ngrams
from firth.methods.word2vec.spec import GROUP
from firth.methods.word2vec.weights import Word2VecJob, Word2VecTrainer

# In tables of weights: two for the 64-bit sums of gradients, and half of one for the rest.
_WORKING_MEMORY = 2.5


def sum_rows(links: Links, sources: DeviceTable, targets: DeviceTable, add: bool) -> None:
    """Multiply a sparse matrix by a table on the device."""
    row_layout = triton_rows.row_constants(targets.dim)
    grid = (len(targets.memory),)
    triton_rows.sum_rows[grid](*links, sources.memory, targets.memory, add, **row_layout)


def _ngrams_on_device(host: Ngrams, inputs: DeviceTable, device: torch.device) -> Ngrams:
    ngrams = copy.copy(host)
    ngrams.inputs = inputs
    ngrams.changes = DeviceTable.of(host.changes, device)
    ngrams.table = DeviceTable.of(host.table, device)
    ngrams.to_parts = [upload(array, device) for array in host.to_parts]
    ngrams.to_words = [upload(array, device) for array in host.to_words]
    return ngrams


class CudaWord2VecTrainer(Word2VecTrainer):
    """Trains the same rounds as the CPU's trainer, with the kernels of `cuda_kernels`."""

    def __init__(self, job: Word2VecJob) -> None:
        super().__init__(job)
        self._device = device = find_gpu()
        weight_bytes = sum(array.nbytes for array in self.arrays().values())
        working_bytes = int(_WORKING_MEMORY * self.table.memory.nbytes)
        check_fit(device, job.options.dim, weight_bytes + working_bytes)
        self.schedule = self.make_schedule()
        self._keep_below = upload(self.schedule.sampler.keep_below, device)

        table = DeviceTable.of(self.table, device)
        self._tables = [table]
        self._ngrams = None
        if self.ngrams:
            self._ngrams = _ngrams_on_device(self.ngrams, table.part(0, self.word_count), device)
            self._tables.append(self._ngrams.table)
        self._weights = kernels.Weights(
            rows=table.memory,
            gradients=torch.zeros_like(table.memory, dtype=torch.int64),
            owners=self._zeros(torch.int32, len(self.table)),
            aliases=upload(self.schedule.sampler.aliases, device),
        )
        self._make_buffers()
        try:
            self._run_step = capture_graph(self._launch_kernels, device)
        except OutOfResources:
            raise ResourceError(
                f"this GPU cannot hold rows of --dim {job.options.dim}. "
                "Lower it to 255, or pass --device cpu."
            ) from None

    def _zeros(self, dtype: torch.dtype, *shape: int) -> torch.Tensor:
        return torch.zeros(shape, dtype=dtype, device=self._device)

    def _make_buffers(self) -> None:
        """Allocate room for the longest step. A CUDA graph needs the same tensors every time."""
        schedule, zeros = self.schedule, self._zeros
        rounds = math.ceil(schedule.rounds / schedule.steps)
        ids_in_round = schedule.ids_in_round
        self._ids = zeros(torch.int32, rounds, schedule.stretches_in_round, schedule.stretch)
        self._ids.fill_(BREAK)
        self._starts = zeros(torch.int64, rounds, schedule.stretches_in_round)
        self._step = kernels.Step(
            keys=zeros(torch.int64, 2),
            reaches=zeros(torch.int64, rounds),
            first_negatives=zeros(torch.int64, rounds),
            rates=zeros(torch.float32, rounds),
            token_counts=zeros(torch.int32, rounds),
            words=zeros(torch.int32, rounds, ids_in_round),
            segments=zeros(torch.int32, rounds, ids_in_round),
            losses=zeros(torch.float32, rounds, math.ceil(ids_in_round / GROUP), 2),
        )

    def _launch_kernels(self) -> None:
        """Queue one step: subsample all its rounds, then train them one after another."""
        options, constants, step = self.job.options, self.job.constants, self._step
        negatives = self.schedule.shared_negatives
        rounds, stretches_in_round, stretch = self._ids.shape
        groups = step.losses.shape[1]
        roles = 2 + math.ceil(negatives / GROUP)  # See `apply_round`.
        sizes: dict[str, Any] = triton_rows.row_constants(self.table.dim)
        sizes["shared_negatives"] = negatives

        step.losses.zero_()
        kernels.subsample[(rounds,)](
            self._ids, self._starts, self._keep_below, step, stretch, stretches_in_round
        )
        for round_number in range(rounds):
            common = self._weights, step, round_number, self.schedule.ids_in_round, self.word_count
            kernels.gradient_round[(groups,)](
                *common, options.negatives / negatives, constants.predicts_centre, **sizes
            )
            kernels.apply_round[groups, roles](*common, constants.clipping, **sizes)

    def step(self, epoch: int, step: int) -> Pending:
        draws = self.schedule.draws(epoch, step, self.job.corpus.stretches)
        rates = self.rate * self.schedule.remaining(epoch, step, self.epochs)
        self._ids[len(rates) :] = BREAK  # A shorter step leaves its last round empty.
        for buffer, values in (
            (self._ids, draws.ids),
            (self._starts, draws.starts),
            (self._step.keys, np.array([draws.keep_key, draws.negative_key])),
            (self._step.reaches, draws.reaches),
            (self._step.first_negatives, draws.first_negatives),
            (self._step.rates, rates),
        ):
            buffer[: len(values)] = upload(values, self._device)
        with self._ngrams.passing_changes_to_parts(sum_rows) if self._ngrams else nullcontext():
            self._run_step()
        return fetch_loss_later(self._step.losses.sum(dim=(0, 1), dtype=torch.float64))

    def download(self) -> None:
        for table in self._tables:
            table.download()

    def upload(self) -> None:
        for table in self._tables:
            table.upload()
