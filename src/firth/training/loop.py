"""The training loop of every method and device."""

import errno
import math
from collections import deque
from collections.abc import Callable

from firth._runtime.interrupts import Interrupts
from firth._runtime.progress import TrainingProgress
from firth.errors import DivergenceError
from firth.methods.trainer import LossSum, Pending, Trainer
from firth.model.model import Model
from firth.training.callbacks import Callback, Epoch
from firth.training.checkpoints import Checkpoints
from firth.training.history import History

# A run has diverged if its loss is this many times that of untrained weights: in any step, and in
# its last epoch.
_MOST_LOSS_IN_A_STEP = 10
_MOST_LOSS_AT_THE_END = 2
# It has also if a step of enough predictions has this many times the last epoch's highest loss.
_LEAP = 100
_FEWEST_PREDICTIONS_FOR_A_LEAP = 500
_NEGLIGIBLE_LOSS = 0.01


def run_epochs(
    trainer: Trainer,
    checkpoints: Checkpoints,
    make_model: Callable[[History], Model],
    most_steps: int | None,
    callback: Callback | None,
    quiet: bool,
) -> History:
    """Take the trainer's steps, from its checkpoint on, and return their losses.

    Usually a step is left running while the next is queued, which keeps the device busy. The loop
    *pauses*, by waiting for all steps, to save a checkpoint, to call the callback, or to stop.
    Signals such as Ctrl-C are held until a pause, so that a checkpoint is never half a step.
    """
    history = checkpoints.restore(trainer)
    steps_per_epoch = trainer.steps_per_epoch
    all_steps = trainer.epochs * steps_per_epoch
    last_step = min(all_steps, most_steps or all_steps)
    bar = TrainingProgress(last_step, steps_per_epoch, trainer.work_per_epoch, trainer.unit, quiet)
    running: deque[Pending] = deque()
    interrupts = Interrupts()
    with bar, interrupts.caught():
        for step in range(len(history) + 1, last_step + 1):
            running.append(trainer.step(*divmod(step - 1, steps_per_epoch)))
            ends_epoch = step % steps_per_epoch == 0 or step == last_step
            must_save = checkpoints.is_due() or (ends_epoch and trainer.saves_each_epoch)
            # Signals are held only after the first step, which may spend long in compiling.
            must_pause = ends_epoch or must_save or not interrupts.are_held
            while len(running) > 1:
                _finish_step(running.popleft(), trainer, history, bar)
            if not (must_pause or interrupts.waiting or bar.is_cut_off):
                continue
            _finish_step(running.popleft(), trainer, history, bar)
            if must_save and step < last_step:
                checkpoints.save(trainer, history)
            epoch_number = math.ceil(step / steps_per_epoch)
            epoch = Epoch(epoch_number, history.epoch_loss, lambda: make_model(history))
            with checkpoints.saving_on_stop(trainer, history), interrupts.released():
                if bar.is_cut_off:
                    raise BrokenPipeError(errno.EPIPE, "standard error is closed")
                if ends_epoch and callback:
                    callback(epoch)
            if epoch.is_last:  # The callback has asked to stop.
                break
    if history.epoch_loss > _MOST_LOSS_AT_THE_END * trainer.untrained_loss:
        raise DivergenceError(f"the loss rose to {history.epoch_loss:.3g}")
    return history


def _finish_step(step: Pending, trainer: Trainer, history: History, bar: TrainingProgress) -> None:
    tally = step()
    if _is_a_leap(tally, history, trainer):
        raise DivergenceError(f"the loss leapt to {tally.mean:.3g}")
    history.add(tally)
    bar.update(len(history), history.epoch_loss)


def _is_a_leap(tally: LossSum, history: History, trainer: Trainer) -> bool:
    limit = _MOST_LOSS_IN_A_STEP * trainer.untrained_loss
    # Parts of a corpus can differ a hundredfold, so a step is held to the worst of a whole epoch.
    if history.highest_loss_before and tally.predictions >= _FEWEST_PREDICTIONS_FOR_A_LEAP:
        limit = min(limit, _LEAP * max(history.highest_loss_before, _NEGLIGIBLE_LOSS))
    return math.isnan(tally.mean) or tally.mean > limit
