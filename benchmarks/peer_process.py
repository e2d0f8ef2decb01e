"""One peer's whole job, as its own process: peer_process.py PEER CORPUS FOLDER THREADS SEED."""

import json
import sys
from pathlib import Path

import numpy as np


def save(folder, words, vectors, contexts):
    (folder / "words.json").write_text(json.dumps(list(words)))
    np.savez(folder / "vectors.npz", vectors=vectors, contexts=contexts)


def gensim_word2vec(method, corpus, folder, threads, seed):
    from gensim.models import Word2Vec

    # Its defaults are d 100, window 5, 5 negatives, subsample 1e-3, 5 epochs and min count 5.
    model = Word2Vec(corpus_file=corpus, sg=int(method == "skipgram"), workers=threads, seed=seed)
    save(folder, model.wv.index_to_key, model.wv.vectors, model.syn1neg)


def fasttext_subwords(method, corpus, folder, threads, seed):
    import fasttext

    model = fasttext.train_unsupervised(corpus, model=method, thread=threads, verbose=0)
    vectors = np.array([model.get_word_vector(word) for word in model.words])
    save(folder, model.words, vectors, model.get_output_matrix())


def glove_python(method, corpus, folder, threads, seed):
    # It has no min count of its own, so it is handed the vocabulary and the same tokens.
    from collections import Counter

    from glove import Corpus, Glove

    with open(corpus, encoding="utf-8") as lines:
        counts = Counter(word for line in lines for word in line.split())
    ids = {word: at for at, (word, count) in enumerate(counts.most_common()) if count >= 5}
    matrix = Corpus(ids)
    with open(corpus, encoding="utf-8") as lines:
        matrix.fit(([word for word in line.split() if word in ids] for line in lines), window=15)
    model = Glove(no_components=50, max_count=10, random_state=seed)
    model.fit(matrix.matrix, epochs=15, no_threads=threads)
    save(folder, ids, model.word_vectors, model.word_vectors)


if __name__ == "__main__":
    peer, corpus, folder, threads, seed = sys.argv[1:]
    tool, method = peer.split("-")
    train = {"gensim": gensim_word2vec, "fasttext": fasttext_subwords, "pip": glove_python}[tool]
    train(method, corpus, Path(folder), int(threads), int(seed))
