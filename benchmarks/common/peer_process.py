"""Train one peer, in a process that `peers.py` starts and measures.

Its arguments are PEER CORPUS FOLDER THREADS SEED DIM, where PEER is a tool and a method, such as
gensim-cbow. Each function imports its own tool, so that no peer pays for loading another.
"""

import json
import sys
from collections import Counter
from pathlib import Path

import numpy as np


def save(folder, words, vectors, contexts):
    (folder / "words.json").write_text(json.dumps(list(words)))
    np.savez(folder / "vectors.npz", vectors=vectors, contexts=contexts)


def train_gensim(method, corpus, folder, threads, seed, dim):
    from gensim.models import Word2Vec

    # Its defaults are d 100, window 5, 5 negatives, subsample 1e-3, 5 epochs and min count 5.
    model = Word2Vec(
        corpus_file=corpus,
        sg=int(method == "skipgram"),
        vector_size=dim,
        workers=threads,
        seed=seed,
    )
    save(folder, model.wv.index_to_key, model.wv.vectors, model.syn1neg)


def train_fasttext(method, corpus, folder, threads, seed, dim):
    import fasttext

    model = fasttext.train_unsupervised(corpus, model=method, dim=dim, thread=threads, verbose=0)
    vectors = np.array([model.get_word_vector(word) for word in model.words])
    save(folder, model.words, vectors, model.get_output_matrix())


def train_pip_glove(method, corpus, folder, threads, seed, dim):
    from glove import Corpus, Glove

    # It stands beside GloVe at the 50 dimensions of Stanford's demo, whatever `dim` is.
    # It has no min count of its own, so it is handed the vocabulary and the same tokens.
    with open(corpus, encoding="utf-8") as lines:
        counts = Counter(word for line in lines for word in line.split())
    kept = [word for word, count in counts.most_common() if count >= 5]
    ids = {word: word_id for word_id, word in enumerate(kept)}
    cooccurrences = Corpus(ids)
    with open(corpus, encoding="utf-8") as lines:
        sentences = ([word for word in line.split() if word in ids] for line in lines)
        cooccurrences.fit(sentences, window=15)
    model = Glove(no_components=50, max_count=10, random_state=seed)
    model.fit(cooccurrences.matrix, epochs=15, no_threads=threads)
    save(folder, kept, model.word_vectors, model.word_vectors)


def main():
    peer, corpus, folder, threads, seed, dim = sys.argv[1:]
    tool, method = peer.split("-")
    train = {"gensim": train_gensim, "fasttext": train_fasttext, "pip": train_pip_glove}[tool]
    train(method, corpus, Path(folder), int(threads), int(seed), int(dim))


if __name__ == "__main__":
    main()
