"""Skip-gram and CBOW on a GPU. The ids stream to it a step at a time, so any corpus fits."""

import copy
import math
from contextlib import nullcontext
from typing import Any

import numpy as np
import torch
from triton.runtime.errors import OutOfResources

from firth._io.folders import Arrays
from firth._simd import triton_rows
from firth._simd.sparse import Links
from firth.config.settings import Training
from firth.corpus.corpus import Corpus
from firth.corpus.sentinels import BREAK
from firth.errors import ResourceError
from firth.methods.gpu import DeviceTable, check_fit, find_gpu, pending, replayable, upload
from firth.methods.initial import InitialVectors
from firth.methods.trainer import Pending
from firth.methods.word2vec import cuda_kernels as kernels
from firth.methods.word2vec.schedule import Schedule
from firth.methods.word2vec.weights import TUNINGS, NetworkTrainer, sampler_for

_GROUP = kernels.GROUP.value


def sum_rows(links: Links, sources: DeviceTable, targets: DeviceTable, add: bool) -> None:
    shape = triton_rows.row_constants(targets.dim)
    triton_rows.sum_rows[(len(targets.memory),)](
        *links, sources.memory, targets.memory, add, **shape
    )


class GpuWord2VecTrainer(NetworkTrainer):
    def __init__(self, corpus: Corpus, settings: Training, initial: InitialVectors | None) -> None:
        super().__init__(corpus, settings, initial)
        self._corpus, self._settings, self._device = corpus, settings, find_gpu()
        host, device = self.network, self._device
        size = sum(array.nbytes for array in host.state().values()) + 2.5 * host.table.memory.nbytes
        check_fit(device, settings.dim, int(size))
        self.schedule = Schedule(
            corpus.counts, corpus.size, corpus.reach(settings.window), settings
        )
        self.steps_per_epoch = self.schedule.steps
        self.sampler = sampler_for(corpus.counts, self.schedule, settings)
        self._keep_below = upload(self.sampler.keep_below, device)

        table = DeviceTable.of(host.table, device)
        self._tables, self._ngrams = [table], copy.copy(host.ngrams)
        if ngrams := self._ngrams:
            ngrams.inputs = table.part(0, host.words)
            ngrams.changes = DeviceTable.of(ngrams.changes, device)
            ngrams.table = DeviceTable.of(ngrams.table, device)
            ngrams.to_parts = [upload(part, device) for part in ngrams.to_parts]
            ngrams.to_words = [upload(part, device) for part in ngrams.to_words]
            self._tables.append(ngrams.table)
        self._weights = kernels.Weights(
            table.memory,
            torch.zeros_like(table.memory, dtype=torch.int64),
            self._zeros(torch.int32, len(host.table)),
            upload(self.sampler.aliases, device),
        )
        self._make_buffers()
        try:
            self._run_step = replayable(self._launch, device)
        except OutOfResources:
            advice = "Lower it to 255, or pass --device cpu."
            raise ResourceError(
                f"this GPU cannot hold rows of --dim {settings.dim}. {advice}"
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
        settings, step, shared = self._settings, self._step, self.sampler.shared_negatives
        (rounds, stretches, stretch), groups = self._ids.shape, step.tallies.shape[1]
        shape: dict[str, Any] = triton_rows.row_constants(self.network.table.dim) | {
            "shared": shared
        }
        clipping = TUNINGS[settings.method].clipping
        step.tallies.zero_()
        kernels.subsample[(rounds,)](
            self._ids, self._starts, self._keep_below, step, stretch, stretches
        )
        for round_ in range(rounds):
            work = self._weights, step, round_, stretch * stretches, self.network.words
            kernels.gradient_round[(groups,)](
                *work, settings.negatives / shared, settings.method == "cbow", **shape
            )
            kernels.apply_round[groups, 2 + math.ceil(shared / _GROUP)](*work, clipping, **shape)

    def step(self, epoch: int, step: int) -> Pending:
        draws = self.schedule.draws(epoch, step, self._corpus.stretches)
        rates = self.network.rate * self.schedule.remaining(epoch, step, self.epochs)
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
        with self._ngrams.learning(sum_rows) if self._ngrams else nullcontext():
            self._run_step()
        return pending(self._step.tallies.sum(dim=(0, 1), dtype=torch.float64))

    def state(self) -> Arrays:
        for table in self._tables:
            table.download()
        return super().state()

    def restore(self, saved: Arrays) -> None:
        super().restore(saved)
        for table in self._tables:
            table.refresh()
