"""Measure how often a 95% bootstrap interval covers the truth.

Many corpora are drawn from one topic model, and each gives its own estimates and intervals. The
truth is taken to be the mean of an estimate over all the corpora. With --pool-forms, the forms
of a stem share their topics, and the models pool them.
"""

import argparse
import copy
import itertools
from collections import defaultdict

import numpy as np

import firth
from benchmarks.common.measure import print_heading, print_row

WORDS = 120
TOPICS = 6
DOCUMENTS = 60
LINES_IN_DOCUMENT = 20
WORDS_IN_LINE = 12
RESAMPLE_COUNTS = (10, 20, 50)
ENDINGS = ("", "s", "ed")
STEMS = ["".join(letters) for letters in itertools.product("bd", "aeiou", "lmnp")]
SPELLINGS = [stem + ending for stem in STEMS for ending in ENDINGS]  # One for each of the words.
ASKED = SPELLINGS[:40]


def topic_model(forms_per_stem):
    """Return each topic's probabilities of the words: one Zipf distribution, skewed at random."""
    skews = np.random.RandomState(0).gamma(0.5, 1, (TOPICS, WORDS // forms_per_stem))
    weights = np.repeat(skews, forms_per_stem, axis=1) / np.arange(3, WORDS + 3)
    return weights / weights.sum(axis=1, keepdims=True)


def draw_corpus(topics, seed):
    """Each document mixes the topics in its own proportions, so its lines are not independent."""
    rng = np.random.RandomState(seed)

    def draw_line(topic):
        return [SPELLINGS[rank] for rank in rng.choice(WORDS, WORDS_IN_LINE, p=topics[topic])]

    def draw_document():
        proportions = rng.dirichlet([0.5] * TOPICS)
        return [draw_line(topic) for topic in rng.choice(TOPICS, LINES_IN_DOCUMENT, p=proportions)]

    return [draw_document() for _ in range(DOCUMENTS)]


def cosine_intervals(model):
    rows = []
    for word in ASKED[:5]:
        neighbours = model.most_similar_with_intervals(word, topn=WORDS)
        by_word = {neighbour.word: neighbour for neighbour in neighbours}
        for other in ASKED[5:]:
            _, cosine, low, high, *_ = by_word[other]
            rows.append((cosine, low, high))
    return rows


def axis_intervals(model):
    positions = firth.axis(model, ASKED[:3], ASKED[3:6], ASKED[6:]).positions
    return [(value, low, high) for word, value, low, high in sorted(positions)]


def weat_intervals(model):
    rows = []
    for shift in (0, 13, 26):
        four_lists = np.roll(ASKED, shift)[:16].reshape(4, 4)
        test = firth.weat(model, *four_lists)
        rows.append((test.effect_size, test.low, test.high))
    return rows


# Each function gives rows of (estimate, low, high), in the same order for every model.
INTERVALS = {"similar": cosine_intervals, "axis": axis_intervals, "weat": weat_intervals}


def with_fewer_resamples(model, count):
    fewer = copy.copy(model)
    fewer.resamples = model.resamples[:count]
    return fewer


def coverage(rows_of_corpora):
    """Return the share of intervals that hold the mean of their estimate over the corpora."""
    estimates, lows, highs = np.moveaxis(rows_of_corpora, -1, 0)
    truth = estimates.mean(axis=0)
    return np.mean((lows <= truth) & (truth <= highs))


def print_coverage(method, corpora, pool_forms):
    options = {"method": method, "dim": 8, "min_count": 1, "threads": 1, "quiet": True}
    options["pool_forms"] = pool_forms
    if method != "svd":
        options["epochs"] = 10
    topics = topic_model(len(ENDINGS) if pool_forms else 1)
    rows = defaultdict(list)  # By the kind of interval and the number of resamples.
    for seed in range(corpora):
        corpus = draw_corpus(topics, seed)
        model = firth.train(corpus, resamples=max(RESAMPLE_COUNTS), seed=seed, **options)
        assert bool(model.pooling) == pool_forms
        for count in RESAMPLE_COUNTS:
            fewer = with_fewer_resamples(model, count)
            for kind, intervals_of in INTERVALS.items():
                rows[kind, count].append(intervals_of(fewer))
    for kind in INTERVALS:
        shares = [coverage(rows[kind, count]) for count in RESAMPLE_COUNTS]
        print_row(method, kind, *(f"{share:.1%}" for share in shares))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpora", type=int, default=200)
    parser.add_argument("--methods", nargs="*", default=["cbow", "glove", "svd"])
    parser.add_argument("--pool-forms", action="store_true")
    args = parser.parse_args()
    print_heading("Method", "Interval", *(f"{count} resamples" for count in RESAMPLE_COUNTS))
    for method in args.methods:
        print_coverage(method, args.corpora, args.pool_forms)


if __name__ == "__main__":
    main()
