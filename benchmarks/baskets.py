"""Score recommendations on the Online Retail data, beside simple peers.

Each method learns from the earlier invoices. One item of each later invoice is hidden, and the
method has a hit if that item is among its ten recommendations.
"""

import argparse
from pathlib import Path

import numpy as np
import polars
import scipy.sparse
from gensim.models import Word2Vec
from measure import print_heading, print_row, timed

import firth

FIRST_TEST_DAY = "2011-10-15"
RECOMMENDATIONS = 10


def read_purchases(path):
    """Read the table, without cancelled invoices and without fees such as postage."""
    is_cancelled = polars.col("InvoiceNo").str.starts_with("C")
    is_product = polars.col("StockCode").str.contains(r"^\d{5}")
    return polars.read_csv(path, infer_schema=False).filter(~is_cancelled, is_product)


def baskets_of(purchases, model):
    """Return each invoice as the ids that its items have in the model. Others are left out."""
    invoices = purchases.group_by("InvoiceNo").agg("StockCode").sort("InvoiceNo")
    return [
        sorted({model.index(code) for code in codes if code in model})
        for codes in invoices["StockCode"].to_list()
    ]


def as_matrix(baskets, items):
    """Return a sparse matrix with a row for each basket, and a 1 for each item in it."""
    starts = np.cumsum([0, *map(len, baskets)])
    ones = np.ones(starts[-1])
    return scipy.sparse.csr_array((ones, np.concatenate(baskets), starts), (len(baskets), items))


def peer_affinities(baskets, items):
    """Return, for each peer, a matrix of how well one item goes with another."""
    matrix = as_matrix(baskets, items)
    bought_together = (matrix.T @ matrix).toarray()
    popularity = bought_together.diagonal()

    shuffled = [
        np.random.RandomState(seed).permutation(basket).tolist()
        for seed, basket in enumerate(baskets)
    ]
    cbow = Word2Vec(
        shuffled, epochs=30, window=10, ns_exponent=0, negative=15, sample=0, min_count=1
    )
    rows = [cbow.wv.key_to_index[item] for item in range(items)]
    return {
        "Counts, normalised": bought_together / np.sqrt(np.outer(popularity, popularity)),
        "gensim CBOW, input times output": cbow.wv.vectors[rows] @ cbow.syn1neg[rows].T,
        "Popularity": np.tile(popularity, (items, 1)),
    }


def firth_hit_rate(model, queries, hidden_items):
    named_queries = [[model.words[item] for item in query] for query in queries]
    rankings = model.recommend_batch(named_queries, RECOMMENDATIONS)
    hits = [
        model.words[hidden] in dict(ranking)
        for hidden, ranking in zip(hidden_items, rankings, strict=True)
    ]
    return np.mean(hits)


def peer_hit_rate(affinity, queries, hidden_items):
    in_query = as_matrix(queries, len(affinity))
    scores = np.where(in_query.toarray(), -np.inf, in_query @ affinity)
    best = np.argpartition(-scores, RECOMMENDATIONS, axis=1)[:, :RECOMMENDATIONS]
    return np.mean((best == np.array(hidden_items)[:, None]).any(axis=1))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("retail", type=Path, help="the data, as a CSV file")
    purchases = read_purchases(parser.parse_args().retail)
    is_early = polars.col("InvoiceDate") < FIRST_TEST_DAY
    earlier = purchases.filter(is_early)
    later = purchases.filter(~is_early)
    seconds, model = timed(
        firth.train, earlier, column="StockCode", group_by="InvoiceNo", quiet=True
    )

    rng = np.random.RandomState(0)
    held_out = [rng.permutation(basket) for basket in baskets_of(later, model) if len(basket) > 1]
    hidden_items = [basket[0] for basket in held_out]
    trials = {
        "From the rest of the basket": [basket[1:] for basket in held_out],
        "From one item": [basket[1:2] for basket in held_out],
    }

    print(f"firth trained in {seconds:.1f} s. {len(held_out):,} baskets are held out.")
    print_heading(f"Hit rate at {RECOMMENDATIONS}", *trials)
    rates = [firth_hit_rate(model, queries, hidden_items) for queries in trials.values()]
    print_row("firth", *(f"{rate:.3f}" for rate in rates))
    for name, affinity in peer_affinities(baskets_of(earlier, model), len(model)).items():
        rates = [peer_hit_rate(affinity, queries, hidden_items) for queries in trials.values()]
        print_row(name, *(f"{rate:.3f}" for rate in rates))


if __name__ == "__main__":
    main()
