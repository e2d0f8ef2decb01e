"""Running the other trainers, and reading what they made."""

import json
import re
import sys
from pathlib import Path
from typing import NamedTuple

import numpy as np
from measure import Cost, run


class Result(NamedTuple):
    cost: Cost
    words: list
    vectors: np.ndarray
    contexts: np.ndarray | None  # None where the vectors already include them.
    loss: float | None


def run_peer(name, corpus, folder: Path, threads, seed=1, stanford=None) -> Result:
    """A peer that has already run in `folder` is not run again."""
    record = folder / "cost.json"
    if not record.exists():
        folder.mkdir(parents=True, exist_ok=True)
        if name.startswith("stanford"):
            cost = _run_stanford(stanford, int(name.split("-")[1]), corpus, folder, threads)
        else:
            script = Path(__file__).with_name("peer_process.py")
            cost = run(
                [sys.executable, script, name, corpus, folder, threads, seed], folder / "log"
            )
        record.write_text(json.dumps(cost))
    cost = Cost(*json.loads(record.read_text()))
    if name.startswith("stanford"):
        return Result(cost, *_read_stanford(folder))
    arrays = np.load(folder / "vectors.npz")
    words = json.loads((folder / "words.json").read_text())
    contexts = None if name == "pip-glove" else arrays["contexts"]
    return Result(cost, words, arrays["vectors"], contexts, None)


def _run_stanford(programs: Path, dim, corpus, folder, threads) -> Cost:
    """The four programs, with the settings of Stanford's demo."""
    vocab, cells, shuffled, log = (folder / name for name in ("vocab", "cells", "shuffled", "log"))
    for stale in (vocab, cells, shuffled):
        stale.unlink(missing_ok=True)
    count = ["-vocab-file", vocab, "-window-size", 15, "-overflow-file", folder / "overflow"]
    train = ["-vocab-file", vocab, "-input-file", shuffled, "-save-file", folder / "vectors"]
    train += ["-threads", threads, "-x-max", 10, "-iter", 15, "-vector-size", dim, "-binary", 1]
    costs = [
        run([programs / "vocab_count", "-min-count", 5], log, corpus, vocab),
        run([programs / "cooccur", "-memory", 4, *count], log, corpus, cells),
        run([programs / "shuffle", "-memory", 4, "-temp-file", folder / "x"], log, cells, shuffled),
        run([programs / "glove", *train], log),
    ]
    cells.unlink()
    shuffled.unlink()
    return Cost(sum(cost.seconds for cost in costs), max(cost.megabytes for cost in costs))


def _read_stanford(folder):
    words = [line.split(" ")[0] for line in (folder / "vocab").read_text("utf-8").split("\n")[:-1]]
    sides = np.fromfile(folder / "vectors.bin").reshape(2, len(words), -1)
    loss = float(re.findall(r"cost: ([\d.]+)", (folder / "log").read_text(errors="replace"))[-1])
    return words, sides[..., :-1].sum(axis=0), None, loss
