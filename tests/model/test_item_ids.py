"""firth reads a CSV's ids as strings and pandas as numbers, so a model of items takes both."""

import numpy as np
import pytest

import firth

BASKETS = [[17, 4, 9001], [4, 17], [9001, 23, 4], [23, 7, 6], [7, 6]] * 5
QUICK = {"baskets": True, "dim": 16, "epochs": 1}


def baskets_of(kind):
    return [list(map(kind, basket)) for basket in BASKETS]


@pytest.mark.parametrize(("trained", "asked"), [(str, int), (int, str)])
def test_an_id_may_be_given_in_the_other_type(trained, asked):
    model = firth.train(baskets_of(trained), quiet=True, **QUICK)
    expected = model.recommend(trained(17), exclude=[trained(4)])
    assert model.recommend(asked(17), exclude=[asked(4)]) == expected
    assert model.recommend(np.array([17.0]), exclude=np.array([4])) == expected
    assert firth.hit_rate(model, baskets_of(asked), topn=1) == firth.hit_rate(
        model, baskets_of(trained), topn=1
    )
    assert [key for key in ("007", 7.5, np.nan, None) if key in model] == []


def test_a_number_is_no_word_of_a_model_of_text():
    assert 0 not in firth.Model(["the", "0"], np.eye(2))


def test_training_says_when_many_events_are_of_rare_items(capsys):
    firth.train(BASKETS + [[item] for item in range(100, 165)], **QUICK)
    assert "50% of the events are of rare items" in capsys.readouterr().err
