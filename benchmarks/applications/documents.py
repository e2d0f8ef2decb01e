"""Score vectors for whole texts: on 20 Newsgroups beside the peers, and on pairs of sentences."""

import argparse
import functools
from pathlib import Path

import numpy as np
import scipy.sparse
from gensim.models.doc2vec import Doc2Vec, TaggedDocument
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC

import firth
from benchmarks.common.measure import print_heading, print_row, timed
from firth.sklearn import TextVectorizer
from firth.text.words.tokenizer import Tokenizer

NEIGHBOURS = 10


def read_posts(folder):
    """Return the text of each post, and the name of its newsgroup."""
    paths = sorted(folder.glob("*/*"))
    texts = [path.read_text("latin-1") for path in paths]
    labels = np.array([path.parent.name for path in paths])
    return texts, labels


def transformer_vectors(transformer, train_texts, test_texts):
    return transformer.fit_transform(train_texts), transformer.transform(test_texts)


def doc2vec_vectors(train_texts, test_texts):
    """Use DBOW, which is Doc2Vec's better mode here. It infers test posts on one thread only."""
    tokenize = Tokenizer().tokenize
    tagged = [TaggedDocument(tokenize(text), [row]) for row, text in enumerate(train_texts)]
    model = Doc2Vec(tagged, dm=0, vector_size=100, epochs=20, sample=1e-4, workers=2)
    return model.dv.vectors, np.array([model.infer_vector(tokenize(text)) for text in test_texts])


def vectorizers(with_peers):
    """Return, for each method, a function from the two lists of texts to their two matrices."""
    methods = {"firth": functools.partial(transformer_vectors, TextVectorizer())}
    if with_peers:
        tf_idf = TfidfVectorizer(sublinear_tf=True, min_df=2)
        lsa = make_pipeline(tf_idf, TruncatedSVD(100, random_state=0))
        methods["Doc2Vec"] = doc2vec_vectors
        methods["LSA"] = functools.partial(transformer_vectors, lsa)
        methods["TF-IDF"] = functools.partial(transformer_vectors, tf_idf)
    return methods


def accuracy_and_precision(train_vectors, test_vectors, train_labels, test_labels):
    """Score a linear classifier, and how many of a post's nearest posts share its newsgroup."""
    train_vectors = normalize(train_vectors)
    test_vectors = normalize(test_vectors)
    accuracy = LinearSVC().fit(train_vectors, train_labels).score(test_vectors, test_labels)
    cosines = test_vectors @ train_vectors.T
    if scipy.sparse.issparse(cosines):
        cosines = cosines.toarray()
    nearest = np.argpartition(-cosines, NEIGHBOURS, axis=1)[:, :NEIGHBOURS]
    precision = np.mean(train_labels[nearest] == test_labels[:, None])
    return accuracy, precision


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "newsgroups", type=Path, help="the folder of 20news-bydate-train and 20news-bydate-test"
    )
    parser.add_argument("model", type=Path, help="the model to score on the sentences")
    parser.add_argument("sentences", type=Path, help="rated pairs, such as stsb-en-dev.csv")
    parser.add_argument("--no-peers", action="store_true")
    args = parser.parse_args()

    train_texts, train_labels = read_posts(args.newsgroups / "20news-bydate-train")
    test_texts, test_labels = read_posts(args.newsgroups / "20news-bydate-test")
    print_heading("20 Newsgroups", "Seconds", "Accuracy", f"Precision at {NEIGHBOURS}")
    for name, vectorize in vectorizers(with_peers=not args.no_peers).items():
        seconds, matrices = timed(vectorize, train_texts, test_texts)
        accuracy, precision = accuracy_and_precision(*matrices, train_labels, test_labels)
        print_row(name, f"{seconds:.1f}", f"{accuracy:.3f}", f"{precision:.3f}")

    model = firth.load(args.model)
    print_heading("Sentence pairs", "Spearman")
    print_row("Weighted", f"{firth.evaluate(model, args.sentences).score:.3f}")
    model.text_weights = None
    print_row("The plain mean", f"{firth.evaluate(model, args.sentences).score:.3f}")


if __name__ == "__main__":
    main()
