"""Check that `regress` and `compare` respect authors, and lead with the words that stand out.

The corpus is the State of the Union addresses, named as 1790_george_washington_n.txt; or the
Swedish novels, named as SWE31100_Hansson.txt. The novels get made-up fields: their authors are put
in a random order, which gives the years, and each author is given a party. Two unrelated words
of all the novels trade places from 1950 on, to stand in for `energy` and `economy`.
"""

import argparse
import re
import warnings
from pathlib import Path
from unittest import mock

import numpy as np

import firth
from benchmarks.common.measure import print_heading, print_row
from benchmarks.inference.evidence import significant_share, unrelated_partners
from firth.analysis.statistics import placebo
from firth.errors import FirthWarning

SPEECH = re.compile(r"(\d{4})_(.+)_([a-z]+)")
FIRST_YEAR, LAST_YEAR = 1790, 2021
RANDOM_WORDS = 100
SWAPPED_WORDS = 50
FEWEST_USES = 200
COMMONEST = 100
FREQUENT_RANKS = slice(100, 1000)
TRIALS = ["shuffled", "swapped", "placebos", "periods", "compare-shuffled"]
OPTIONS = {"threads": 1, "quiet": True}


def read_speeches(paths):
    documents = []
    for path in paths:
        year, author, party = SPEECH.fullmatch(path.stem).groups()
        text = path.read_text("utf-8")
        documents.append({"text": text, "year": int(year), "author": author, "party": party})
    return documents


def read_novels(paths, rng):
    author_of = {path: path.stem.partition("_")[2] for path in paths}
    authors = rng.permutation(sorted(set(author_of.values()))).tolist()
    in_order = sorted(paths, key=lambda path: authors.index(author_of[path]))
    years = np.linspace(FIRST_YEAR, LAST_YEAR, len(paths)).round().astype(int).tolist()
    return [
        {
            "text": path.read_text("utf-8"),
            "year": year,
            "author": author_of[path],
            "party": "dr"[authors.index(author_of[path]) % 2],
        }
        for path, year in zip(in_order, years, strict=True)
    ]


def with_swaps(documents, partners, is_altered):
    """Let words take their partners' places, in the documents for which `is_altered` is true."""
    pattern = re.compile(rf"\b({'|'.join(map(re.escape, partners))})\b")

    def altered(document):
        text = pattern.sub(lambda match: partners[match[1]], document["text"].lower())
        return document | {"text": text}

    return [altered(document) if is_altered(document) else document for document in documents]


def with_shuffled_parties(documents, rng):
    parties = {document["author"]: document["party"] for document in documents}
    shuffled = dict(zip(parties, rng.permutation(list(parties.values())).tolist(), strict=True))
    return [document | {"party": shuffled[document["author"]]} for document in documents]


def effects_of_party(source, words, by="party", **options):
    # Placebo words take most of the time, and have no part in a p-value.
    with mock.patch.object(placebo, "PLACEBO_WORDS", 0):
        return firth.regress(
            source, words=words, by=by, adjust="year", passages=0, **OPTIONS, **options
        )


def check_shuffled_parties(documents, model, words, shuffles, rng):
    """There is no effect, so every finding is a false positive."""
    fields = [f"party{number}" for number in range(shuffles)]
    rows = [dict(document) for document in documents]
    for field in fields:
        for row, shuffled in zip(rows, with_shuffled_parties(documents, rng), strict=True):
            row[field] = shuffled["party"]
    corpus = firth.encode(rows, **OPTIONS)
    results = [effects_of_party(corpus, words, field, model=model) for field in fields]
    shares = [significant_share(result) for result in results]
    starred = sum(any(effect.significant for effect in result) for result in results)
    print_row(
        f"Parties shuffled among authors, {shuffles} times: p < .05",
        f"{np.mean(shares):.1%} ({min(shares):.1%} to {max(shares):.1%}); {starred} had a star",
    )


def check_swapped_words(documents, model, rng):
    """Plant an effect in one of the two largest parties, to measure the test's power."""
    words = rng.choice(model.words[FREQUENT_RANKS], SWAPPED_WORDS, replace=False).tolist()
    shuffled = with_shuffled_parties(documents, rng)
    source = with_swaps(shuffled, unrelated_partners(model, words), lambda row: row["party"] == "r")
    effects = effects_of_party(source, words)
    found = sum(effect.significant for effect in effects if set(effect.neighbours) == {"d", "r"})
    print_row(f"The same, with {SWAPPED_WORDS} words swapped in one party: starred", found)


def check_placebos(documents, words, changed):
    effects = firth.regress(
        documents, words=[*changed, *words], by="year:1900", passages=0, **OPTIONS
    )
    others = [effect for effect in effects if effect.word not in changed]
    print_row(
        f"`regress --by year:1900`, {len(others)} random words",
        f"{sum(effect.significant for effect in others)} differ; "
        f"{sum(effect.stands_out for effect in others)} stand out",
    )
    for effect in effects[: len(changed)]:
        print_row(f"The same: {effect.word}", f"{effect.verdict} ({effect.percentile:.1f})")


def check_comparisons(documents, model, changed, seed):
    periods = firth.compare(documents, by="year/75", seed=seed, **OPTIONS)
    for change in periods.paths(changed):
        print_row(f"`compare --by year/75`: {change.word}", f"{change.verdict}, in {change.when}")
    halves = firth.compare(documents, by="year:1900", seed=seed, **OPTIONS)
    leaders = {change.word for change in halves.changes(30)}
    print_row(
        f"`compare --by year:1900`: of the {COMMONEST} commonest words, in the top 30",
        f"{len(leaders & set(model.words[:COMMONEST]))} ({len(halves.significant)} words differ)",
    )


def check_shuffled_comparisons(documents, shuffles, rng):
    shares, starred = [], []
    for seed in range(shuffles):
        source = with_shuffled_parties(documents, rng)
        result = firth.compare(source, by="party", where="party=d,r", seed=seed, **OPTIONS)
        shares.append(significant_share(result.verdicts.values()))
        starred.append(len(result.significant))
    print_row(
        f"`compare`, parties shuffled {shuffles} times: p < .05",
        f"{np.mean(shares):.1%} ({min(shares):.1%} to {max(shares):.1%}); stars: {starred}",
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--shuffles", type=int, default=20, help="for regress")
    parser.add_argument("--compare-shuffles", type=int, default=5)
    parser.add_argument("--trials", nargs="+", choices=TRIALS, default=TRIALS)
    args = parser.parse_args()
    warnings.simplefilter("ignore", FirthWarning)  # Small parties and rare words.
    rng = np.random.RandomState(args.seed)
    paths = sorted(args.corpus.iterdir())
    are_speeches = bool(SPEECH.fullmatch(paths[0].stem))
    documents = read_speeches(paths) if are_speeches else read_novels(paths, rng)
    model = firth.train(documents, method="svd", **OPTIONS)
    frequent_words = model.words[COMMONEST : int(np.sum(model.counts >= FEWEST_USES))]
    words = rng.choice(frequent_words, RANDOM_WORDS, replace=False).tolist()

    dated, changed = documents, ["energy", "economy"]
    if not are_speeches:
        # Many frequent words are one novel's names, or one author's spelling.
        in_all = set.intersection(*(set(row["text"].split()) for row in documents))
        candidates = sorted(in_all.intersection(model.words[FREQUENT_RANKS]) - set(words))
        first, *others = rng.permutation(candidates).tolist()
        changed = [first, next(word for word in others if model.similarity(first, word) < 0.2)]
        partners = unrelated_partners(model, changed)
        dated = with_swaps(documents, partners, lambda row: row["year"] >= 1950)

    print_heading("Trial", "Result")
    for trial in args.trials:
        rng = np.random.RandomState([args.seed, TRIALS.index(trial)])  # The same if run alone.
        if trial == "shuffled":
            check_shuffled_parties(documents, model, words, args.shuffles, rng)
        elif trial == "swapped":
            check_swapped_words(documents, model, rng)
        elif trial == "placebos":
            check_placebos(dated, words, changed)
        elif trial == "periods":
            check_comparisons(dated, model, changed, args.seed)
        else:
            check_shuffled_comparisons(documents, args.compare_shuffles, rng)


if __name__ == "__main__":
    main()
