"""How often does a 95% interval cover the truth? The corpora are drawn from one topic model."""

import argparse
import copy

import numpy as np
from measure import print_heading, print_row

import firth

WORDS, TOPICS, DOCUMENTS, LINES, LENGTH = 120, 6, 60, 20, 12
RESAMPLES = 10, 20, 50
ASKED = [f"w{rank}" for rank in range(40)]


def topic_model():
    """Each topic favours its own words among those of one Zipf distribution."""
    weights = np.random.RandomState(0).gamma(0.5, 1, (TOPICS, WORDS)) / np.arange(3, WORDS + 3)
    return weights / weights.sum(axis=1, keepdims=True)


def corpus(topics, seed):
    """Documents mix the topics in their own proportions, so their lines are not independent."""
    random = np.random.RandomState(seed)
    return [
        [
            [f"w{rank}" for rank in random.choice(WORDS, LENGTH, p=topics[topic])]
            for topic in random.choice(TOPICS, LINES, p=random.dirichlet([0.5] * TOPICS))
        ]
        for _ in range(DOCUMENTS)
    ]


def intervals(model, resamples):
    """For each kind of interval, rows of (estimate, low, high) in a fixed order."""
    fewer = copy.copy(model)
    fewer.resamples = model.resamples[:resamples]
    cosines = []
    for word in ASKED[:5]:
        found = {near.word: near for near in fewer.most_similar_with_intervals(word, topn=WORDS)}
        cosines += [found[other][1:4] for other in ASKED[5:]]
    places = sorted(firth.axis(fewer, ASKED[:3], ASKED[3:6], ASKED[6:]).positions)
    tests = [firth.weat(fewer, *np.reshape(np.roll(ASKED, at)[:16], (4, 4))) for at in (0, 13, 26)]
    return {
        "similar": cosines,
        "axis": [place[1:] for place in places],
        "weat": [(test.effect_size, test.low, test.high) for test in tests],
    }


def coverage(runs):
    """The truth is the mean of the estimate over corpora of this size."""
    estimates, lows, highs = np.moveaxis(runs, -1, 0)
    truth = estimates.mean(axis=0)
    return np.mean((lows <= truth) & (truth <= highs))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpora", type=int, default=200)
    parser.add_argument("--methods", nargs="*", default=["cbow", "glove", "svd"])
    args, topics = parser.parse_args(), topic_model()
    print_heading("Method", "Interval", *(f"{count} resamples" for count in RESAMPLES))
    for method in args.methods:
        options = {"method": method, "dim": 8, "min_count": 1, "threads": 1, "quiet": True}
        options |= {} if method == "svd" else {"epochs": 10}
        found = []
        for seed in range(args.corpora):
            model = firth.train(corpus(topics, seed), resamples=RESAMPLES[-1], seed=seed, **options)
            found.append([intervals(model, count) for count in RESAMPLES])
        for kind in found[0][0]:
            shares = (coverage([own[kind] for own in runs]) for runs in zip(*found, strict=True))
            print_row(method, kind, *(f"{share:.1%}" for share in shares))
