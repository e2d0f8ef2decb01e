"""Score search on Cranfield by nDCG at 10, and time a query on a saved index of 100,000 texts."""

import argparse
import itertools
import re
import tempfile
import warnings
from collections import defaultdict
from pathlib import Path

import numpy as np

import firth
from benchmarks.common.measure import FIRTH, median, print_heading, print_row, run, timed
from firth.errors import FirthWarning

DISCOUNTS = 1 / np.log2(np.arange(2, 12))
TEXTS = 100_000
WORDS_IN_TEXT = 100
WORDS_IN_QUERY = 8


def read_cranfield(folder):
    """Return the abstracts, the queries, and for each query the ids of its relevant abstracts."""
    xml = (folder / "cran.all.1400.xml").read_text()
    found = re.findall(r"<docno>(\d+)</docno>.*?<text>(.*?)</text>", xml, re.DOTALL)
    abstracts = [{"id": number, "text": " ".join(text.split())} for number, text in found]
    queries = re.findall(r"<title>(.*?)</title>", (folder / "cran.qry.xml").read_text(), re.DOTALL)
    relevant = defaultdict(set)
    for query, _, abstract, grade in np.loadtxt(folder / "cranqrel.trec.txt", dtype=int):
        if grade > 0:
            relevant[query - 1].add(str(abstract))
    return abstracts, queries, relevant


def ndcg(matches, relevant):
    hits = [match.fields["id"] in relevant for match in matches]
    return DISCOUNTS[: len(hits)] @ hits / DISCOUNTS[: len(relevant)].sum()


def score_cranfield(folder):
    abstracts, queries, relevant = read_cranfield(folder)
    model = firth.train(abstracts, quiet=True)
    stemmed = firth.make_index(model, abstracts, quiet=True)
    unstemmed = firth.make_index(model, abstracts, language="none", quiet=True)
    rankings = {
        "The default": (stemmed, "both"),
        "`--rank-by keywords`": (stemmed, "keywords"),
        "The same with `--language none`: plain BM25": (unstemmed, "keywords"),
        "`--rank-by vectors`": (stemmed, "vectors"),
    }
    print_heading("nDCG at 10", "Odd queries (tuned on)", "Even queries", "All")
    for name, (index, rank_by) in rankings.items():
        scores = [
            ndcg(firth.search(model, index, query, rank_by=rank_by), relevant[number])
            for number, query in enumerate(queries)
        ]
        print_row(name, *(f"{np.mean(part):.3f}" for part in (scores[::2], scores[1::2], scores)))


def time_queries(corpus, folder):
    """The texts are consecutive stretches of the corpus, and the queries come from some of them."""
    with corpus.open(encoding="utf-8") as lines:
        words = (word for line in lines for word in line.split())
        texts = [" ".join(itertools.islice(words, WORDS_IN_TEXT)) for _ in range(TEXTS)]
    queries = [" ".join(text.split()[:WORDS_IN_QUERY]) for text in texts[:: TEXTS // 100]]
    model = firth.train(texts, method="svd", output=folder / "model", quiet=True)
    index = folder / "texts.index"
    making, _ = timed(firth.make_index, model, texts, output=index, quiet=True)
    first, *later = (timed(firth.search, model, index, query)[0] for query in queries)
    command = run([*FIRTH, "search", folder / "model", index, queries[0]], folder / "log")
    print_heading(f"{TEXTS:,} texts of {WORDS_IN_TEXT} words", "")
    print_row("Making the index", f"{making:.1f} s")
    print_row("Its size", f"{sum(path.stat().st_size for path in index.iterdir()) / 1e6:.0f} MB")
    print_row("The first query, which opens it", f"{1000 * first:.0f} ms")
    print_row("Later queries: the median", f"{1000 * median(later):.0f} ms")
    print_row("Later queries: the slowest", f"{1000 * max(later):.0f} ms")
    print_row("The whole command", f"{command.seconds:.2f} s")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cranfield", type=Path, help="the folder of cran.all.1400.xml")
    parser.add_argument("--corpus", type=Path, help="a text of 10M words or more, for the timing")
    args = parser.parse_args()
    warnings.simplefilter("ignore", FirthWarning)  # Some queries have words that no text has.
    if args.cranfield:
        score_cranfield(args.cranfield)
    if args.corpus:
        with tempfile.TemporaryDirectory() as folder:
            time_queries(args.corpus, Path(folder))


if __name__ == "__main__":
    main()
