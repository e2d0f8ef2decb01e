"""The connection to a Ray cluster: joining or starting it, and running functions on its nodes.

Ray has two ways to run code. A *task* is one call of a function, on any node with free cores. An
*actor* is a process that keeps its state between calls. firth encodes and counts in tasks, and
trains in actors.
"""

import logging
import math
import signal
import socket
import threading
from collections.abc import Callable
from typing import Any, TypeAlias

import ray
from ray.exceptions import AuthenticationError, RayError
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from firth._runtime import machine
from firth._runtime.memory import default_memory
from firth.cluster.ray_settings import LOOPBACK, NO_UPLOAD, NO_USAGE_REPORTS, ONE_TRY, applied
from firth.errors import FirthError, ResourceError, SettingsError
from firth.training.settings import ClusterOptions
from firth.version import __version__

# A `ray.ObjectRef`: the handle of a value that is in the object store, or still being computed.
# When it is an argument of a task or an actor, Ray waits for the value and passes that instead.
Reference: TypeAlias = Any

LOCAL = "local"  # The address that asks for a private cluster on this machine.
BACKGROUND = "background"  # Ray's name for an actor's second thread.
_LOCAL_WORKERS = 2
_LOOPBACK_HOSTS = ("127.0.0.1", "localhost", "[::1]")
_CONNECT_SECONDS = 5
_RETRIES = 10
# Ray puts an actor that reserves nothing on a random node, whichever node it prefers.
_RESERVED_BYTES = 1 << 20


class Cluster:
    """A cluster that this process has joined.

    Attributes:
        nodes: Ray's record of each live node that has a CPU.
        workers: The number of actors that train.
        threads: The number of threads of each actor and each task.
    """

    def __init__(self, options: ClusterOptions, threads: int | None) -> None:
        address = str(options.cluster)
        # A program that has joined a cluster itself stays in it, during the run and after.
        self._was_connected = ray.is_initialized()
        if self._was_connected:
            if address == LOCAL:
                raise SettingsError(
                    'this program is already in a Ray cluster. Pass cluster="auto".'
                )
        elif address == LOCAL:
            _start_private_cluster(options.workers or _LOCAL_WORKERS, threads)
        else:
            _join(address)

        self.nodes = [node for node in ray.nodes() if node["Alive"] and "CPU" in node["Resources"]]
        if not self.nodes:
            self.close()
            raise ResourceError(f"the cluster at {address} has no node with a CPU.")

        default_workers = _LOCAL_WORKERS if address == LOCAL else len(self.nodes)
        self.workers: int = options.workers or default_workers
        self._workers_per_node = math.ceil(self.workers / len(self.nodes))
        fewest_cores = min(map(_cores_of, self.nodes))
        wanted_threads = threads or fewest_cores // self._workers_per_node
        self.threads: int = max(1, min(wanted_threads, fewest_cores))

    def close(self) -> None:
        if not self._was_connected:
            ray.shutdown()

    def check_versions(self) -> None:
        """Refuse a cluster in which some node lacks this version of firth."""

        # Ray sends a nested function's code, not its name, so this runs on a node without firth.
        def installed_version() -> str:
            try:
                from firth import version
            except ImportError:
                return "no firth"
            return f"firth {version.__version__}"

        for node, installed in self.on_every_node(installed_version):
            if installed != f"firth {__version__}":
                raise ResourceError(
                    f"the node {node} has {installed}. Install firth {__version__} there."
                )

    def memory_shares(self, node_memory: int | str | None) -> tuple[int, int]:
        """Divide a node's `--memory`. Return the bytes for one actor, and those for one task."""
        if not node_memory:
            node_memory = min(memory for _, memory in self.on_every_node(default_memory))
        tasks_per_node = max(1, max(map(_cores_of, self.nodes)) // self.threads)
        return int(node_memory) // self._workers_per_node, int(node_memory) // tasks_per_node

    def get(self, references: Any) -> Any:
        """Wait for the value of a reference or of a list of them. Raise only firth's errors."""
        try:
            return ray.get(references)
        except RayError as error:
            cause = getattr(error, "cause", None)
            if isinstance(cause, FirthError):
                raise type(cause)(f"on a worker: {cause}") from None
            raise ResourceError(f"the cluster failed: {error}") from None

    def task(self, function: Callable[..., Any], results: int = 1) -> Any:
        """Wrap a function, so that a call starts a task and returns a reference to each result."""
        as_task = ray.remote(
            num_returns=results,
            num_cpus=self.threads,
            scheduling_strategy="SPREAD",
            max_retries=_RETRIES,
        )
        return as_task(function).remote

    def start_actors(self, actor_class: type) -> list[Any]:
        """Start an actor for each worker, on the nodes in turn."""
        remote_class = ray.remote(concurrency_groups={BACKGROUND: 1})(actor_class)
        actors = []
        for worker in range(self.workers):
            placed = remote_class.options(
                # An actor reserves no core, since tasks must remake its data if a node is lost.
                num_cpus=0,
                memory=_RESERVED_BYTES,
                scheduling_strategy=_preferably_on(self.nodes[worker % len(self.nodes)]),
                max_restarts=_RETRIES,
                max_task_retries=_RETRIES,
                allow_out_of_order_execution=True,
            )
            actors.append(placed.remote())
        return actors

    def on_every_node(self, function: Callable[..., Any], *args: Any) -> list[tuple[str, Any]]:
        """Call a function once on each node. Return pairs of a node's address and its result."""
        task = ray.remote(num_cpus=0)(function)
        calls = [
            task.options(scheduling_strategy=_preferably_on(node)).remote(*args)
            for node in self.nodes
        ]
        addresses = [node["NodeManagerAddress"] for node in self.nodes]
        return list(zip(addresses, self.get(calls), strict=True))


def _cores_of(node: dict[str, Any]) -> int:
    return int(node["Resources"]["CPU"])


def _preferably_on(node: dict[str, Any]) -> Any:
    """Return a scheduling strategy that picks this node for as long as it lives."""
    return NodeAffinitySchedulingStrategy(node["NodeID"], soft=True)


def _start_private_cluster(workers: int, threads: int | None) -> None:
    """Start a cluster of one node, which listens only on loopback."""
    threads = threads or max(1, machine.cores() // workers)
    with applied(LOOPBACK, NO_USAGE_REPORTS):
        _init_ray(LOCAL, num_cpus=workers * threads, include_dashboard=False)


def _join(address: str) -> None:
    """Join a running cluster, at HOST:PORT or wherever Ray finds one for "auto"."""
    host, _, port = address.rpartition(":")
    if address != "auto" and ("//" in host or not port.isdecimal()):
        raise SettingsError(f"--cluster must be HOST:PORT, auto or {LOCAL}, not {address!r}.")
    settings = [ONE_TRY]
    if host in _LOOPBACK_HOSTS:
        settings.append(LOOPBACK)
    try:
        if address != "auto":  # This finds a closed port at once, where Ray would wait.
            socket.create_connection((host.strip("[]"), int(port)), _CONNECT_SECONDS).close()
        with applied(*settings):
            _init_ray(address)
    except AuthenticationError:
        raise ResourceError(
            f"the cluster at {address} wants its token. Run `ray get-auth-token` on its head, "
            "and save the result here as ~/.ray/auth_token. If it was started with "
            "RAY_AUTH_MODE=disabled, set that here too."
        ) from None
    except (OSError, RuntimeError, ValueError, OverflowError) as error:
        raise ResourceError(
            f"cannot reach a Ray cluster at {address} ({error}). "
            "Start it with `ray start`, and run this command on one of its nodes."
        ) from None


def _init_ray(address: str, **options: Any) -> None:
    """Call `ray.init` quietly, and put back the handler of SIGTERM, which Ray replaces."""
    sigterm_handler = signal.getsignal(signal.SIGTERM)
    try:
        with applied(NO_UPLOAD):
            ray.init(address, logging_level=logging.ERROR, log_to_driver=False, **options)
    finally:
        if threading.current_thread() is threading.main_thread():
            signal.signal(signal.SIGTERM, sigterm_handler)
