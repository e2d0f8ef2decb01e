"""Joining a Ray cluster, or starting a private one, and checking that its nodes can serve."""

import logging
import signal
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from firth._runtime import machine
from firth._runtime.memory import default_memory
from firth.cluster.ray_settings import LOOPBACK, NO_UPLOAD, NO_USAGE_REPORTS, ONE_TRY, applied
from firth.errors import FirthError, ResourceError, SettingsError
from firth.training.settings import ClusterOptions
from firth.version import __version__

LOCAL = "local"
_LOCAL_WORKERS = 2
_LOOPBACK = ("127.0.0.1", "localhost", "[::1]")
_PATIENCE = 5  # Seconds.
_QUIET = {"logging_level": logging.ERROR, "log_to_driver": False}


class Cluster:
    def __init__(self, settings: ClusterOptions, threads: int | None) -> None:
        import ray

        self.ray: Any = ray
        address = str(settings.cluster)
        # A program that has joined a cluster itself stays in it.
        self._is_ours = not ray.is_initialized()
        if self._is_ours and address == LOCAL:
            self._start(settings.workers or _LOCAL_WORKERS, threads)
        elif self._is_ours:
            self._join(address)
        elif address == LOCAL:
            raise SettingsError('this program is already in a Ray cluster. Pass cluster="auto".')
        self.nodes = [node for node in ray.nodes() if node["Alive"] and "CPU" in node["Resources"]]
        if not self.nodes:
            self.close()
            raise ResourceError(f"the cluster at {address} has no node with a CPU.")
        self.workers: int = settings.workers or (
            _LOCAL_WORKERS if address == LOCAL else len(self.nodes)
        )
        cores = int(min(node["Resources"]["CPU"] for node in self.nodes))
        self.on_a_node = -(-self.workers // len(self.nodes))
        self.threads: int = min(threads or max(1, cores // self.on_a_node), max(cores, 1))

    def memory_shares(self, memory: int | str | None) -> tuple[int, int]:
        """What an actor and what a task may use, of the `--memory` of a node."""
        total = int(memory or min(own for _, own in self.on_every_node(default_memory)))
        tasks = max(int(node["Resources"]["CPU"]) for node in self.nodes) // self.threads
        return total // self.on_a_node, total // max(tasks, 1)

    def _start(self, workers: int, threads: int | None) -> None:
        cores = workers * (threads or max(1, machine.cores() // workers))
        with applied(LOOPBACK, NO_USAGE_REPORTS):
            self._init(LOCAL, num_cpus=cores, include_dashboard=False)

    def _init(self, address: str, **options: Any) -> None:
        on_sigterm = signal.getsignal(signal.SIGTERM)
        try:
            with applied(NO_UPLOAD):
                self.ray.init(address, **options, **_QUIET)
        finally:
            if threading.current_thread() is threading.main_thread():
                signal.signal(signal.SIGTERM, on_sigterm)  # Ray puts its own there.

    def _join(self, address: str) -> None:
        host, _, port = address.rpartition(":")
        advice = "Start it with `ray start`, and run this command on one of its nodes."
        if address != "auto" and ("//" in host or not port.isdecimal()):
            raise SettingsError(f"--cluster must be HOST:PORT, auto or {LOCAL}, not {address!r}.")
        try:
            if address != "auto":  # A closed port is found at once.
                socket.create_connection((host.strip("[]"), int(port)), _PATIENCE).close()
            with applied(ONE_TRY, *[LOOPBACK] * (host in _LOOPBACK)):
                self._init(address)
        except self.ray.exceptions.AuthenticationError:
            raise ResourceError(
                f"the cluster at {address} wants its token. Run `ray get-auth-token` on its head, "
                "and save the result here as ~/.ray/auth_token. If it was started with "
                "RAY_AUTH_MODE=disabled, set that here too."
            ) from None
        except (OSError, RuntimeError, ValueError, OverflowError) as error:
            raise ResourceError(
                f"cannot reach a Ray cluster at {address} ({error}). {advice}"
            ) from None

    def close(self) -> None:
        if self._is_ours:
            self.ray.shutdown()

    def get(self, references: Any) -> Any:
        with self._own_errors():
            return self.ray.get(references)

    @contextmanager
    def _own_errors(self) -> Iterator[None]:
        try:
            yield
        except self.ray.exceptions.RayError as error:
            if isinstance(cause := getattr(error, "cause", None), FirthError):
                raise type(cause)(f"on a worker: {cause}") from None
            raise ResourceError(f"the cluster failed: {error}") from None

    def task(self, function: Any, results: int = 1) -> Any:
        options = {"num_cpus": self.threads, "scheduling_strategy": "SPREAD", "max_retries": 10}
        return self.ray.remote(num_returns=results, **options)(function).remote

    def actors(self, kind: type) -> list[Any]:
        """They reserve no cores, as tasks may have to remake their data after a node is lost."""
        lasting = {"max_restarts": 10, "max_task_retries": 10, "allow_out_of_order_execution": True}
        remote = self.ray.remote(kind)
        return [
            remote.options(num_cpus=0, scheduling_strategy=self._near(node), **lasting).remote()
            for node in (self.nodes[at % len(self.nodes)] for at in range(self.workers))
        ]

    def _near(self, node: dict[str, Any]) -> Any:
        return self.ray.util.scheduling_strategies.NodeAffinitySchedulingStrategy(
            node["NodeID"], soft=True
        )

    def on_every_node(self, function: Any, *args: Any) -> Iterator[tuple[str, Any]]:
        remote = self.ray.remote(num_cpus=0)(function)
        calls = [
            remote.options(scheduling_strategy=self._near(node)).remote(*args)
            for node in self.nodes
        ]
        return zip(
            (node["NodeManagerAddress"] for node in self.nodes), self.get(calls), strict=True
        )

    def check_versions(self) -> None:
        def version() -> str:  # Nested, so that it travels whole to a node that lacks firth.
            try:
                from firth import version as installed
            except ImportError:
                return "no firth"
            return f"firth {installed.__version__}"

        for node, found in self.on_every_node(version):
            if found != f"firth {__version__}":
                raise ResourceError(
                    f"the node {node} has {found}. Install firth {__version__} there."
                )
