"""Score recommendations on the Online Retail data, beside `implicit` and simple peers.

Each method learns from the earlier invoices. One item of each later invoice is hidden, and the
method has a hit if that item is among its ten recommendations. The model of `implicit`
is the one that does best on the last fifth of the earlier invoices, having learned from the rest.
"""

import argparse
from pathlib import Path

import numpy as np
import polars
import scipy.sparse
from gensim.models import Word2Vec

import firth
from benchmarks.common.measure import print_heading, print_row, timed

FIRST_TEST_DAY = "2011-10-15"
RECOMMENDATIONS = 10
MOST_BASKETS_FOR_TUNING = 1500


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


def hold_out(baskets):
    """Return an item of each basket, and the two kinds of query from which to find it."""
    rng = np.random.RandomState(0)
    shuffled = [rng.permutation(basket) for basket in baskets if len(basket) > 1]
    trials = {
        "From the rest of the basket": [basket[1:] for basket in shuffled],
        "From one item": [basket[1:2] for basket in shuffled],
    }
    return [basket[0] for basket in shuffled], trials


def implicit_models():
    """Return the untrained models to choose from. BPR and LMF cannot answer for a new basket."""
    from implicit import als, nearest_neighbours

    models = {}
    for kind in ("Cosine", "TFIDF", "BM25"):
        recommender = getattr(nearest_neighbours, f"{kind}Recommender")
        for neighbours in (5, 10, 20, 50, 200):
            models[f"{kind}, K = {neighbours}"] = recommender(K=neighbours)
    for alpha, penalty in ((5, 10), (20, 10), (20, 100), (60, 300)):
        name = f"ALS, 256 factors, alpha = {alpha}, regularization = {penalty}"
        models[name] = als.AlternatingLeastSquares(
            256, regularization=penalty, alpha=alpha, iterations=10, random_state=0
        )
    return models


def implicit_hit_rates(model, baskets, later_baskets, items):
    """Train a model of `implicit`, and return its hit rate for each kind of query."""
    model.fit(scipy.sparse.csr_matrix(as_matrix(baskets, items)), show_progress=False)
    hidden_items, trials = hold_out(later_baskets)
    rates = []
    for queries in trials.values():
        in_query = scipy.sparse.csr_matrix(as_matrix(queries, items))
        users = np.arange(len(queries))
        best, _ = model.recommend(users, in_query, RECOMMENDATIONS, recalculate_user=True)
        rates.append(np.mean((best == np.array(hidden_items)[:, None]).any(axis=1)))
    return rates


def best_of_implicit(baskets, items):
    """Return the names of the models that do best, for either kind of query, in these baskets."""
    cut = len(baskets) * 4 // 5
    validation = baskets[cut : cut + MOST_BASKETS_FOR_TUNING]
    rates = {}
    for name, model in implicit_models().items():
        rates[name] = implicit_hit_rates(model, baskets[:cut], validation, items)
        print(f"In tuning, {name}:", *(f"{rate:.3f}" for rate in rates[name]), flush=True)
    names = list(rates)
    return dict.fromkeys(names[row] for row in np.argmax(list(rates.values()), axis=0))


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

    baskets, later_baskets = baskets_of(earlier, model), baskets_of(later, model)
    hidden_items, trials = hold_out(later_baskets)
    implicit_names = best_of_implicit(baskets, len(model))

    print(f"firth trained in {seconds:.1f} s. {len(hidden_items):,} baskets are held out.")
    print_heading(f"Hit rate at {RECOMMENDATIONS}", *trials)
    rates = [firth_hit_rate(model, queries, hidden_items) for queries in trials.values()]
    print_row("firth", *(f"{rate:.3f}" for rate in rates))
    for name in implicit_names:
        rates = implicit_hit_rates(implicit_models()[name], baskets, later_baskets, len(model))
        print_row(f"`implicit`: {name}", *(f"{rate:.3f}" for rate in rates))
    for name, affinity in peer_affinities(baskets, len(model)).items():
        rates = [peer_hit_rate(affinity, queries, hidden_items) for queries in trials.values()]
        print_row(name, *(f"{rate:.3f}" for rate in rates))


if __name__ == "__main__":
    main()
