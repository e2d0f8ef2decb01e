"""The scale of a word's uses, and the choice of those to quote."""

import numpy as np
import pytest

from firth.analysis.shared_space import copies_last, word_scale


@pytest.mark.parametrize(
    ("vectors", "scale"),
    [([[3, 4], [3, -4]], 3), ([[0.01, 4], [0.01, -4]], 0.6), ([[0, 0]], 1), ([], 1)],
    ids=["the mean's length", "contexts that cancel", "no context", "no use"],
)
def test_a_word_s_scale_is_never_near_zero(vectors, scale):
    assert word_scale(np.array(vectors, np.float32)) == pytest.approx(scale, rel=1e-4)


def test_a_repeated_passage_is_a_candidate_for_quoting_only_once():
    vectors = np.array([[3, 0], [1, 0], [3.000001, 0], [2, 0]], np.float32)
    assert copies_last(vectors[:, 0], vectors).tolist() == [3, 1, -np.inf, 2]
