"""Results that no change to the code may alter by accident.

A change that means to alter them pins them anew, and says so in the changelog.
"""

import hashlib
import platform

import numpy as np
import pytest
from corpora import speeches, topic_lines, zipf_lines

import firth

LINES = zipf_lines(2000, 600) + topic_lines(600)
VARIANTS = {
    "cbow": {"method": "cbow"},
    "cbow subwords": {"method": "cbow", "subwords": True},
    "skipgram": {"method": "skipgram"},
    "skipgram subwords": {"method": "skipgram", "subwords": True},
    "glove": {"method": "glove"},
}
DIGESTS = {
    ("cbow", 16): "c142e74c26328f68",
    ("cbow", 100): "3f4dfc16dc3e4574",
    ("cbow subwords", 16): "3a12497ca282598e",
    ("cbow subwords", 100): "4c0faab50320236c",
    ("skipgram", 16): "98cdecbb53e6b8af",
    ("skipgram", 100): "ab3f74797426e1bb",
    ("skipgram subwords", 16): "b02d75bb54bc779b",
    ("skipgram subwords", 100): "83786694bf5cc15f",
    ("glove", 16): "d1f18e4d5e83de5e",
    ("glove", 100): "83eb054e2bd940e3",
}
# These depend on BLAS in their last bits.
SVD_COSINES = {16: [0.982963, 0.96767, 0.68482], 100: [0.982963, 0.914997, 0.14078]}
KINDS = [  # Model-labelled.
    "france spain germany italy russia austria belgium britain portugal japan".split(),
    "january february march april june july august september october november december".split(),
    "two three four five six seven eight nine ten twelve twenty".split(),
    "cotton wheat corn sugar wool tobacco iron coal".split(),
    "ohio illinois indiana missouri kansas kentucky tennessee alabama georgia".split(),
]


def digest(model):
    arrays = [model.matrix, np.array(model.loss_curve)]
    arrays += [model.subwords.rows] if model.subwords else []
    return hashlib.sha256(b"".join(own.tobytes() for own in arrays)).hexdigest()[:16]


def svd_cosines(dim):
    model = firth.train(LINES, method="svd", dim=dim, quiet=True)
    return [model.similarity(*pair) for pair in (("a1", "a2"), ("w1", "w2"), ("w9", "w70"))]


@pytest.mark.skipif(platform.machine() not in ("x86_64", "AMD64"), reason="pinned on x86-64")
@pytest.mark.parametrize(("name", "dim"), DIGESTS)
def test_a_seed_gives_the_pinned_bytes(name, dim):
    assert digest(firth.train(LINES, dim=dim, quiet=True, **VARIANTS[name])) == DIGESTS[name, dim]


@pytest.mark.parametrize("dim", SVD_COSINES)
def test_svd_gives_the_pinned_cosines(dim):
    assert svd_cosines(dim) == pytest.approx(SVD_COSINES[dim], abs=2e-5)


@pytest.fixture(scope="module")
def addresses():
    return firth.encode(speeches(), min_count=20)


@pytest.mark.parametrize(
    ("options", "floor"),
    [
        ({"epochs": 8}, 0.52),
        ({"method": "skipgram", "epochs": 3}, 0.42),
        ({"method": "glove"}, 0.52),
        ({"method": "svd"}, 0.65),
    ],
    ids=str,
)
def test_real_text_puts_words_of_a_kind_together(addresses, options, floor):
    model = firth.train(addresses, quiet=True, **options)
    found = [
        near in kind
        for kind in KINDS
        for word in kind
        for near, _ in model.most_similar(word, topn=3)
    ]
    assert np.mean(found) > floor
