"""Skip-gram and CBOW on a GPU. The ids stream to it a step at a time, so any corpus fits."""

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
from firth.methods.gpu import DeviceTable, check_fit, find_gpu, pending, replayable, upload
from firth.methods.trainer import Pending
from firth.methods.word2vec import cuda_kernels as kernels
from firth.methods.word2vec.weights import Word2VecJob, Word2VecTrainer

_GROUP = kernels.GROUP.value


def sum_rows(links: Links, sources: DeviceTable, targets: DeviceTable, add: bool) -> None:
    shape = triton_rows.row_constants(targets.dim)
    triton_rows.sum_rows[(len(targets.memory),)](
        *links, sources.memory, targets.memory, add, **shape
    )


class CudaWord2VecTrainer(Word2VecTrainer):
    def __init__(self, job: Word2VecJob) -> None:
        super().__init__(job)
        self._device = device = find_gpu()
        size = (
            sum(array.nbytes for array in self.arrays().values()) + 2.5 * self.table.memory.nbytes
        )
        check_fit(device, job.options.dim, int(size))
        self.schedule = self.plan()
        self._keep_below = upload(self.schedule.sampler.keep_below, device)

        table = DeviceTable.of(self.table, device)
        self._tables, self._ngrams = [table], copy.copy(self.ngrams)
        if ngrams := self._ngrams:
            ngrams.inputs = table.part(0, self.words)
            ngrams.changes = DeviceTable.of(ngrams.changes, device)
            ngrams.table = DeviceTable.of(ngrams.table, device)
            ngrams.to_parts = [upload(part, device) for part in ngrams.to_parts]
            ngrams.to_words = [upload(part, device) for part in ngrams.to_words]
            self._tables.append(ngrams.table)
        self._weights = kernels.Weights(
            table.memory,
            torch.zeros_like(table.memory, dtype=torch.int64),
            self._zeros(torch.int32, len(self.table)),
            upload(self.schedule.sampler.aliases, device),
        )
        self._make_buffers()
        try:
            self._run_step = replayable(self._launch, device)
        except OutOfResources:
            advice = "Lower it to 255, or pass --device cpu."
            raise ResourceError(
                f"this GPU cannot hold rows of --dim {job.options.dim}. {advice}"
            ) from None

    def _zeros(self, kind: torch.dtype, *shape: int) -> torch.Tensor:
        return torch.zeros(shape, dtype=kind, device=self._device)

    def _make_buffers(self) -> None:
        """Every step uses these, and as many rounds, so that it can be replayed."""
        schedule, zeros = self.schedule, self._zeros
        rounds, length = math.ceil(schedule.rounds / schedule.steps), schedule.ids_in_round
        self._ids = (
            zeros(torch.int32, rounds, schedule.stretches_in_round, schedule.stretch) + BREAK
        )
        self._starts = zeros(torch.int64, rounds, schedule.stretches_in_round)
        self._step = kernels.Step(
            keys=zeros(torch.int64, 2),
            reaches=zeros(torch.int64, rounds),
            first_negatives=zeros(torch.int64, rounds),
            rates=zeros(torch.float32, rounds),
            sizes=zeros(torch.int32, rounds),
            tokens=zeros(torch.int32, rounds, length),
            segments=zeros(torch.int32, rounds, length),
            tallies=zeros(torch.float32, rounds, math.ceil(length / _GROUP), 2),
        )

    def _launch(self) -> None:
        job, step, shared = self.job, self._step, self.schedule.shared_negatives
        (rounds, stretches, stretch), groups = self._ids.shape, step.tallies.shape[1]
        shape: dict[str, Any] = triton_rows.row_constants(self.table.dim) | {"shared": shared}
        step.tallies.zero_()
        kernels.subsample[(rounds,)](
            self._ids, self._starts, self._keep_below, step, stretch, stretches
        )
        for round_ in range(rounds):
            work = self._weights, step, round_, stretch * stretches, self.words
            kernels.gradient_round[(groups,)](
                *work, job.options.negatives / shared, job.constants.predicts_centre, **shape
            )
            kernels.apply_round[groups, 2 + math.ceil(shared / _GROUP)](
                *work, job.constants.clipping, **shape
            )

    def step(self, epoch: int, step: int) -> Pending:
        draws = self.schedule.draws(epoch, step, self.job.corpus.stretches)
        rates = self.rate * self.schedule.remaining(epoch, step, self.epochs)
        self._ids[len(rates) :] = BREAK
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
        return pending(self._step.tallies.sum(dim=(0, 1), dtype=torch.float64))

    def download(self) -> None:
        for table in self._tables:
            table.download()

    def upload(self) -> None:
        for table in self._tables:
            table.upload()
