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

_HOPELESS = 10  # Times the loss of weights that know nothing.
_WORSE_THAN_NOTHING = 2  # The same, at the end.
_LEAP, _FEWEST_FOR_A_LEAP, _NEGLIGIBLE_LOSS = 100, 500, 0.01


def run_epochs(
    trainer: Trainer,
    checkpoints: Checkpoints,
    make_model: Callable[[History], Model],
    most_steps: int | None,
    callback: Callback | None,
    quiet: bool,
) -> History:
    history, steps = checkpoints.restore(trainer), trainer.steps_per_epoch
    last = min(trainer.epochs * steps, most_steps or trainer.epochs * steps)
    bar = TrainingProgress(last, steps, trainer.work_per_epoch, trainer.unit, quiet)
    running: deque[Pending] = deque()
    interrupts = Interrupts()
    with bar, interrupts.caught():
        for done in range(len(history) + 1, last + 1):
            running.append(trainer.step(*divmod(done - 1, steps)))
            ends_epoch = done % steps == 0 or done == last
            is_due = checkpoints.is_due() or (ends_epoch and trainer.saves_each_epoch)
            # Signals are held only after the first step, which may spend long in compiling.
            must_pause = ends_epoch or is_due or not interrupts.are_held
            # One step stays in the queue, so that the device works while the next is prepared.
            while len(running) > (not (must_pause or interrupts.waiting or bar.is_cut_off)):
                tally = running.popleft()()
                if _is_a_leap(tally, history, trainer):
                    raise DivergenceError(f"the loss leapt to {tally.mean:.3g}")
                history.add(tally)
                bar.update(len(history), history.epoch_loss)
            if running:
                continue
            if is_due and done < last:
                checkpoints.save(trainer, history)
            epoch = Epoch(math.ceil(done / steps), history.epoch_loss, lambda: make_model(history))
            with checkpoints.saving_on_stop(trainer, history), interrupts.released():
                if bar.is_cut_off:
                    raise BrokenPipeError(errno.EPIPE, "standard error is closed")
                if ends_epoch and callback:
                    callback(epoch)
            if epoch.is_last:
                break
    if history.epoch_loss > _WORSE_THAN_NOTHING * trainer.untrained_loss:
        raise DivergenceError(f"the loss rose to {history.epoch_loss:.3g}")
    return history


def _is_a_leap(tally: LossSum, history: History, trainer: Trainer) -> bool:
    limit = _HOPELESS * trainer.untrained_loss
    # Parts of a corpus can differ a hundredfold, so a step is held to the worst of a whole epoch.
    if history.highest_loss_before and tally.predictions >= _FEWEST_FOR_A_LEAP:
        limit = min(limit, _LEAP * max(history.highest_loss_before, _NEGLIGIBLE_LOSS))
    return not tally.mean <= limit  # Also if it is NaN.
