"""Time and score vectors for BlogCatalog's nodes, beside PecanPy and fastnode2vec.

PecanPy needs an old NumPy, so the peers get a Python of their own:

    uv venv peers && uv pip install --python peers pecanpy fastnode2vec "numpy<2"
"""

import argparse
import tempfile
from pathlib import Path

import networkx
import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split
from sklearn.multiclass import OneVsRestClassifier
from sklearn.preprocessing import MultiLabelBinarizer, normalize

import firth
from benchmarks.applications.graph_peers import PEERS
from benchmarks.common.measure import FIRTH, print_heading, print_row, run

SPLITS = 3


def micro_f1(vectors, labels, seed):
    """Half of the nodes are labelled. Each of the rest gets as many guesses as it has labels."""
    known, unknown, given, hidden = train_test_split(
        vectors, labels, test_size=0.5, random_state=seed
    )
    classifier = OneVsRestClassifier(LogisticRegression(solver="newton-cholesky"))
    ranks = np.argsort(np.argsort(-classifier.fit(known, given).decision_function(unknown)))
    return hidden[ranks < hidden.sum(axis=1, keepdims=True)].mean()


def print_result(name, cost, vector_of, rows):
    """Vectors are scored at length 1, so that the classifier's penalty treats all alike."""
    vectors = normalize([vector_of[row[0]] for row in rows])
    labels = MultiLabelBinarizer().fit_transform([row[1:] for row in rows])
    score = np.mean([micro_f1(vectors, labels, seed) for seed in range(SPLITS)])
    print_row(name, f"{cost.seconds:.1f}", f"{cost.megabytes:.0f}", f"{score:.3f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of bc_adjlist.txt and bc_labels.txt")
    parser.add_argument("--peers", type=Path, help="a Python that has both peers")
    # The settings of node2vec's paper.
    defaults = {"dim": 128, "window": 10, "walks": 10, "walk-length": 80, "p": 1, "q": 1}
    for name, default in (defaults | {"threads": 2}).items():
        parser.add_argument(f"--{name}", default=default, dest=name)
    args = parser.parse_args()
    settings = [f"--{name}={getattr(args, name)}" for name in (*defaults, "threads")]
    rows = [line.split() for line in (args.data / "bc_labels.txt").read_text().splitlines()]

    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        edges, log = folder / "edges.tsv", folder / "log"
        graph = networkx.read_adjlist(args.data / "bc_adjlist.txt")
        networkx.write_edgelist(graph, edges, delimiter="\t", data=False)
        print_heading("BlogCatalog", "Seconds", "Peak MB", "Micro-F1")
        runs = {
            "firth, at its defaults": [f"--threads={args.threads}"],
            "firth, `svd`": [*settings, "--method=svd"],
            "firth, skip-gram": [*settings, "--method=skipgram"],
        }
        for name, options in runs.items():
            train = [*FIRTH, "train", edges, "--graph", *options]
            cost = run([*train, "-o", folder / "model", "--overwrite"], log)
            print_result(name, cost, firth.load(folder / "model"), rows)
        for peer in PEERS if args.peers else ():
            script = Path(__file__).with_name("graph_peers.py")
            output = folder / "vectors.npz"
            cost = run([args.peers, script, peer, edges, *settings, "--output", output], log)
            with np.load(output) as saved:
                vector_of = dict(zip(saved["nodes"], saved["vectors"], strict=True))
            print_result(peer, cost, vector_of, rows)


if __name__ == "__main__":
    main()
