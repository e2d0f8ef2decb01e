"""Time firth and gensim as they read, write and query the same large set of random vectors."""

import argparse
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import numpy as np

import firth
from benchmarks.common.measure import Cost, print_heading, print_row, run

DIM = 300
QUERIES = 1000


class Code(NamedTuple):
    """The same thing, said in Python to each tool."""

    firth: str
    gensim: str


IMPORT = Code("import firth; firth.load", "from gensim.models import KeyedVectors")
OPEN = Code(
    "import firth; model = firth.load('model'); model.matrix.sum()",  # The sum reads it all in.
    "from gensim.models import KeyedVectors; model = KeyedVectors.load('model.kv')",
)
# Each job has a set-up, and a statement that is timed. Both tools read the files that gensim wrote.
JOBS = {
    "Write text": (
        OPEN,
        Code("model.export('firth.txt')", "model.save_word2vec_format('gensim.txt')"),
    ),
    "Read text": (
        IMPORT,
        Code("firth.load('gensim.txt')", "KeyedVectors.load_word2vec_format('gensim.txt')"),
    ),
    "Write binary": (
        OPEN,
        Code(
            "model.export('firth.bin', 'word2vec-binary')",
            "model.save_word2vec_format('gensim.bin', binary=True)",
        ),
    ),
    "Read binary": (
        IMPORT,
        Code(
            "firth.load('gensim.bin')",
            "KeyedVectors.load_word2vec_format('gensim.bin', binary=True)",
        ),
    ),
    "Open its own format": (
        IMPORT,
        Code("firth.load('model')['w5']", "KeyedVectors.load('model.kv', mmap='r')['w5']"),
    ),
    f"{QUERIES:,} neighbour queries": (
        OPEN,
        Code(
            f"model.most_similar_batch(model.words[:{QUERIES}])",
            f"[model.most_similar(word) for word in model.index_to_key[:{QUERIES}]]",
        ),
    ),
}
# The time includes flushing to the disk, so that neither tool gains by leaving that out.
TIMING_SCRIPT = """
import os, time
os.chdir({folder!r})
{setup}
os.sync()
start = time.perf_counter()
{statement}
os.sync()
seconds = time.perf_counter() - start
with open("seconds", "w") as file:
    print(seconds, file=file)
"""


def cost_of(setup, statement, work):
    """Run both in a new process. Return the statement's seconds and the process's peak memory."""
    script = TIMING_SCRIPT.format(folder=str(work), setup=setup, statement=statement)
    megabytes = run([sys.executable, "-c", script], work / "log").megabytes
    return Cost(float((work / "seconds").read_text()), megabytes)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--words", type=int, default=400_000, help=f"each has {DIM} numbers")
    words = parser.parse_args().words
    matrix = np.random.default_rng(0).standard_normal((words, DIM), np.float32)
    model = firth.Model([f"w{row}" for row in range(words)], matrix)
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        model.save(work / "model")
        model.to_gensim().save(str(work / "model.kv"))
        print_heading(
            "Job", "firth, s", "gensim, s", "Ratio", "firth's peak, MB", "gensim's peak, MB"
        )
        for name, (setup, statement) in JOBS.items():
            ours = cost_of(setup.firth, statement.firth, work)
            theirs = cost_of(setup.gensim, statement.gensim, work)
            ratio = theirs.seconds / ours.seconds
            times = [f"{ours.seconds:.2f}", f"{theirs.seconds:.2f}", f"{ratio:.1f}"]
            print_row(name, *times, f"{ours.megabytes:.0f}", f"{theirs.megabytes:.0f}")


if __name__ == "__main__":
    main()
