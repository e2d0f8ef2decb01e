"""Running the other tools that train word vectors, called *peers*, and reading what they made."""

import json
import re
import sys
from pathlib import Path
from typing import NamedTuple

import numpy as np

import firth
from benchmarks.common.measure import Cost, run

PEER_DIM = 100  # The default of gensim and of fastText.


class PeerResult(NamedTuple):
    cost: Cost
    words: list
    vectors: np.ndarray
    contexts: np.ndarray | None  # None where the vectors already include them.
    loss: float | None


def run_peer(name, corpus, folder: Path, threads, seed=1, dim=PEER_DIM, program=None) -> PeerResult:
    """Run a peer, unless it has already run in `folder`.

    The name is one that `peer_process.py` knows, or "pword2vec" with the path of its `program`, or
    "stanford" with that of the folder of its programs.
    """
    cost_file = folder / "cost.json"
    if not cost_file.exists():
        folder.mkdir(parents=True, exist_ok=True)
        if name == "stanford":
            cost = _run_stanford(program, dim, corpus, folder, threads)
        elif name == "pword2vec":
            cost = _run_pword2vec(program, dim, corpus, folder, threads)
        else:
            script = Path(__file__).with_name("peer_process.py")
            command = [sys.executable, script, name, corpus, folder, threads, seed, dim]
            cost = run(command, folder / "log")
        cost_file.write_text(json.dumps(cost))

    cost = Cost(*json.loads(cost_file.read_text()))
    if name == "stanford":
        return _read_stanford(folder, cost)
    if name == "pword2vec":
        model = firth.load(folder / "vectors.bin")
        return PeerResult(cost, model.words, model.matrix, contexts=None, loss=None)
    arrays = np.load(folder / "vectors.npz")
    words = json.loads((folder / "words.json").read_text())
    contexts = None if name == "pip-glove" else arrays["contexts"]
    return PeerResult(cost, words, arrays["vectors"], contexts, loss=None)


def _run_pword2vec(program: Path, dim, corpus, folder, threads) -> Cost:
    """Run Intel's pWord2Vec, whose other defaults are gensim's."""
    # It has threads of its own, so MKL must start none. Its authors advise a batch of one window.
    command = ["env", "MKL_THREADING_LAYER=sequential", program, "-batch-size", 11]
    command += ["-train", corpus, "-output", folder / "vectors.bin", "-binary", 1]
    return run([*command, "-size", dim, "-threads", threads], folder / "log")


def _run_stanford(programs: Path, dim, corpus, folder, threads) -> Cost:
    """Run Stanford GloVe's four programs, with the settings of its demo."""
    log = folder / "log"
    vocab = folder / "vocab"
    cells = folder / "cells"
    shuffled = folder / "shuffled"
    for stale in (vocab, cells, shuffled):  # Output is added to a file's end.
        stale.unlink(missing_ok=True)

    count_words = [programs / "vocab_count", "-min-count", 5]
    count_pairs = [programs / "cooccur", "-memory", 4, "-vocab-file", vocab, "-window-size", 15]
    count_pairs += ["-overflow-file", folder / "overflow"]
    shuffle = [programs / "shuffle", "-memory", 4, "-temp-file", folder / "x"]
    train = [programs / "glove", "-vocab-file", vocab, "-input-file", shuffled]
    train += ["-save-file", folder / "vectors", "-binary", 1]
    train += ["-threads", threads, "-x-max", 10, "-iter", 15, "-vector-size", dim]
    costs = [
        run(count_words, log, stdin=corpus, stdout=vocab),
        run(count_pairs, log, stdin=corpus, stdout=cells),
        run(shuffle, log, stdin=cells, stdout=shuffled),
        run(train, log),
    ]
    cells.unlink()
    shuffled.unlink()
    return Cost(sum(cost.seconds for cost in costs), max(cost.megabytes for cost in costs))


def _read_stanford(folder, cost) -> PeerResult:
    lines = (folder / "vocab").read_text("utf-8").split("\n")[:-1]
    words = [line.split(" ")[0] for line in lines]
    # The file holds the words' rows and then the contexts' rows, and each row ends with its bias.
    word_rows, context_rows = np.fromfile(folder / "vectors.bin").reshape(2, len(words), -1)
    vectors = (word_rows + context_rows)[:, :-1]
    losses = re.findall(r"cost: ([\d.]+)", (folder / "log").read_text(errors="replace"))
    return PeerResult(cost, words, vectors, contexts=None, loss=float(losses[-1]))
