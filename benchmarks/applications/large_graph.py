"""Train on a graph of 10M edges with p and q not 1: its peak memory, and its bytes by threads."""

import argparse
import hashlib
import tempfile
from pathlib import Path

import numpy as np
import polars

import firth
from benchmarks.common.measure import FIRTH, print_heading, print_row, run

SETTINGS = ["--graph", "--p", "0.5", "--q", "2"]


def write_edges(path, nodes, edges):
    """One end of each edge is any node, and the other favours a few, which become hubs."""
    rng = np.random.default_rng(0)
    ends = {"source": np.arange(edges) % nodes, "target": nodes * rng.random(edges) ** 3}
    polars.DataFrame(ends).cast(polars.Int32).write_csv(path)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nodes", type=int, default=1_000_000)
    parser.add_argument("--edges", type=int, default=10_000_000)
    parser.add_argument("--walks", type=int, default=1)
    parser.add_argument("--walk-length", type=int, default=10)
    parser.add_argument("--threads", type=int, nargs="+", default=[1, 2])
    args = parser.parse_args()

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_edges(folder / "edges.csv", args.nodes, args.edges)
        train = [*FIRTH, "train", folder / "edges.csv", *SETTINGS]
        train += ["--walks", args.walks, "--walk-length", args.walk_length]
        print_heading("Threads", "Seconds", "Peak MB", "Hash of the vectors")
        for threads in args.threads:
            output = folder / f"model-{threads}"
            cost = run([*train, "--threads", threads, "-o", output], folder / "log")
            digest = hashlib.sha256(firth.load(output).matrix.data).hexdigest()[:16]
            print_row(threads, f"{cost.seconds:.0f}", f"{cost.megabytes:.0f}", digest)


if __name__ == "__main__":
    main()
