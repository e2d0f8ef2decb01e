"""One replica of skip-gram or CBOW: the part of `replicas.py` that runs in an actor."""

from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np
import ray

from firth._io.spool import Spool
from firth._kernels.rows import Table
from firth._runtime.arrays import Floats, Ids, Longs
from firth._runtime.memory import Budget
from firth._runtime.options import ResourceOptions
from firth._runtime.threads import ThreadPool
from firth.cluster.changes import Changes, add_changes, changes_between
from firth.cluster.connection import Reference
from firth.cluster.corpus import EncodedShard
from firth.cluster.merging import Curvature, merge
from firth.cluster.timetable import Timetable, steps_in_epoch
from firth.corpus.corpus import stretches_of
from firth.errors import ResourceError
from firth.methods.word2vec.cpu import Rounds
from firth.methods.word2vec.schedule import Schedule
from firth.methods.word2vec.spec import Word2VecConstants, Word2VecOptions

_SHARE_OF_MEMORY_FOR_IDS = 0.5  # Beyond this, a replica keeps its part of the corpus on disk.
_PARTNERS = 1024  # The words whose vectors stand for a whole matrix in a merge.
# The factors of `merging.py`, for the input and the output vectors. The second is lower since the
# tokens of a strip share their negatives, which swells an output's gradients but not its curvature.
_STIFFNESSES = (0.8, 0.3)

# The changes to some words' input vectors, and those to their output vectors.
Message = tuple[Changes, ...]


class ReplicaLostError(ResourceError):
    """A call does not follow on from its replica's last one, because an actor has died."""


class ReplicaAssignment(NamedTuple):
    """All that a worker needs to be any of the replicas."""

    word_counts: Longs
    corpus_shards: list[EncodedShard]
    ids_per_replica: int
    options: Word2VecOptions
    constants: Word2VecConstants
    resources: ResourceOptions
    learning_rate: float
    dim: int
    shard_edges: list[int]  # The first row of each shard of the weights, then the number of rows.

    @property
    def replicas(self) -> int:
        return len(self.shard_edges) - 1

    def schedule(self, replica: int) -> Schedule:
        """Return a replica's schedule. An exchange follows each step, so it sets their number."""
        schedule = Schedule(
            self.word_counts,
            self.ids_per_replica,
            int(self.options.window),
            self.options,
            self.constants,
            (replica, self.replicas),
        )
        schedule.steps = steps_in_epoch(schedule.rounds, self.replicas)
        return schedule


class Replica:
    """A copy of the weights that trains on one part of the corpus, and merges some of the words.

    Steps are numbered from the start of the run. `start`, `train` and `settle` each return the
    number of the next step, and the next call takes it as an argument, so Ray runs them in order.
    """

    def __init__(self, assignment: ReplicaAssignment) -> None:
        self._assignment = assignment
        self._pool = ThreadPool(assignment.resources.threads)
        self._receiver = ThreadPoolExecutor(1)
        self._trained = Table(assignment.shard_edges[-1], assignment.dim)
        # Each row as of its last exchange. This table is the same in all replicas.
        self._agreed = Table(assignment.shard_edges[-1], assignment.dim)
        self._ids: Spool | None = None
        self._next_step: int | None = None
        # Of the exchange that is under way: for each owner, its words and what was sent to it.
        self._sent: list[tuple[Longs, Message]] = []
        self._curvatures: list[Curvature] = []

    def start(self, replica: int, first_step: int, *weight_shards: Floats) -> int:
        """Begin at the start of an epoch, with these weights."""
        if self._ids is None:
            self._prepare(replica)
        np.concatenate(weight_shards, out=self._agreed.memory)
        self._trained.memory[:] = self._agreed.memory
        self._sent = []
        self._next_step = first_step
        return first_step

    def train(self, number: int, merged: list[Reference]) -> tuple[Any, ...]:
        """Take a step, while the merged changes of the step before it arrive.

        Return the next step's number, the loss, and then a `Message` for each owner.
        """
        self._expect(number, merged)
        arriving = self._receiver.submit(ray.get, merged)
        assignment = self._assignment
        epoch, step = divmod(number, self._schedule.steps)
        self._next_step = None  # If the call fails from here on, it must not be repeated.
        draws = self._schedule.draws(epoch, step, self._read_stretches)
        remaining = self._schedule.remaining(epoch, step, assignment.options.epochs)
        loss = self._rounds.train(draws, (assignment.learning_rate * remaining).astype(np.float32))
        self._receive(arriving.result())

        due = self._timetable.words_due(step)
        self._sent = []
        for owner in range(assignment.replicas):
            words = due[owner :: assignment.replicas]
            message = [
                changes_between(self._agreed, self._trained, rows) for rows in self._rows_of(words)
            ]
            self._sent.append((words, tuple(message)))
        words_to_merge, _ = self._sent[self._replica]
        self._curvatures = self._find_curvatures(number, words_to_merge)
        self._step_to_merge = number
        self._next_step = number + 1
        return self._next_step, loss, *(message for _, message in self._sent)

    def merge(self, number: int, *messages: Message) -> Message:
        """Merge all replicas' changes of one step to this one's words. It runs beside `train`."""
        if not self._curvatures or number != self._step_to_merge:
            raise ReplicaLostError("the replicas are out of step.")
        of_matrices = zip(*messages, strict=True)
        return tuple(map(merge, of_matrices, self._curvatures))

    def settle(self, number: int, merged: list[Reference]) -> tuple[int, Floats]:
        """End an epoch, so that all replicas are equal. Return this one's shard of the weights."""
        self._expect(number, merged)
        self._next_step = None
        self._receive(ray.get(merged))
        self._sent = []
        self._trained.memory[:] = self._agreed.memory  # They differed by rounding errors.
        self._next_step = number
        start, stop = self._assignment.shard_edges[self._replica : self._replica + 2]
        return number, self._agreed.memory[start:stop]

    def _expect(self, number: int, merged: list[Reference]) -> None:
        if number != self._next_step or len(merged) != len(self._sent):
            raise ReplicaLostError("the replicas are out of step.")

    def _rows_of(self, words: Longs) -> tuple[Longs, Longs]:
        """Return the rows of these words' input vectors, and those of their output vectors."""
        return words, words + len(self._assignment.word_counts)

    def _receive(self, merged_messages: list[Message]) -> None:
        """Put the merged changes in place of those that were sent. Later training is kept."""
        for (words, sent_message), message in zip(self._sent, merged_messages, strict=True):
            for rows, sent, merged in zip(self._rows_of(words), sent_message, message, strict=True):
                add_changes(self._agreed, rows, merged)
                add_changes(self._trained, rows, sent.times(-1))
                add_changes(self._trained, rows, merged)

    def _find_curvatures(self, number: int, words: Longs) -> list[Curvature]:
        """Describe these words' input vectors, and then their output vectors, for `merge`."""
        steps = self._schedule.steps
        # The rate falls in a straight line, so its mean since the last exchange is that halfway.
        halfway = number + 1 - self._timetable.steps_apart(number % steps, words) / 2
        remaining = 1 - halfway / (steps * self._assignment.options.epochs)
        rates = (self._assignment.learning_rate * remaining).astype(np.float32)
        partner_rows = reversed(self._rows_of(self._partner_words))
        matrices = zip(self._rows_of(words), partner_rows, _STIFFNESSES, strict=True)
        return [
            Curvature(
                self._agreed.accumulators[rows], rates, self._trained.values[partners], factor
            )
            for rows, partners, factor in matrices
        ]

    def _prepare(self, replica: int) -> None:
        assignment = self._assignment
        self._replica = replica
        self._schedule = assignment.schedule(replica)
        self._rounds = Rounds(
            self._trained, self._schedule, assignment.options, assignment.constants, self._pool
        )
        kept_counts = assignment.word_counts * self._schedule.keep_probabilities
        self._timetable = Timetable(kept_counts, self._schedule.steps, assignment.replicas)
        running_counts = np.cumsum(kept_counts)
        even_quantiles = (np.arange(_PARTNERS) + 0.5) / _PARTNERS
        self._partner_words = np.searchsorted(running_counts, even_quantiles * running_counts[-1])
        self._ids = self._fetch_ids()

    def _fetch_ids(self) -> Spool:
        """Copy this replica's part of the corpus out of the shards that overlap it."""
        assignment = self._assignment
        start = self._replica * assignment.ids_per_replica
        stop = start + assignment.ids_per_replica
        ids = Budget(assignment.resources.memory).spool(_SHARE_OF_MEMORY_FOR_IDS)
        for shard in assignment.corpus_shards:
            start_in_shard = max(start - shard.start, 0)
            stop_in_shard = min(stop - shard.start, shard.size)
            if start_in_shard < stop_in_shard:
                shard_ids = ray.get(shard.ids)[shard.skip :]
                ids.write(shard_ids[start_in_shard:stop_in_shard])
        return ids

    def _read_stretches(self, starts: Longs, length: int) -> Ids:
        assert self._ids is not None
        return stretches_of(self._ids, starts, length)
