"""Score the prediction of each user's last film in MovieLens 100K, beside simple peers.

Each method learns from all but the last rating of each user, and has a hit if that film is among
its ten recommendations. Films that the user has seen are left out, and all others are ranked.
"""

import argparse
from pathlib import Path

import numpy as np
import polars

import firth
from benchmarks.common.measure import print_heading, print_row

RECOMMENDATIONS = 10
DECAY = 0.7


def read_ratings(path):
    """Read the ratings in order of time, with `back`: 1 for a user's last, 2 for the one before."""
    columns = ["user", "film", "rating", "time"]
    ratings = polars.read_csv(path, separator="\t", new_columns=columns)
    back = polars.col("film").cum_count(reverse=True).over("user")
    return ratings.sort("time", maintain_order=True).with_columns(back=back)


def peer_scores(histories, film_count):
    """Return, for each peer, a function from a history to a score for each film."""
    follows = np.zeros((film_count, film_count))
    has_seen = np.zeros((len(histories), film_count), np.float32)
    for user, history in enumerate(histories):
        has_seen[user, history] = 1
        for distance in range(1, 11):
            follows[history[:-distance], history[distance:]] += 1 / distance
    popularity = has_seen.sum(axis=0)
    cosines = has_seen.T @ has_seen / np.sqrt(np.maximum(np.outer(popularity, popularity), 1))

    def decayed(history):
        return DECAY ** np.arange(len(history))[::-1] @ follows[history]

    return {
        "Counts of what follows, with a decay": decayed,
        "Item-kNN on the last five": lambda history: cosines[history[-5:]].sum(axis=0),
        "Popularity": lambda history: popularity.copy(),
    }


def peer_hit_rate(score, sequences):
    hits = []
    for *history, last in sequences:
        scores = score(history)
        scores[history] = -np.inf
        hits.append(last in np.argsort(-scores, kind="stable")[:RECOMMENDATIONS])
    return np.mean(hits)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ratings", type=Path, help="ml-100k.inter, from the package recbole")
    parser.add_argument("--drop", type=int, default=0, help="last ratings to drop, for tuning")
    arguments = parser.parse_args()
    ratings = read_ratings(arguments.ratings).filter(polars.col("back") > arguments.drop)
    earlier = ratings.filter(polars.col("back") > arguments.drop + 1)
    columns = {"column": "film", "group_by": "user", "order_by": "time"}
    model = firth.train(earlier, **columns, quiet=True)
    result = firth.hit_rate(model, ratings, **columns, topn=RECOMMENDATIONS)

    print_heading(f"{result.answered} users", f"Hit rate at {RECOMMENDATIONS}")
    print_row("firth", f"{result.hit_rate:.3f}")
    print_row("The baseline of counts in `evaluate`", f"{result.counts_hit_rate:.3f}")
    print_row("The baseline of item-kNN in `evaluate`", f"{result.knn_hit_rate:.3f}")
    sequences = ratings.group_by("user").agg("film")["film"].to_list()
    histories = [sequence[:-1] for sequence in sequences]
    for name, score in peer_scores(histories, ratings["film"].max() + 1).items():
        print_row(name, f"{peer_hit_rate(score, sequences):.3f}")


if __name__ == "__main__":
    main()
