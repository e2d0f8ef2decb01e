"""The actors of a run, and the weights that they work on.

Every call to an actor is a function of its arguments and of its assignment. So Ray can repeat it on
a new actor when one dies, and can remake what a lost node held.
"""

import importlib
from typing import Any

import numpy as np
import ray

from firth._runtime.arrays import Floats
from firth.cluster.connection import Cluster


class Actor:
    def __init__(self) -> None:
        self._worker: Any = None

    def ready(self, module: str) -> None:
        _preload(module)

    def call(self, assignment: list[Any], method: str, *args: Any) -> Any:
        """The assignment's reference comes in a list, or Ray would fetch it for every call."""
        if self._worker is None:
            kind, details = ray.get(assignment[0])
            self._worker = kind(details)
        return getattr(self._worker, method)(*args)


def _preload(module: str) -> None:
    importlib.import_module(module)


class ActorPool:
    def __init__(self, cluster: Cluster, module: str) -> None:
        """Every worker imports `module` at once, and not in turn as its first call comes."""
        self.get, self.size = cluster.get, cluster.workers
        self.rows: list[Any] = []  # A reference to each part of the weights.
        self._actors = cluster.actors(Actor)
        starting = [actor.ready.remote(module) for actor in self._actors]
        self.get(starting + [cluster.task(_preload)(module) for _ in self._actors])

    def assign(self, worker: type, assignment: Any, weights: Floats, edges: list[int]) -> None:
        self._assignment, self._parts = (
            ray.put((worker, assignment)),
            np.split(weights, edges[1:-1]),
        )
        self.send()

    def call(self, number: int, method: str, *args: Any, results: int = 1) -> Any:
        call = self._actors[number % self.size].call.options(num_returns=results)
        return call.remote([self._assignment], method, *args)

    def send(self) -> None:
        # After a loss of data, Ray goes back as far as these, so they must stay in its store.
        self._sent = [ray.put(part) for part in self._parts]
        self.rows = list(self._sent)

    def fetch(self) -> None:
        for part, reference in zip(self._parts, self.rows, strict=True):
            part[:] = self.get(reference)
        self.send()
