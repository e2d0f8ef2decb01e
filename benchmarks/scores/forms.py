"""Measure what the pooling of forms changes: scores, look-alikes, associations and texts' vectors.

The same run is trained with the pooling and without it. With --scale, the step alone is timed on
made-up vocabularies in which all the words share a prefix.
"""

import itertools
import string
import tracemalloc
from pathlib import Path

import numpy as np

import firth
from benchmarks.common.measure import print_heading, print_row, timed
from benchmarks.common.scoring import score_cells, score_headings, set_paths
from benchmarks.common.setups import corpus_parser
from firth.training.pooling.pooler import Pooler

LOOK_ALIKES = Path(__file__).with_name("look_alikes.txt")
GENDERED_WORDS = ["actor", "actress", "waiter", "waitress", "prince", "princess"]
VOCABULARY_SIZES = (62_500, 250_000, 1_000_000)


def mean_look_alike_cosine(model):
    """Return the mean cosine of the pairs that only look alike, and how many the model has."""
    lines = LOOK_ALIKES.read_text("utf-8").splitlines()
    pairs = [line.split() for line in lines if not line.startswith("#")]
    cosines = [model.similarity(a, b) for a, b in pairs if a in model and b in model]
    return np.mean(cosines), len(cosines)


def print_english_checks(plain, pooled):
    print_heading("Measure", "Plain", "Pooled")
    before, pairs = mean_look_alike_cosine(plain)
    after, _ = mean_look_alike_cosine(pooled)
    print_row(f"The mean cosine of {pairs} look-alikes", f"{before:.3f}", f"{after:.3f}")
    for word in GENDERED_WORDS:
        if word in plain:
            axes = [firth.axis(model, "he", "she", [word]) for model in (plain, pooled)]
            places = [f"{axis.positions[0][1]:.3f}" for axis in axes]
            print_row(f"{word}, from he to she", *places)


def print_associations(plain, pooled, path):
    """Each line of the file has a name and four lists of words, with tabs between them."""
    print_heading("WEAT", "Plain", "Pooled", "Its interval")
    for line in path.read_text("utf-8").splitlines():
        name, *lists = line.split("\t")
        lists = [[word for word in words.split() if word in plain] for words in lists]
        before, after = firth.weat(plain, *lists), firth.weat(pooled, *lists)
        interval = "" if after.low is None else f"{after.low:.2f} to {after.high:.2f}"
        print_row(name, f"{before.effect_size:.2f}", f"{after.effect_size:.2f}", interval)


def print_other_sets(plain, pooled, paths):
    print_heading("Set", "Plain", "Pooled")
    for path in paths:
        scores = [firth.evaluate(model, path).score for model in (plain, pooled)]
        print_row(path.stem, *(f"{score:.3f}" for score in scores))


def pool(words, matrix, counts):
    return Pooler(words, matrix, counts).pool(matrix, counts)


def print_scale():
    print_heading("Words that share a prefix", "Seconds", "Peak MB, besides the vectors")
    for size in VOCABULARY_SIZES:
        tails = itertools.product(string.ascii_lowercase, repeat=5)
        words = ["prefix" + "".join(tail) for tail in itertools.islice(tails, size)]
        matrix = np.random.default_rng(0).standard_normal((size, 100), np.float32)
        counts = np.full(size, 20)
        seconds, _ = timed(pool, words, matrix, counts)
        tracemalloc.start()  # It slows Python down, so it has a run to itself.
        pool(words, matrix, counts)
        _, peak = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        print_row(f"{size:,}", f"{seconds:.1f}", f"{peak / 1e6:.0f}")


def main():
    parser = corpus_parser(__doc__)
    parser.add_argument("--swedish", action="store_true", help="score on the Swedish sets")
    parser.add_argument("--max-tokens", type=int)
    parser.add_argument("--resamples", type=int, help="for the intervals of WEAT")
    parser.add_argument("--weat", type=Path, help="a file of tests of association")
    parser.add_argument("--other-sets", type=Path, nargs="*", help="more word or sentence pairs")
    parser.add_argument("--scale", action="store_true", help="time the step, and train nothing")
    args = parser.parse_args()
    if args.scale:
        print_scale()
        return

    corpus = firth.encode(args.corpus, max_tokens=args.max_tokens, quiet=True)
    options = {"threads": args.threads, "quiet": True}
    plain = firth.train(corpus, pool_forms=False, **options)
    pooled = firth.train(corpus, resamples=args.resamples, **options)
    seconds, _ = timed(pool, plain.words, plain.matrix, plain.counts)
    sets = set_paths(args)
    print_heading("Vectors", "Seconds of pooling", *score_headings(sets))
    print_row("Plain", "", *score_cells([plain], sets))
    print_row("Pooled", f"{seconds:.1f}", *score_cells([pooled], sets))
    if not args.swedish:
        print_english_checks(plain, pooled)
    if args.weat:
        print_associations(plain, pooled, args.weat)
    if args.other_sets:
        print_other_sets(plain, pooled, args.other_sets)


if __name__ == "__main__":
    main()
