"""Saving a run as it goes, in a folder beside its output.

A checkpoint has what the run has finished (the model's vectors, then each resample), and the state
of the trainer that was at work. A folder inside it has what that trainer precomputed, such as the
co-occurrence counts. Saves are spaced so that they take a small share of the run's time.
"""

import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any

import numpy as np

from firth._io.files import real_path
from firth._io.folders import (
    Arrays,
    Contents,
    check_output_folder,
    kind_of,
    read_folder,
    remove_folder,
    write_folder,
)
from firth._io.locks import LOCK_NAME, locked
from firth._io.messages import note
from firth._runtime.arrays import Floats
from firth._runtime.interrupts import STOPS
from firth.config.options import differences
from firth.errors import InputError, OutputError, SettingsError
from firth.methods.trainer import Trainer
from firth.training.fit import Fit
from firth.training.history import History
from firth.version import __version__

KIND = "checkpoint"
_SHARE_OF_TIME = 0.025
# What a save is taken to cost, until one has been timed.
_GUESSED_SECONDS = 0.05
_GUESSED_BYTES_A_SECOND = 200e6
_PRECOMPUTED = "precomputed"  # A folder inside, which is written once.
_LONGEST_WAIT_AT_A_STOP = 5  # Seconds, for that folder.
# The names of the finished arrays start so. Those of a trainer have no slash.
_FIT_PREFIX = "model/"
_RESAMPLE_PREFIX = "resample/"


def _folder_for(output: Path) -> Path:
    return Path(f"{real_path(output)}.{KIND}")


def _copies_under(prefix: str, arrays: Arrays) -> Arrays:
    return {
        name.removeprefix(prefix): array.copy()
        for name, array in arrays.items()
        if name.startswith(prefix)
    }


def sole_run(output: Path | None, quiet: bool) -> AbstractContextManager[None]:
    """A lock that makes runs with one output take turns, as they would share a checkpoint."""
    if output is None:
        return nullcontext()
    folder = _folder_for(output)
    return locked(
        folder.with_name(f"{LOCK_NAME}-{folder.name}"),
        output,
        lambda: note(f"waiting for another run that is writing {output}", quiet),
    )


class Checkpoints:
    """A run's checkpoint. Without an output there is no folder, and nothing is saved."""

    def __init__(
        self, output: Path | None = None, resume: bool = False, quiet: bool = True
    ) -> None:
        self._quiet = quiet
        self.folder: Any = output and _folder_for(output)
        self.fit: Fit | None = None  # The model's vectors, once they are trained.
        self.resamples: dict[int, Floats] = {}  # Those that are trained, by number.
        self._finished_on_disk = 0
        self._identity: dict[str, Any] = {}
        self._unfinished: Arrays = {}
        self._due = float("inf")
        self._start = time.monotonic()
        self._precomputed_for: object = None
        if self.exists() and not resume:
            raise OutputError(
                f"an unfinished run has left a checkpoint at {self.folder}. Pass --resume to go "
                "on from it, or delete it to start afresh."
            )
        if self.folder:
            check_output_folder(self.folder, KIND, overwrite=True)

    def exists(self) -> bool:
        return bool(self.folder) and kind_of(self.folder) == KIND

    def open(self, settings: dict[str, Any], corpus: dict[str, Any]) -> None:
        """Load the checkpoint if there is one. It must be of a run that gives the same bytes."""
        self._identity = {"settings": settings, "corpus": corpus}
        if not self.exists():
            return
        with read_folder(self.folder, KIND) as (config, _, arrays, *_):
            change = differences(config["settings"], settings)
            if not change and config["corpus"] != corpus:
                change = "another corpus"
            if config["firth_version"] != __version__:
                change = f"firth {config['firth_version']}"
            if change:
                raise SettingsError(
                    f"the checkpoint at {self.folder} was made with {change}. Repeat that run, "
                    "or delete the checkpoint to start afresh."
                )
            self._unfinished = {name: arrays[name] for name in arrays if "/" not in name}
            if fit_arrays := _copies_under(_FIT_PREFIX, arrays):
                self.fit = Fit.from_arrays(fit_arrays)
            for number, matrix in _copies_under(_RESAMPLE_PREFIX, arrays).items():
                self.resamples[int(number)] = matrix
            self._finished_on_disk = len(self._finished_arrays())

    def _finished_arrays(self) -> Arrays:
        resamples = self.resamples.copy()  # Other threads may be adding to it.
        arrays = {f"{_RESAMPLE_PREFIX}{number}": matrix for number, matrix in resamples.items()}
        if self.fit:
            arrays |= {_FIT_PREFIX + name: array for name, array in self.fit.as_arrays().items()}
        return arrays

    def _trainer_identity(self) -> dict[str, Any]:
        """What tells the trainer that is at work from the run's earlier and later ones."""
        return self._identity | {"finished": len(self._finished_arrays())}

    def precomputed(self) -> Contents | None:
        """What the interrupted trainer precomputed. It only saves time, so damage is ignored."""
        if self._unfinished:
            with suppress(InputError), read_folder(self.folder / _PRECOMPUTED, KIND) as stored:
                if self._trainer_identity().items() <= stored.config.items():
                    self._precomputed_for = self._trainer_identity()
                    return stored
        return None

    def _save_precomputed(self, trainer: Trainer, most_seconds: float) -> None:
        precomputed = trainer.precomputed()
        identity = self._trainer_identity()
        if not precomputed or self._precomputed_for == identity or not self.exists():
            return
        if precomputed.size < most_seconds * _GUESSED_BYTES_A_SECOND:
            self._precomputed_for = identity
            contents = Contents(identity, {}, precomputed.arrays)
            with suppress(OutputError):  # Such as a full disk.
                write_folder(self.folder / _PRECOMPUTED, KIND, contents, True, precomputed.stream)

    def restore(self, trainer: Trainer) -> History:
        """Bring the trainer to the saved step, if there is one, and return the losses so far."""
        saved = self._unfinished
        self._unfinished = {}
        if saved:
            trainer.restore(saved)
            note(f"resuming after step {len(saved['tallies']):,}", self._quiet)
        if self.folder and self._due == float("inf"):
            size = sum(array.nbytes for array in trainer.state().values())
            self._schedule_next(_GUESSED_SECONDS + size / _GUESSED_BYTES_A_SECOND)
        return History(trainer.steps_per_epoch, saved.get("tallies", ()))

    def save_finished_if_due(self) -> None:
        if self.folder and self.is_due():
            start = time.monotonic()
            self._write({})
            self._schedule_next(time.monotonic() - start)

    def is_due(self) -> bool:
        return time.monotonic() >= self._due

    def save(self, trainer: Trainer, history: History) -> None:
        """Save the trainer's state, between two of its steps."""
        if not self.folder:
            return
        start = time.monotonic()
        state = trainer.state()
        # The loss shows an overflow only a step later, and the last good checkpoint must stay.
        if all(
            np.isfinite([array.min(initial=0), array.max(initial=0)]).all()
            for array in state.values()
        ):
            self._write({**state, "tallies": history.tallies})
        self._schedule_next(time.monotonic() - start)
        self._save_precomputed(trainer, _SHARE_OF_TIME * (start - self._start))

    @contextmanager
    def saving_on_stop(self, trainer: Trainer, history: History) -> Iterator[None]:
        """Save the trainer's state if Ctrl-C, or the like, ends the block."""
        try:
            yield
        except STOPS:
            self.save(trainer, history)
            self._save_precomputed(trainer, _LONGEST_WAIT_AT_A_STOP)
            raise

    @contextmanager
    def keeping_finished(self) -> Iterator[None]:
        """Save what is finished if a stop comes outside the epochs, as between two resamples."""
        try:
            yield
        except STOPS:
            if self.folder and len(self._finished_arrays()) > self._finished_on_disk:
                self._write({})
            with suppress(OSError):  # The stop may be that standard error is closed.
                advice = "Saved a checkpoint. To go on, repeat the command with --resume."
                note(advice, quiet=not self.exists())
            raise

    def _write(self, unfinished: Arrays) -> None:
        finished = self._finished_arrays()
        contents = Contents(self._identity, {}, {**unfinished, **finished})
        write_folder(self.folder, KIND, contents, overwrite=True)
        self._finished_on_disk = len(finished)

    def _schedule_next(self, seconds_for_a_save: float) -> None:
        self._due = time.monotonic() + seconds_for_a_save / _SHARE_OF_TIME

    def remove(self) -> None:
        if self.folder:
            remove_folder(self.folder / _PRECOMPUTED)
            remove_folder(self.folder)
