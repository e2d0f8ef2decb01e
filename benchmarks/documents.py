"""Vectors for texts, beside the peers: documents.py 20news/ MODEL stsb-dev.csv.

The folder holds 20news-bydate-train and 20news-bydate-test.
"""

import argparse
from pathlib import Path

import numpy as np
from gensim.models.doc2vec import Doc2Vec, TaggedDocument
from measure import print_heading, print_row, timed
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC

import firth
from firth.sklearn import TextVectorizer
from firth.text.words.tokenizer import Tokenizer


def posts(folder):
    paths = sorted(folder.glob("*/*"))
    return [path.read_text("latin-1") for path in paths], np.array(
        [own.parent.name for own in paths]
    )


def by_transformer(transformer):
    return lambda train, test: (transformer.fit_transform(train), transformer.transform(test))


def doc2vec(train, test):
    """DBOW, which is its better mode here. Test posts are inferred, on one thread as it must."""
    train, test = ([Tokenizer().tokenize(text) for text in own] for own in (train, test))
    tagged = [TaggedDocument(words, [at]) for at, words in enumerate(train)]
    model = Doc2Vec(tagged, dm=0, vector_size=100, epochs=20, sample=1e-4, workers=2)
    return model.dv.vectors, np.array(list(map(model.infer_vector, test)))


def scores(train, test, labels, truth):
    train, test = normalize(train), normalize(test)
    cosines = test @ train.T
    cosines = cosines if isinstance(cosines, np.ndarray) else cosines.toarray()
    nearest = np.argpartition(-cosines, 10, axis=1)[:, :10]
    return LinearSVC().fit(train, labels).score(test, truth), np.mean(
        labels[nearest] == truth[:, None]
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("newsgroups", "model", "sentences"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--no-peers", action="store_true")
    args = parser.parse_args()
    (train, labels), (test, truth) = (
        posts(args.newsgroups / f"20news-bydate-{own}") for own in ("train", "test")
    )
    methods = {"firth": by_transformer(TextVectorizer())}
    if not args.no_peers:
        tf_idf = TfidfVectorizer(sublinear_tf=True, min_df=2)
        methods |= {
            "Doc2Vec": doc2vec,
            "LSA": by_transformer(make_pipeline(tf_idf, TruncatedSVD(100, random_state=0))),
            "TF-IDF": by_transformer(tf_idf),
        }
    print_heading("20 Newsgroups", "Seconds", "Accuracy", "Precision at 10")
    for name, method in methods.items():
        seconds, vectors = timed(method, train, test)
        print_row(
            name, f"{seconds:.1f}", *(f"{own:.3f}" for own in scores(*vectors, labels, truth))
        )
    model = firth.load(args.model)
    print_heading("Sentence pairs", "Spearman")
    print_row("Weighted", f"{firth.evaluate(model, args.sentences).score:.3f}")
    model.text_weights = None
    print_row("The plain mean", f"{firth.evaluate(model, args.sentences).score:.3f}")
