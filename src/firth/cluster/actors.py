"""The long-lived worker processes of a run, and the shards of the weights that they pass around.

Each worker lives in a Ray actor, and is built from the *assignment*, which describes the whole job
and never changes. When an actor dies, Ray repeats its call on a new one, and when a node is lost,
it repeats the calls whose results were stored there. That is all that GloVe needs, as its workers
hold only caches. A replica of word2vec holds more, so its trainer goes back to the recovery point.
"""

import importlib
import threading
from typing import Any

import numpy as np
import ray

from firth._runtime.arrays import Floats
from firth.cluster.connection import BACKGROUND, Cluster, Reference


class Actor:
    """A process that builds its worker at the first call, and so again after a restart."""

    def __init__(self) -> None:
        self._worker: Any = None
        self._building = threading.Lock()

    def preload(self, module: str) -> None:
        _preload(module)

    def call(self, assignment_in_list: list[Reference], method: str, *args: Any) -> Any:
        """Call a method of the worker.

        The assignment's reference comes in a list, as Ray would fetch a bare one for every call.
        """
        with self._building:
            if self._worker is None:
                worker_class, assignment = ray.get(assignment_in_list[0])
                self._worker = worker_class(assignment)
        return getattr(self._worker, method)(*args)


def _preload(module: str) -> None:
    importlib.import_module(module)


class ActorPool:
    """The driver's handle on all the actors, and on the weights that they train.

    Attributes:
        size: The number of actors.
        weight_shards: A reference to the newest version of each shard, which is a range of rows.
            A trainer passes these to its calls, and replaces them with the calls' results.
    """

    def __init__(self, cluster: Cluster, module: str) -> None:
        """Start the actors, and have them and the processes for tasks import `module`.

        They then import it all at once, rather than one by one as their first calls come.
        """
        self._cluster = cluster
        self.size = cluster.workers
        self.weight_shards: list[Reference] = []
        self._actors = cluster.start_actors(Actor)
        in_actors = [actor.preload.remote(module) for actor in self._actors]
        in_tasks = [cluster.task(_preload)(module) for _ in self._actors]
        cluster.get(in_actors + in_tasks)

    def assign(
        self, worker_class: type, assignment: Any, weights: Floats, shard_edges: list[int]
    ) -> None:
        """Make each actor a `worker_class(assignment)`, and send the first weights.

        `shard_edges` holds the first row of each shard, and then the number of rows.
        """
        self._assignment = ray.put((worker_class, assignment))
        self._driver_shards = np.split(weights, shard_edges[1:-1])  # Views, not copies.
        self.send_weights()

    def call(self, number: int, method: str, *args: Any, results: int = 1) -> Any:
        """Start a call on an actor, and return a reference to each of its `results`.

        A number past the last actor wraps around, so a job may have more parts than actors.
        """
        call = self._actors[number % self.size].call.options(num_returns=results)
        return call.remote([self._assignment], method, *args)

    def call_in_background(self, number: int, method: str, *args: Any) -> Reference:
        """Start a call on an actor's second thread, where it runs beside those of `call`."""
        call = self._actors[number].call.options(concurrency_group=BACKGROUND)
        return call.remote([self._assignment], method, *args)

    def wait(self, references: list[Reference]) -> None:
        """Wait until these calls have ended, whether or not they have failed."""
        ray.wait(references, num_returns=len(references), fetch_local=False)

    def get(self, references: Any) -> Any:
        """Wait for the value of a reference, or for those of a list of references."""
        return self._cluster.get(references)

    def send_weights(self) -> None:
        """Make the driver's weights the ones that the next calls start from."""
        # After a loss of data, Ray repeats the calls from here on, so these must stay in its store.
        self._recovery_point = [ray.put(shard) for shard in self._driver_shards]
        self.go_back()

    def go_back(self) -> None:
        """Make the weights that were last sent or fetched the newest again."""
        self.weight_shards = list(self._recovery_point)

    def fetch_weights(self) -> None:
        """Copy the newest weights to the driver, and make them the new point of recovery."""
        for shard, reference in zip(self._driver_shards, self.weight_shards, strict=True):
            shard[:] = self.get(reference)
        self.send_weights()
