"""`firth similar --skip-forms`."""

import json

import numpy as np
import pytest
from inflected import noisy_forms

import firth
from firth.training.pooling.pooler import Pooler


@pytest.mark.parametrize("has_resamples", [False, True])
def test_the_other_neighbours_move_up_and_keep_their_figures(cli, has_resamples):
    words, counts, _, matrix = noisy_forms()
    matrix, pooling = Pooler(words, matrix, counts).pool(matrix, counts)
    resamples = np.stack([matrix, matrix + 0.1]) if has_resamples else None
    firth.Model(words, matrix, resamples=resamples, pooling=pooling).save("model")
    nearest = json.loads(cli("similar", "model", "bal", "--json", "--top", 5, code=0).out)
    assert {row["word"] for row in nearest[:2]} == {"bals", "baled"}
    result = cli("similar", "model", "bal", "--json", "--top", 3, "--skip-forms", code=0)
    assert json.loads(result.out) == [pytest.approx(row, abs=1e-6) for row in nearest[2:]]
    assert "Skipped forms: bals, baled" in result.err


def test_a_model_without_pooling_says_that_it_knows_no_forms(cli):
    words, _, _, matrix = noisy_forms()
    firth.Model(words, matrix).save("model")
    result = cli("similar", "model", "bal", "--skip-forms", code=0)
    assert "bals" in result.out
    assert "knows of none to skip" in result.err
