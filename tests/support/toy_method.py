"""A whole method in one file: a word's vector is its counts with the most frequent words."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from firth.config.options import Option
from firth.methods.declarations import MethodOptions
from firth.methods.method import Method
from firth.methods.trainer import LossSum, Trainer, Vectors


@dataclass(frozen=True, kw_only=True)
class ToyOptions(MethodOptions):
    power: Annotated[float, Option("What each count is raised to.", positive=True)] = 0.5


@dataclass(frozen=True)
class ToyConstants:
    scale: float = 2.0


class ToyTrainer(Trainer):
    epochs = 1
    steps_per_epoch = 1
    work_per_epoch = 1
    unit = "steps"
    untrained_loss = 1.0

    def __init__(self, job):
        self.job = job
        self.matrix = np.zeros((len(job.data.words), job.options.dim), np.float32)

    def step(self, epoch, step):
        counts = self.job.counts().matrix[:, : self.job.options.dim].toarray()
        self.matrix[:] = self.job.constants.scale * counts**self.job.options.power
        return lambda: LossSum(0, 1)

    def arrays(self):
        return {"matrix": self.matrix}

    def result(self):
        return Vectors(self.matrix.copy())


TOY = Method(
    "toy",
    ToyOptions,
    defaults={"window": 2},
    constants=lambda options, counts: ToyConstants(),
    trainers={"cpu": ToyTrainer},
    learns_from_counts=True,
)
