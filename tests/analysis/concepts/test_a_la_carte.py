"""Vectors from a word's contexts alone, as `infer` and `regress` make them."""

import json
from pathlib import Path

import numpy as np
from corpora import topic_lines

import firth
from firth._runtime.threads import ThreadPool
from firth.cooccurrence.contexts import context_moments


def test_the_moments_of_contexts_equal_a_plain_sum():
    corpus = firth.encode(topic_lines(300))
    matrix = np.random.RandomState(0).randn(len(corpus.words), 5).astype(np.float32)
    sums = np.zeros(matrix.shape)
    sizes = np.zeros(len(matrix))
    ids = corpus.read()
    for segment in np.split(ids, np.flatnonzero(ids < 0)):
        words = segment[1:].tolist()
        for position, word in enumerate(words):
            context = words[max(position - 6, 0) : position] + words[position + 1 : position + 7]
            sums[word] += matrix[context].sum(axis=0)
            sizes[word] += len(context)
    means = sums / sizes[:, None]
    expected = (means.T * np.log(corpus.counts)) @ np.hstack([means, matrix])
    found = context_moments(corpus, matrix, ThreadPool(2), 10**9)
    np.testing.assert_allclose(found, expected, rtol=1e-3, atol=1e-3)


def test_a_new_word_or_phrase_lands_among_its_company(cli, model, saved):
    texts = ["c1 c2 Big Zorp c3.", "c4 big zorp, c5 unknown c6", "a1 zorp a2"]
    without_moments = firth.Model(model.words, model.matrix, tokenizer=model.tokenizer)
    for vectors in (firth.load(saved), without_moments):
        inferred = firth.infer(vectors, "big zorp", texts, topn=5)
        assert inferred.uses == 2
        assert {near.word[0] for near in inferred.neighbours} == {"c"}
    Path("uses.txt").write_text("\n".join(texts))
    neighbours = json.loads(cli("infer", saved, "big zorp", "uses.txt", "--json").out)
    assert neighbours[0]["word"][0] == "c"
    assert cli("infer", saved, "wug", "uses.txt").refused("does not occur")
