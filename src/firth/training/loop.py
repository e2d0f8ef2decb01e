"""The training loop of every method and device."""

import math
from dataclasses import dataclass, field

from firth.errors import DivergenceError
from firth.progress import TrainingProgress
from firth.settings import Training
from firth.training.trainer import Tally, Trainer

_HOPELESS = 10  # Times the loss of weights that know nothing.


@dataclass
class History:
    """The tally of every step so far."""

    steps_per_epoch: int
    tallies: list[Tally] = field(default_factory=list)

    def epoch_loss(self, epoch: int) -> float:
        steps = self.tallies[epoch * self.steps_per_epoch : (epoch + 1) * self.steps_per_epoch]
        return Tally(*map(math.fsum, zip(*steps, strict=True))).mean

    @property
    def losses(self) -> list[float]:
        epochs = math.ceil(len(self.tallies) / self.steps_per_epoch)
        return [self.epoch_loss(epoch) for epoch in range(epochs)]

    @property
    def loss_curve(self) -> list[float]:
        return [tally.mean for tally in self.tallies if tally.predictions]


def run_epochs(trainer: Trainer, settings: Training) -> History:
    history, steps = History(trainer.steps_per_epoch), trainer.steps_per_epoch
    bar = TrainingProgress(settings.epochs, trainer.work_per_epoch, trainer.unit, settings.quiet)
    with bar:
        for epoch in range(settings.epochs):
            so_far = Tally(0.0, 0.0)
            for step in range(steps):
                tally = trainer.step(epoch, step)
                if not tally.mean <= _HOPELESS * trainer.untrained_loss:  # Also if it is NaN.
                    raise diverged(f"in epoch {epoch + 1} the loss leapt to {tally.mean:.3g}", settings)
                history.tallies.append(tally)
                so_far = Tally(so_far.loss + tally.loss, so_far.predictions + tally.predictions)
                bar.update(epoch + (step + 1) / steps, so_far.mean)
    return history


def diverged(sign: str, settings: Training) -> DivergenceError:
    return DivergenceError(
        f"training diverged: {sign}. Lower --learning-rate (it is {settings.learning_rate:g})."
    )
