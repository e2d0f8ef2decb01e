"""Recommendations on Online Retail, beside the peers: baskets.py retail.csv."""

import sys

import numpy as np
import polars
import scipy.sparse
from gensim.models import Word2Vec
from measure import print_heading, print_row, timed

import firth

FIRST_TEST_DAY, TOP = "2011-10-15", 10


def as_matrix(baskets, words):
    starts = np.cumsum([0, *map(len, baskets)])
    return scipy.sparse.csr_array(
        (np.ones(starts[-1]), np.concatenate(baskets), starts), (len(baskets), words)
    )


def rows_of(table, model):
    baskets = table.group_by("InvoiceNo").agg("StockCode").sort("InvoiceNo")["StockCode"].to_list()
    return [sorted({model.index(item) for item in own if item in model}) for own in baskets]


def peers(baskets, words):
    """For each, a matrix of how well one item goes with another."""
    matrix = as_matrix(baskets, words)
    together = (matrix.T @ matrix).toarray()
    shuffled = [
        np.random.RandomState(at).permutation(own).tolist() for at, own in enumerate(baskets)
    ]
    options = {"window": 10, "ns_exponent": 0, "negative": 15, "sample": 0, "min_count": 1}
    gensim = Word2Vec(shuffled, epochs=30, **options)
    outputs = gensim.syn1neg[[gensim.wv.key_to_index[row] for row in range(words)]]
    return {
        "Counts, normalised": together / np.sqrt(np.outer(*[together.diagonal()] * 2)),
        "gensim CBOW, input times output": gensim.wv[list(range(words))] @ outputs.T,
        "Popularity": np.tile(together.diagonal(), (words, 1)),
    }


if __name__ == "__main__":
    events = polars.read_csv(sys.argv[1], infer_schema=False).filter(
        ~polars.col("InvoiceNo").str.starts_with("C"),
        polars.col("StockCode").str.contains(r"^\d{5}"),
    )
    is_early = polars.col("InvoiceDate") < FIRST_TEST_DAY
    seconds, model = timed(
        firth.train, events.filter(is_early), column="StockCode", group_by="InvoiceNo", quiet=True
    )
    random = np.random.RandomState(0)
    later = [
        random.permutation(own) for own in rows_of(events.filter(~is_early), model) if len(own) > 1
    ]
    targets = [own[0] for own in later]
    trials = ([own[1:] for own in later], [own[1:2] for own in later])
    print(f"firth trained in {seconds:.1f} s. {len(later):,} baskets are held out.")
    print_heading("Hit rate at 10", "From the rest of the basket", "From one item")
    rates = []
    for queries in trials:
        rankings = model.recommend_batch(
            [[model.words[row] for row in own] for own in queries], TOP
        )
        rates.append(
            np.mean(
                [model.words[row] in dict(own) for row, own in zip(targets, rankings, strict=True)]
            )
        )
    print_row("firth", *(f"{own:.3f}" for own in rates))
    for name, affinity in peers(rows_of(events.filter(is_early), model), len(model)).items():
        rates = []
        for given in (as_matrix(queries, len(model)) for queries in trials):
            scores = np.where(given.toarray(), -np.inf, given @ affinity)
            best = np.argpartition(-scores, TOP, axis=1)[:, :TOP]
            rates.append(np.mean((best == np.array(targets)[:, None]).any(axis=1)))
        print_row(name, *(f"{own:.3f}" for own in rates))
