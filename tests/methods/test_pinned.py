"""Results that no change to the code may alter by accident.

A change that means to alter them pins them anew, and says so in the changelog.
"""

import hashlib
import random
import sys

import numpy as np
import pytest
from corpora import speeches, topic_lines
from inflected import inflected_lines

import firth


def skewed_lines(count):
    """Lines of words with very uneven counts. NumPy's Zipf distribution differs on Windows."""
    draw = random.Random(0).random

    def word():
        return f"w{int(600 * draw() * draw() * draw() * draw())}"

    return [" ".join(word() for _ in range(1 + number % 40)) for number in range(count)]


LINES = topic_lines(600) + skewed_lines(1200)
VARIANTS = {
    "cbow": {"method": "cbow"},
    "cbow subwords": {"method": "cbow", "subwords": True},
    "skipgram": {"method": "skipgram"},
    "skipgram subwords": {"method": "skipgram", "subwords": True},
    "glove": {"method": "glove"},
    "svd": {"method": "svd"},
    "hybrid": {},
    "hybrid subwords": {"subwords": True},
    "odd options": {"negative_exponent": 0.3, "phrases": True, "window": "all"},
    "baskets": {"baskets": True},
    "init": {
        "method": "glove",
        "init": firth.Model(["w1", "a1"], np.arange(32).reshape(2, 16) % 5),
    },
}
DIGESTS = {
    ("cbow", 16): "30c5ab5b06fa771e",
    ("cbow", 100): "ff17ace26134ddc8",
    ("cbow subwords", 16): "6073117b509b5899",
    ("cbow subwords", 100): "ad08453b1a467579",
    ("skipgram", 16): "bb2d3fc4164c7630",
    ("skipgram", 100): "1fbc08864337d8fa",
    ("skipgram subwords", 16): "b72606702302ec2d",
    ("skipgram subwords", 100): "b2faabc04e3e4f6c",
    ("glove", 16): "c16f22997732c585",
    ("glove", 100): "0695844faa135619",
    ("svd", 16): "54dab9ee73c0da43",
    ("svd", 100): "63d1055499dd3581",
    ("hybrid", 16): "b9fbf0c38fc2ee24",
    ("hybrid", 100): "71a21bcc2ffa1feb",
    ("hybrid subwords", 16): "773063772a7eead5",
    ("hybrid subwords", 100): "57c7a13bac728dec",
    ("odd options", 16): "516809a323ed4b8d",
    ("baskets", 16): "ae9ef8f0d6f07dc4",
    ("init", 16): "7e7e44bda3b8ee31",
}
# For a check of quality on real text. The kinds are model-labelled, by a language model.
KINDS = [
    "france spain germany italy russia austria belgium britain portugal japan".split(),
    "january february march april june july august september october november december".split(),
    "two three four five six seven eight nine ten twelve twenty".split(),
    "cotton wheat corn sugar wool tobacco iron coal".split(),
    "ohio illinois indiana missouri kansas kentucky tennessee alabama georgia".split(),
]


def trained(name, dim):
    epochs = {} if name == "svd" else {"epochs": 4}
    return firth.train(LINES, dim=dim, quiet=True, **epochs | VARIANTS[name])


def digest(model):
    arrays = [model.matrix, np.array(model.loss_curve)]
    if model.subwords:
        arrays.append(model.subwords.rows)
    arrays.append(model.context_moments)
    if model.text_weights:
        arrays += model.text_weights.as_arrays().values()
    arrays += model.partners or ()
    return hashlib.sha256(b"".join(array.tobytes() for array in arrays)).hexdigest()[:16]


@pytest.mark.parametrize(("name", "dim"), DIGESTS)
def test_a_seed_gives_the_pinned_bytes(name, dim):
    assert digest(trained(name, dim)) == DIGESTS[name, dim]


def test_pooled_forms_give_the_pinned_bytes():
    model = firth.train(inflected_lines(), dim=16, epochs=4, quiet=True)
    assert model.pooling
    assert digest(model) == "2d2722c93d4cf7ab"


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
    is_same_kind = []
    for kind in KINDS:
        for word in kind:
            is_same_kind += [neighbour in kind for neighbour, _ in model.most_similar(word, topn=3)]
    assert np.mean(is_same_kind) > floor


@pytest.mark.parametrize("method", ["hybrid", "cbow"])
def test_subwords_leave_no_order_of_summation_to_scipy(method, monkeypatch):
    """The order of a sparse product's entries differs between SciPy's versions."""
    with monkeypatch.context() as patch:
        patch.setitem(sys.modules, "scipy.sparse", None)  # Importing it now fails.
        model = trained(f"{method} subwords", 16)
    assert digest(model) == DIGESTS[f"{method} subwords", 16]
