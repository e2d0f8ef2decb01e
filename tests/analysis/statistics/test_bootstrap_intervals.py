"""The intervals that `--resamples` gives to neighbours, axes and WEAT."""

import json
import math

import numpy as np
import pytest
from corpora import purity, topic_lines

import firth
from firth.errors import FirthWarning

SMALL = {"dim": 16, "epochs": 5, "quiet": True}


def test_resamples_give_intervals(cli):
    model = firth.train([*topic_lines(), "once a1 " * 5], resamples=8, output="model", **SMALL)
    assert model.resamples.shape == (8, 61, 16)
    assert all(
        purity(firth.Model(model.words[:60], matrix[:60])) > 0.9 for matrix in model.resamples
    )
    assert 0 < np.count_nonzero(model.resamples[:, 60].any(axis=1)) < 8
    near = json.loads(cli("similar", "model", "b1", "--json", "--top", 30, code=0).out)
    assert near[0]["low"] < near[0]["cosine"] < near[0]["high"]
    assert near[0]["top_ten_share"] == 1
    assert near[-1]["top_ten_share"] <= 0.2
    assert "95% interval" in cli("similar", "model", "b1", code=0).out
    place = firth.axis(model, ["a1", "a2"], ["b1", "b2"], ["b3"]).positions[0]
    assert 0 < place.low < place.high
    assert firth.weat(model, ["a3", "a4"], ["b3", "b4"], ["a1", "once"], ["b1"]).low > 1


@pytest.mark.parametrize("resamples", [3, 10, pytest.param(50, marks=pytest.mark.slow)])
def test_intervals_cover_the_truth_95_times_in_100(resamples):
    random = np.random.RandomState(0)
    covered = []
    for _ in range(1000):
        angles = random.normal(1, 0.05, 1 + resamples)
        matrices = np.array(
            [[[1, 0], [np.cos(angle), np.sin(angle)]] for angle in angles], np.float32
        )
        model = firth.Model("ab", matrices[0], resamples=matrices[1:])
        (near,) = model.most_similar_with_intervals("a")
        covered.append(near.low <= math.cos(1) <= near.high)
    assert 0.93 < np.mean(covered) < 0.97


def test_a_word_of_one_document_gets_a_wide_interval():
    model = firth.train([*topic_lines(), "once a1 a2 " * 90], resamples=12, **SMALL)
    rare, common = (model.most_similar_with_intervals(word)[0] for word in ("once", "b1"))
    assert rare.high - rare.low > 0.8 > 3 * (common.high - common.low)
    assert rare.top_ten_share <= model.resamples[:, model.index("once")].any(axis=1).mean() < 1


def test_from_one_document_blocks_are_drawn(topics):
    with pytest.warns(FirthWarning, match="blocks of segments"):
        model = firth.train(topics, resamples=2, **SMALL)
    assert not np.array_equal(*model.resamples)


def test_an_author_s_documents_are_drawn_together():
    source = [
        {"text": f"{line} a1 tag{number // 2}x{number % 2} b1", "author": number // 2}
        for number, line in enumerate(["\n".join(topic_lines(20, seed)) for seed in range(24)])
    ]
    model = firth.train(source, method="svd", resamples=3, min_count=1, dim=16, quiet=True)
    rows = [[model.index(f"tag{author}x{half}") for half in (0, 1)] for author in range(12)]
    is_drawn = model.resamples[:, rows].any(axis=-1)
    assert (is_drawn[..., 0] == is_drawn[..., 1]).all()
    assert not is_drawn.all()
    assert "documents, grouped by author" in firth.describe_methods(model)
    assert model.most_similar_with_intervals("a1")[0].low is not None


def test_too_few_authors_give_no_interval(cli):
    source = [{"text": line, "author": n % 3} for n, line in enumerate(topic_lines(300))]
    with pytest.warns(FirthWarning, match="too few groups by author for intervals"):
        firth.train(source, method="svd", resamples=2, dim=16, output="model", quiet=True)
    near = json.loads(cli("similar", "model", "a1", "--json", code=0).out)
    assert (near[0]["low"], near[0]["high"]) == (None, None)
    assert "[" not in cli("similar", "model", "a1", code=0).out
    model = firth.load("model")
    resamples = [firth.Model(model.words, matrix) for matrix in model.resamples]
    top_tens = [dict(resample.most_similar("a1")) for resample in resamples]
    shares = [np.mean([row["word"] in top_ten for top_ten in top_tens]) for row in near]
    assert [row["top_ten_share"] for row in near] == shares
    assert max(shares) > 0
    assert "Intervals" not in firth.describe_methods(model)
