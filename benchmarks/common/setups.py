"""What the benchmarks share in setting up a run: their arguments, and the settings of training."""

import argparse
from pathlib import Path

from firth.config.options import flag

# The settings at which firth is compared with its peers: gensim's defaults for word2vec, and those
# of Stanford's demo for GloVe.
_WORD2VEC = {
    "dim": 100,
    "window": 5,
    "negatives": 5,
    "negative_exponent": 0.75,
    "subsample": 1e-3,
    "epochs": 5,
}
SETTINGS = {
    "skipgram": _WORD2VEC,
    "cbow": _WORD2VEC,
    "glove": {"dim": 50, "window": 15, "x_max": 10, "alpha": 0.75, "epochs": 15},
}
# Each method and width that is timed.
TRIALS = [("skipgram", 100), ("skipgram", 300), ("cbow", 100), ("cbow", 300), ("glove", 50)]
WARM_UP = ["--max-tokens", 200_000]  # A short run with these flags compiles the kernels.


def corpus_parser(description):
    """Return a parser with the arguments of a benchmark that trains on a corpus."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("corpus", type=Path, help="lower-case text, with spaces between tokens")
    parser.add_argument(
        "--sets", type=Path, help="the folder of test sets; without it, English ones are fetched"
    )
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument(
        "--work", type=Path, default=Path("benchmark-work"), help="a scratch folder"
    )
    return parser


def work_folder(args) -> Path:
    """Make the scratch folder for this corpus, and return it."""
    folder = args.work.absolute() / args.corpus.stem
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def as_flags(options):
    """Spell Python's options for the command line: {"x_max": 10} gives ["--x-max", 10]."""
    flags = []
    for name, value in options.items():
        flags += [flag(name), value]
    return flags


def train_arguments(corpus, output, **options):
    """Return the arguments of `firth` that train a model, and overwrite any earlier one."""
    return ["train", corpus, "-o", output, "--overwrite", *as_flags(options)]


def trainer_on(backend, data):
    """Return an untrained trainer for a corpus or its counts, to be stepped by hand."""
    setup = backend.choice.for_data(data)
    return backend.trainer(backend.job(data, setup, None))
