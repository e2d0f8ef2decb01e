"""Compare twelve updates of a model of Online Retail with one training on all of its data.

The first model learns from the first half of December 2010. It is updated with the rest of that
month, and then with each month up to November 2011. Both models are scored on the invoices that
follow, in which up to ten items are held out in turn. An item that a model lacks is a miss.
"""

import argparse
import itertools
import warnings
from pathlib import Path

import numpy as np
import polars

import firth
from benchmarks.applications.baskets import RECOMMENDATIONS, read_purchases
from benchmarks.common.measure import print_heading, print_row

COLUMNS = {"column": "StockCode", "group_by": "InvoiceNo"}
FIRST_DAYS = ["2010-12-15", *(f"2011-{month:02}" for month in range(1, 13)), "2012"]
MOST_HELD_OUT = 10  # Of one basket.


def between(purchases, start, stop):
    return purchases.filter(polars.col("InvoiceDate") >= start, polars.col("InvoiceDate") < stop)


def questions_of(purchases):
    """Return pairs of a hidden item and the rest of its basket."""
    rng = np.random.RandomState(0)
    invoices = purchases.group_by("InvoiceNo").agg("StockCode").sort("InvoiceNo")
    baskets = [sorted(set(codes)) for codes in invoices["StockCode"].to_list()]
    return [
        (hidden, [code for code in basket if code != hidden])
        for basket in baskets
        if len(basket) > 1
        for hidden in rng.permutation(basket)[:MOST_HELD_OUT].tolist()
    ]


def hit_rate(model, questions):
    with warnings.catch_warnings(action="ignore"):  # Of the items that the model lacks.
        rankings = model.recommend_batch([rest for _, rest in questions], RECOMMENDATIONS)
    answers = zip(questions, rankings, strict=True)
    return np.mean([hidden in dict(ranking) for (hidden, _), ranking in answers])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("retail", type=Path, help="the data, as a CSV file")
    parser.add_argument("--updates", type=int, default=12, choices=range(1, 13), metavar="N")
    parser.add_argument("--epochs", type=int)
    parser.add_argument("--threads", type=int)
    arguments = parser.parse_args()
    purchases = read_purchases(arguments.retail)
    options = {"epochs": arguments.epochs, "threads": arguments.threads, "quiet": True}
    *days, last_day = FIRST_DAYS[: arguments.updates + 2]

    first = updated = firth.train(between(purchases, "2010", days[0]), **COLUMNS, **options)
    for start, stop in itertools.pairwise(days):
        updated = firth.train(between(purchases, start, stop), init=updated, **options)
    anew = firth.train(between(purchases, "2010", days[-1]), **COLUMNS, **options)

    questions = questions_of(between(purchases, days[-1], last_day))
    print_heading(f"{len(questions):,} held-out items", "Items", f"Hit rate at {RECOMMENDATIONS}")
    models = {"Trained anew": anew, f"{arguments.updates} updates": updated, "Never updated": first}
    for name, model in models.items():
        print_row(name, f"{len(model):,}", f"{hit_rate(model, questions):.3f}")


if __name__ == "__main__":
    main()
