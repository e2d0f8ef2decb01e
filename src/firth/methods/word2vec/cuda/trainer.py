"""The trainer of skip-gram and CBOW on a GPU.

The weights stay on the device. So does the corpus, if it fits, and then the host sends only where
each stretch starts. A larger corpus is sent one step at a time.
"""

import copy
import math
from contextlib import nullcontext

import numpy as np
import torch

from firth._kernels import triton_rows
from firth._kernels.rows import FLOAT_BYTES
from firth._kernels.sparse import Links
from firth._kernels.triton_rows import LAUNCH_OPTIONS, layout_for
from firth._runtime.arrays import Doubles, Ids, Longs
from firth.methods.gpu import (
    DeviceTable,
    capture_graph,
    check_fit,
    fetch_loss_later,
    find_gpu,
    free_memory,
    upload,
)
from firth.methods.trainer import Pending
from firth.methods.word2vec.cuda.gradients import gradient_round, score_round
from firth.methods.word2vec.cuda.rounds import Step, Weights, subsample
from firth.methods.word2vec.cuda.updates import apply_round
from firth.methods.word2vec.ngrams import Ngrams
from firth.methods.word2vec.rounds import Draws
from firth.methods.word2vec.spec import GROUP
from firth.methods.word2vec.weights import Word2VecJob, Word2VecTrainer

# In tables of weights: two for the 64-bit sums of gradients, and half of one for the rest.
_WORKING_MEMORY = 2.5
_SHARE_OF_MEMORY_FOR_CORPUS = 0.7


def sum_rows(links: Links, sources: DeviceTable, targets: DeviceTable, add: bool) -> None:
    """Multiply a sparse matrix by a table on the device."""
    layout = layout_for(targets.dim)
    grid = len(targets.memory), layout.blocks
    triton_rows.sum_rows[grid](
        *links, sources.memory, targets.memory, add, layout, **LAUNCH_OPTIONS
    )


def _ngrams_on_device(host: Ngrams, inputs: DeviceTable, device: torch.device) -> Ngrams:
    ngrams = copy.copy(host)
    ngrams.inputs = inputs
    ngrams.changes = DeviceTable.of(host.changes, device)
    ngrams.table = DeviceTable.of(host.table, device)
    ngrams.to_parts = [upload(array, device) for array in host.to_parts]
    ngrams.to_words = [upload(array, device) for array in host.to_words]
    return ngrams


def _read_nothing(starts: Longs, _length: int) -> Ids:
    return np.empty((*starts.shape, 0), np.int32)


class CudaWord2VecTrainer(Word2VecTrainer):
    """Trains rounds as the CPU's trainer does, with the kernels of this package."""

    def __init__(self, job: Word2VecJob) -> None:
        super().__init__(job)
        self._device = device = find_gpu()
        self.schedule = schedule = self.make_schedule()
        self._rounds = math.ceil(schedule.rounds / schedule.steps)  # In the longest step.
        self._groups = math.ceil(schedule.ids_in_round / GROUP)
        self._negative_tiles = math.ceil(schedule.shared_negatives / GROUP)
        true_words = GROUP if job.constants.predicts_centre else GROUP + 2 * schedule.reach
        self._tiles = self._negative_tiles + math.ceil(true_words / GROUP)

        error_count = self._groups * self._tiles * GROUP * GROUP
        weight_bytes = sum(array.nbytes for array in self.arrays().values())
        working_bytes = int(_WORKING_MEMORY * self.table.memory.nbytes) + FLOAT_BYTES * error_count
        check_fit(device, job.options.dim, weight_bytes + working_bytes)

        table = DeviceTable.of(self.table, device)
        self._tables = [table]
        self._ngrams = None
        if self.ngrams:
            self._ngrams = _ngrams_on_device(self.ngrams, table.part(0, self.word_count), device)
            self._tables.append(self._ngrams.table)
        self._weights = Weights(
            rows=table.memory,
            gradients=torch.zeros_like(table.memory, dtype=torch.int64),
            errors=self._zeros(torch.float32, error_count),
            owners=self._zeros(torch.int32, len(self.table)),
            aliases=upload(schedule.sampler.aliases, device),
        )
        self._keep_below = upload(schedule.sampler.keep_below, device)
        self._make_buffers()
        self._run_step = capture_graph(self._launch_kernels, device)

    def _zeros(self, dtype: torch.dtype, *shape: int) -> torch.Tensor:
        return torch.zeros(shape, dtype=dtype, device=self._device)

    def _make_buffers(self) -> None:
        """Allocate room for the longest step. A CUDA graph needs the same tensors every time."""
        schedule, zeros, rounds = self.schedule, self._zeros, self._rounds
        self._step = Step(
            keys=zeros(torch.int64, 2),
            reaches=zeros(torch.int64, rounds),
            first_negatives=zeros(torch.int64, rounds),
            rates=zeros(torch.float32, rounds),
            token_counts=zeros(torch.int32, rounds),
            words=zeros(torch.int32, rounds, schedule.ids_in_round),
            segments=zeros(torch.int32, rounds, schedule.ids_in_round),
            losses=zeros(torch.float32, rounds, self._groups, self._tiles, 2),
        )
        room = _SHARE_OF_MEMORY_FOR_CORPUS * free_memory(self._device)
        self._holds_corpus = self.job.corpus.ids.size <= room and not schedule.depends_on_ids
        if self._holds_corpus:
            self._ids = self._upload_corpus()
        else:
            self._ids = zeros(torch.int32, rounds * schedule.ids_in_round)
        self._starts_in_corpus = zeros(torch.int64, rounds, schedule.stretches_in_round)
        # Stretches that start past the end are empty, so the launch that compiles trains nothing.
        self._starts_in_ids = torch.full_like(self._starts_in_corpus, len(self._ids))

    def _upload_corpus(self) -> torch.Tensor:
        ids = self._zeros(torch.int32, self.job.corpus.size)
        start = 0
        for chunk in self.job.corpus.ids.chunks(np.int32):
            ids[start : start + len(chunk)] = torch.from_numpy(chunk)
            start += len(chunk)
        return ids

    def _launch_kernels(self) -> None:
        """Queue one step: subsample all its rounds, then train them one after another."""
        schedule, constants = self.schedule, self.job.constants
        layout = layout_for(self.table.dim)
        negative_weight = self.job.options.negatives / schedule.shared_negatives
        sizes = LAUNCH_OPTIONS | {"shared_negatives": schedule.shared_negatives, "layout": layout}
        method = {"is_cbow": constants.predicts_centre, "negative_tiles": self._negative_tiles}
        roles = 2 + self._negative_tiles  # See `apply_round`.

        self._step.losses.zero_()
        subsample[(self._rounds,)](
            self._ids,
            len(self._ids),
            self._starts_in_ids,
            self._starts_in_corpus,
            self._keep_below,
            self._step,
            schedule.stretch,
            schedule.stretches_in_round,
        )
        for number in range(self._rounds):
            batch = self._weights, self._step, number, schedule.ids_in_round, self.word_count
            score_round[self._groups, self._tiles](*batch, negative_weight, **method, **sizes)
            gradient_round[self._groups, layout.blocks](*batch, self._tiles, **method, **sizes)
            apply_round[self._groups, roles](*batch, constants.clipping, **sizes)

    def step(self, epoch: int, step: int) -> Pending:
        read = _read_nothing if self._holds_corpus else self.job.corpus.stretches
        rates = self.rate * self.schedule.remaining(epoch, step, self.epochs)
        self._send(self.schedule.draws(epoch, step, read), rates)
        with self._ngrams.passing_changes_to_parts(sum_rows) if self._ngrams else nullcontext():
            self._run_step()
        return fetch_loss_later(self._step.losses.sum(dim=(0, 1, 2), dtype=torch.float64))

    def _send(self, draws: Draws, rates: Doubles) -> None:
        """Copy a step's draws into the tensors that the kernels read."""
        starts_in_ids = draws.starts
        if not self._holds_corpus:
            self._ids[: draws.ids.size] = upload(draws.ids.ravel(), self._device)
            stretch_numbers = np.arange(draws.starts.size).reshape(draws.starts.shape)
            starts_in_ids = stretch_numbers * self.schedule.stretch
        self._starts_in_ids[len(rates) :] = len(self._ids)  # A shorter step's last round is empty.
        for buffer, values in (
            (self._starts_in_ids, starts_in_ids),
            (self._starts_in_corpus, draws.starts),
            (self._step.keys, np.array([draws.keep_key, draws.negative_key])),
            (self._step.reaches, draws.reaches),
            (self._step.first_negatives, draws.first_negatives),
            (self._step.rates, rates),
        ):
            buffer[: len(values)] = upload(values, self._device)

    def download(self) -> None:
        for table in self._tables:
            table.download()

    def upload(self) -> None:
        for table in self._tables:
            table.upload()
