"""Train skip-gram on two nodes that share only a slow link, and count the bytes that cross it.

Each node is a network namespace of this machine, with one core. This needs Linux, iproute2 and
root. The namespaces have no route to anywhere else, and are removed at the end.
"""

import hashlib
import os
import secrets
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np
import psutil

import firth
from benchmarks.common.measure import print_heading, print_row
from benchmarks.common.setups import SETTINGS, corpus_parser

DEVICE = "wire"
RAY = Path(sys.executable).with_name("ray")


class Node(NamedTuple):
    namespace: str
    address: str

    def run(self, *command, **options):
        inside = ["ip", "netns", "exec", self.namespace]
        subprocess.run([*inside, *map(str, command)], check=True, **options)


HEAD = Node(f"firth-{os.getpid()}-head", "10.0.0.1")
OTHER = Node(f"firth-{os.getpid()}-other", "10.0.0.2")
PORT = 6379


def ip(*arguments):
    return subprocess.check_output(["ip", *arguments], text=True)


def remove_namespace(node):
    for process_id in ip("netns", "pids", node.namespace).split():
        with suppress(ProcessLookupError):
            os.kill(int(process_id), signal.SIGKILL)
    ip("netns", "delete", node.namespace)


@contextmanager
def linked_nodes():
    """Start Ray in two namespaces that a veth pair joins. Yield the environment for a driver."""
    with tempfile.TemporaryDirectory() as folder, ExitStack() as cleanup:
        for node in (HEAD, OTHER):
            ip("netns", "add", node.namespace)
            cleanup.callback(remove_namespace, node)
        far_end = ["peer", "name", DEVICE, "netns", OTHER.namespace]
        HEAD.run("ip", "link", "add", "name", DEVICE, "type", "veth", *far_end)
        environment = os.environ | {
            "RAY_TMPDIR": folder,
            "RAY_AUTH_MODE": "token",
            "RAY_AUTH_TOKEN": secrets.token_hex(32),
            "RAY_USAGE_STATS_ENABLED": "0",
        }
        roles = {
            HEAD: ["--head", "--port", PORT, "--include-dashboard", "false"],
            OTHER: ["--address", f"{HEAD.address}:{PORT}"],
        }
        for node in roles:
            node.run("ip", "address", "add", f"{node.address}/30", "dev", DEVICE)
            node.run("ip", "link", "set", "dev", DEVICE, "up")
            node.run("ip", "link", "set", "dev", "lo", "up")
        for node, role in roles.items():
            size = ["--num-cpus", 1, "--object-store-memory", 10**9]
            start = [RAY, "start", *role, "--node-ip-address", node.address, *size]
            node.run(*start, env=environment, stdout=subprocess.DEVNULL)
        yield environment


def limit_link(megabits):
    bucket = ["tbf", "rate", f"{megabits}mbit", "burst", "1mb", "latency", "100ms"]
    for node in (HEAD, OTHER):
        node.run("tc", "qdisc", "replace", "dev", DEVICE, "root", *bucket)


def bytes_so_far():
    counters = psutil.net_io_counters(pernic=True)[DEVICE]
    return counters.bytes_sent + counters.bytes_recv


def drive(args):
    """Train from inside the head's namespace, and print a row of the table."""
    epoch_ends = []

    def note_end(epoch):
        epoch_ends.append((time.perf_counter(), bytes_so_far()))

    options = SETTINGS["skipgram"] | {"method": "skipgram", "epochs": args.epochs, "quiet": True}
    bytes_before = bytes_so_far()
    model = firth.train(args.corpus, cluster=f"{HEAD.address}:{PORT}", callback=note_end, **options)
    seconds, sent = np.median(np.diff(epoch_ends, axis=0), axis=0)
    megabytes = [f"{size / 1e6:,.0f}" for size in (sent, bytes_so_far() - bytes_before)]
    digest = hashlib.sha256(model.matrix.tobytes()).hexdigest()[:12]
    print_row(args.megabits[0], f"{seconds:.2f}", *megabytes, digest)


def main():
    parser = corpus_parser(__doc__)
    parser.add_argument(
        "--megabits", type=int, nargs="+", default=[10_000, 1000, 300], help="a second, each way"
    )
    parser.add_argument("--epochs", type=int, default=3, help="two or more; the first is not timed")
    parser.add_argument("--drive", action="store_true", help="what runs in the head's namespace")
    args = parser.parse_args()
    if args.drive:
        drive(args)
        return
    print_heading("Link, Mbit/s", "An epoch, s", "An epoch, MB", "The whole run, MB", "Vectors")
    with linked_nodes() as environment:
        for megabits in args.megabits:
            limit_link(megabits)
            options = ["--drive", "--megabits", megabits, "--epochs", args.epochs]
            this_script = sys.executable, "-m", __spec__.name
            HEAD.run(*this_script, args.corpus.absolute(), *options, env=environment)


if __name__ == "__main__":
    main()
