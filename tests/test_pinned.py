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
    "svd": {"method": "svd"},
    "hybrid": {},
    "hybrid subwords": {"subwords": True},
}
DIGESTS = {
    ("cbow", 16): "3334c333c0227492",
    ("cbow", 100): "931ea3faa6786ee3",
    ("cbow subwords", 16): "9ccc0b5f2a09e014",
    ("cbow subwords", 100): "3c58232c2f269cfd",
    ("skipgram", 16): "11f92663ff73a318",
    ("skipgram", 100): "60b1a5c834409029",
    ("skipgram subwords", 16): "40cf1941f9f4d4c6",
    ("skipgram subwords", 100): "6ee9dd789224c9ab",
    ("glove", 16): "d1f18e4d5e83de5e",
    ("glove", 100): "83eb054e2bd940e3",
    ("svd", 16): "88b6fa26406f4e05",
    ("svd", 100): "3f9110d5e631f768",
    ("hybrid", 16): "8906a7e576d7cf58",
    ("hybrid", 100): "48ea161cda49504d",
    ("hybrid subwords", 16): "598ece18cef493dc",
    ("hybrid subwords", 100): "4aaf1f2cee77eba6",
}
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


@pytest.mark.skipif(platform.machine() not in ("x86_64", "AMD64"), reason="pinned on x86-64")
@pytest.mark.parametrize(("name", "dim"), DIGESTS)
def test_a_seed_gives_the_pinned_bytes(name, dim):
    assert digest(firth.train(LINES, dim=dim, quiet=True, **VARIANTS[name])) == DIGESTS[name, dim]


@pytest.fixture(scope="module")
def addresses():
    return firth.encode(speeches(), min_count=20)


@pytest.mark.parametrize(
    ("options", "floor"),
    [
        ({"epochs": 5}, 0.6),
        ({"method": "cbow", "epochs": 8}, 0.52),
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
