"""Saving a run as it goes, in a folder beside its output."""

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
from firth._runtime.interrupts import STOPS
from firth.config.options import differences
from firth.errors import InputError, OutputError, SettingsError
from firth.methods.trainer import Trainer
from firth.training.history import History
from firth.version import __version__

KIND = "checkpoint"
_SHARE_OF_TIME = 0.025
_GUESSED_SECONDS, _GUESSED_BYTES_A_SECOND = 0.05, 200e6  # Until a save has been timed.
_PRECOMPUTED = "precomputed"  # A folder inside, which is written once.
_LONGEST_WAIT_AT_A_STOP = 5  # Seconds, for that folder.


def _folder_for(output: Path) -> Path:
    return Path(f"{real_path(output)}.{KIND}")


def sole_run(output: Path | None, quiet: bool) -> AbstractContextManager[None]:
    """Runs with one output take turns, as they would share one checkpoint."""
    if output is None:
        return nullcontext()
    folder = _folder_for(output)
    return locked(
        folder.with_name(f"{LOCK_NAME}-{folder.name}"),
        output,
        lambda: note(f"waiting for another run that is writing {output}", quiet),
    )


class Checkpoints:
    """Without an output there is no folder, and nothing is saved."""

    def __init__(
        self, output: Path | None = None, resume: bool = False, quiet: bool = True
    ) -> None:
        self._quiet = quiet
        self.folder: Any = output and _folder_for(output)
        self.finished: dict[str, Any] = {}  # The results of earlier runs, as of resamples.
        self._finished_on_disk = 0
        self._identity: dict[str, Any] = {}
        self._unfinished: Arrays = {}
        self._due, self._start = float("inf"), time.monotonic()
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
            self.finished = {name: arrays[name].copy() for name in arrays if "/" in name}
            self._finished_on_disk = len(self.finished)

    def _fit(self) -> dict[str, Any]:
        """Tells the model that is being trained from the run's others."""
        return self._identity | {"finished": len(self.finished)}

    def precomputed(self) -> Contents | None:
        """It only saves time, so damage to it is passed over."""
        if self._unfinished:
            with suppress(InputError), read_folder(self.folder / _PRECOMPUTED, KIND) as stored:
                if self._fit().items() <= stored.config.items():
                    self._precomputed_for = self._fit()
                    return stored
        return None

    def _save_precomputed(self, trainer: Trainer, seconds: float) -> None:
        own = trainer.precomputed()
        is_wanted = own and self._precomputed_for != self._fit() and self.exists()
        if own and is_wanted and own.size < seconds * _GUESSED_BYTES_A_SECOND:
            self._precomputed_for, contents = self._fit(), Contents(self._fit(), {}, own.arrays)
            with suppress(OutputError):  # Such as a full disk.
                write_folder(self.folder / _PRECOMPUTED, KIND, contents, True, own.stream)

    def restore(self, trainer: Trainer) -> History:
        saved, self._unfinished = self._unfinished, {}
        if saved:
            trainer.restore(saved)
            note(f"resuming after step {len(saved['tallies']):,}", self._quiet)
        if self.folder and self._due == float("inf"):
            size = sum(array.nbytes for array in trainer.state().values())
            self._wait(_GUESSED_SECONDS + size / _GUESSED_BYTES_A_SECOND)
        return History(trainer.steps_per_epoch, saved.get("tallies", ()))

    def save_finished_if_due(self) -> None:
        if self.folder and self.is_due():
            start = time.monotonic()
            self._write({})
            self._wait(time.monotonic() - start)

    def is_due(self) -> bool:
        return time.monotonic() >= self._due

    def save(self, trainer: Trainer, history: History) -> None:
        if not self.folder:
            return
        start, state = time.monotonic(), trainer.state()
        # The loss shows an overflow only a step later, and the last good checkpoint must stay.
        if all(
            np.isfinite([array.min(initial=0), array.max(initial=0)]).all()
            for array in state.values()
        ):
            self._write({**state, "tallies": history.tallies})
        self._wait(time.monotonic() - start)
        self._save_precomputed(trainer, _SHARE_OF_TIME * (start - self._start))

    @contextmanager
    def saving_on_stop(self, trainer: Trainer, history: History) -> Iterator[None]:
        try:
            yield
        except STOPS:
            self.save(trainer, history)
            self._save_precomputed(trainer, _LONGEST_WAIT_AT_A_STOP)
            raise

    @contextmanager
    def keeping_finished(self) -> Iterator[None]:
        """A stop outside the epochs, as between two resamples, loses no finished model."""
        try:
            yield
        except STOPS:
            if self.folder and len(self.finished) > self._finished_on_disk:
                self._write({})
            with suppress(OSError):  # The stop may be that nobody is listening.
                advice = "Saved a checkpoint. To go on, repeat the command with --resume."
                note(advice, quiet=not self.exists())
            raise

    def _write(self, unfinished: Arrays) -> None:
        finished = dict(self.finished)  # Other threads may be adding to it.
        contents = Contents(self._identity, {}, {**unfinished, **finished})
        write_folder(self.folder, KIND, contents, overwrite=True)
        self._finished_on_disk = len(finished)

    def _wait(self, cost: float) -> None:
        self._due = time.monotonic() + cost / _SHARE_OF_TIME

    def remove(self) -> None:
        if self.folder:
            remove_folder(self.folder / _PRECOMPUTED)
            remove_folder(self.folder)
