"""Update a model with a tenth as much text, in firth and in gensim, each at its defaults.

The table shows how far the commonest words and the vectors of texts move, and the scores before and
after, on the earlier words alone. To judge the new words, each one's ten nearest earlier words are
looked up in a model of the whole corpus, and their cosines with it there are averaged.
"""

import argparse
from pathlib import Path

import numpy as np
from gensim.models import Word2Vec

import firth
from benchmarks.common.measure import print_heading, print_row

COMMONEST = 2000
SETS = "questions-words.txt", "wordsim353.tsv", "simlex999.txt"


def take_lines(lines, tokens):
    """Take lists of words from an iterator of lines until they have this many tokens."""
    taken = []
    for line in lines:
        taken.append(line.split())
        tokens -= len(taken[-1])
        if tokens <= 0:
            break
    return taken


def firth_models(earlier, later, **options):
    before = firth.train(earlier, quiet=True, **options)
    return before, firth.train(later, init=before, quiet=True, **options)


def gensim_models(earlier, later, threads):
    peer = Word2Vec(earlier, workers=threads)
    before = firth.Model(peer.wv.index_to_key, peer.wv.vectors.copy())
    peer.build_vocab(later, update=True)
    peer.train(later, total_examples=len(later), epochs=peer.epochs)
    return before, firth.Model(peer.wv.index_to_key, peer.wv.vectors)


def mean_cosine(first, second):
    """Return the mean cosine of the matrices' rows, without those that are zeros."""
    lengths = np.linalg.norm(first, axis=1) * np.linalg.norm(second, axis=1)
    return np.mean(np.sum(first * second, axis=1)[lengths > 0] / lengths[lengths > 0])


def scores(model, words, folder):
    part = firth.Model(words, model[words])
    results = [firth.evaluate(part, folder / name) for name in SETS]
    return " / ".join(result.shown(result.score) for result in results)


def fit_of_new_words(before, after, judge):
    new_words = [word for word in after.words if word not in before]
    rankings = after.most_similar_batch(new_words, among=before.words)
    pairs = zip(new_words, rankings, strict=True)
    return np.mean([judge.similarity(word, near) for word, ranking in pairs for near, _ in ranking])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="cleaned text, with a paragraph on each line")
    parser.add_argument("--sets", type=Path, required=True, help="the folder of the English sets")
    parser.add_argument("--tokens", type=int, default=2_000_000, help="of the earlier text")
    parser.add_argument("--threads", type=int, default=2)
    arguments = parser.parse_args()
    threads = arguments.threads
    with arguments.corpus.open(encoding="utf-8") as lines:
        earlier = take_lines(lines, arguments.tokens)
        later = take_lines(lines, arguments.tokens // 10)
    judge = firth.train(arguments.corpus, method="svd", threads=threads, quiet=True)
    trials = {
        "firth": firth_models(earlier, later, threads=threads),
        "firth, with subwords": firth_models(earlier, later, threads=threads, subwords=True),
        "gensim": gensim_models(earlier, later, threads),
    }

    print_heading("", "Words", "Texts", "New words", "Scores before", "Scores after")
    texts = earlier[::20]
    for name, (before, after) in trials.items():
        commonest = before.words[:COMMONEST]
        print_row(
            name,
            f"{mean_cosine(before[commonest], after[commonest]):.3f}",
            f"{mean_cosine(before.embed(texts, quiet=True), after.embed(texts, quiet=True)):.3f}",
            f"{fit_of_new_words(before, after, judge):.3f}",
            scores(before, before.words, arguments.sets),
            scores(after, before.words, arguments.sets),
        )


if __name__ == "__main__":
    main()
