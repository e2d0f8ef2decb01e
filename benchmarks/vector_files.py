"""Reading, writing and querying 400,000 x 300 vectors, beside gensim."""

import sys
import tempfile
from pathlib import Path

import numpy as np
from measure import print_heading, print_row, run

import firth

WORDS, DIM, QUERIES = 400_000, 300, 1000
OPEN = {
    "firth": "import firth; model = firth.load('model'); model.matrix.sum()",
    "gensim": "from gensim.models import KeyedVectors; model = KeyedVectors.load('model.kv')",
}
IMPORT = {"firth": "import firth; firth.load", "gensim": "from gensim.models import KeyedVectors"}
JOBS = {
    "Write text": (OPEN, "model.export('firth.txt')", "model.save_word2vec_format('gensim.txt')"),
    "Read text": (
        IMPORT,
        "firth.load('gensim.txt')",
        "KeyedVectors.load_word2vec_format('gensim.txt')",
    ),
    "Write binary": (
        OPEN,
        "model.export('firth.bin', 'word2vec-binary')",
        "model.save_word2vec_format('gensim.bin', binary=True)",
    ),
    "Read binary": (
        IMPORT,
        "firth.load('gensim.bin')",
        "KeyedVectors.load_word2vec_format('gensim.bin', binary=True)",
    ),
    "Open its own format": (
        IMPORT,
        "firth.load('model')['w5']",
        "KeyedVectors.load('model.kv', mmap='r')['w5']",
    ),
    f"{QUERIES:,} neighbour queries": (
        OPEN,
        f"model.most_similar_batch(model.words[:{QUERIES}])",
        f"[model.most_similar(word) for word in model.index_to_key[:{QUERIES}]]",
    ),
}


def measured(work, setup, statement):
    """The statement's own seconds, and its process's peak. Both tools' files are flushed."""
    script = f"import os, time; os.chdir({str(work)!r}); {setup}; os.sync()\n"
    script += "start = time.perf_counter()\n"
    script += (
        f"{statement}; os.sync(); open('seconds', 'w').write(str(time.perf_counter() - start))"
    )
    peak = run([sys.executable, "-c", script], work / "log").megabytes
    return float((work / "seconds").read_text()), peak


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        matrix = np.random.default_rng(0).standard_normal((WORDS, DIM), np.float32)
        model = firth.Model([f"w{at}" for at in range(WORDS)], matrix)
        model.save(work / "model")
        model.to_gensim().save(str(work / "model.kv"))
        print_heading(
            "Job", "firth, s", "gensim, s", "Ratio", "firth's peak, MB", "gensim's peak, MB"
        )
        for name, (setups, *statements) in JOBS.items():
            ours, theirs = (
                measured(work, *job) for job in zip(setups.values(), statements, strict=True)
            )
            print_row(
                name,
                f"{ours[0]:.2f}",
                f"{theirs[0]:.2f}",
                f"{theirs[0] / ours[0]:.1f}",
                f"{ours[1]:.0f}",
                f"{theirs[1]:.0f}",
            )
