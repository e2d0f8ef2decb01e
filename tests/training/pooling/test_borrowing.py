"""Pooling, on vectors whose truth is known."""

import itertools
import string

import numpy as np
import pytest
from inflected import STEMS, noisy_forms

from firth.training.pooling import reference
from firth.training.pooling.borrowing import pool_forms
from firth.training.pooling.pooler import Pooler
from firth.training.pooling.rules import Space, find_rules
from firth.training.pooling.spec import PoolingConstants, constants_for
from firth.training.pooling.spelling import Splits

CONSTANTS = PoolingConstants()


def pooled(words, matrix, counts):
    return Pooler(words, matrix, counts).pool(matrix, counts)


def cosines(left, right):
    return np.sum(reference.unit(left) * reference.unit(right), axis=-1)


@pytest.mark.parametrize("most_exemplars", [512, 30])
def test_the_pooled_vectors_are_the_references(most_exemplars):
    constants = PoolingConstants(most_exemplars=most_exemplars)
    words, counts, _, matrix = noisy_forms()
    counts = counts + np.arange(len(counts)) % 7
    space = Space(matrix, counts)
    changes = find_rules(words, space, constants)
    result, _ = pool_forms(words, space, changes, constants)

    centred = matrix - matrix.mean(axis=0, dtype=np.float64)
    rules = [np.column_stack([change.firsts, change.seconds]) for change in changes]
    expected = reference.directions(reference.unit(centred), counts, rules, space.spread, constants)
    expected *= np.linalg.norm(centred, axis=1, keepdims=True)
    assert np.abs(result - matrix).max() > 1
    np.testing.assert_allclose(result - matrix.mean(axis=0), expected, atol=1e-4)


def test_rare_forms_come_closer_to_their_true_vectors():
    words, counts, truth, matrix = noisy_forms()
    result, pooling = pooled(words, matrix, counts)
    is_rare = counts < 10
    assert cosines(result, truth)[is_rare].mean() > cosines(matrix, truth)[is_rare].mean() + 0.1
    assert cosines(result, truth)[~is_rare].mean() > 0.95
    assert {rule.endings for rule in pooling.rules} == {("", "s"), ("", "ed"), ("s", "ed")}


def test_wide_vectors_keep_their_forms_further_apart_and_still_gain():
    words, counts, truth, matrix = noisy_forms(dim=300)
    space = Space(matrix, counts)
    usual, _ = pool_forms(words, space, find_rules(words, space, CONSTANTS), CONSTANTS)
    result, _ = pooled(words, matrix, counts)
    stems, rare = slice(len(STEMS)), slice(-len(STEMS), None)
    assert (cosines(result[stems], result[rare]) < cosines(usual[stems], usual[rare])).all()
    assert (cosines(result, truth) > cosines(matrix, truth))[rare].all()


def test_the_constants_change_only_between_100_and_300_dimensions():
    assert constants_for(16, False) == constants_for(100, False) == CONSTANTS
    assert constants_for(1000, False) == constants_for(300, False) != CONSTANTS


def test_a_word_that_only_looks_like_a_form_keeps_its_vector():
    words, counts, _, matrix = noisy_forms()
    impostor = words.index(STEMS[3] + "s")
    matrix[impostor] = np.random.RandomState(1).randn(matrix.shape[1])
    result, pooling = pooled(words, matrix, counts)
    assert result[impostor].tobytes() == matrix[impostor].tobytes()
    assert impostor not in pooling.lenders


def test_endings_that_are_accidents_of_spelling_make_no_rule():
    words, counts, _, matrix = noisy_forms()
    assert pooled(words, np.random.RandomState(1).permutation(matrix), counts)[1] is None


@pytest.mark.parametrize(
    ("stems", "endings"),
    [
        ([f"A{number}" for number in range(100, 200)], ("", "0", "x")),
        ([f"中华{chr(0x4E00 + number)}" for number in range(100)], ("", "人", "市")),
        (STEMS[:9], ("", "s", "ed")),
    ],
    ids=["codes", "Chinese", "too few stems"],
)
def test_words_that_show_no_inflection_are_left_as_they_are(stems, endings):
    words, counts, _, matrix = noisy_forms(stems, endings)
    result, pooling = pooled(words, matrix, counts)
    assert pooling is None
    assert result is matrix


def test_endings_with_combining_marks_are_found():
    stems = ["".join(letters) for letters in itertools.product("कखगघच", "तथदधन", "पफबभ")]
    words, counts, _, matrix = noisy_forms(stems, ("", "ों"))
    assert [rule.endings for rule in pooled(words, matrix, counts)[1].rules] == [("", "ों")]


def test_a_few_derived_words_among_lemmas_are_left_as_they_are():
    words, counts, _, matrix = noisy_forms(endings=("", "ly"))
    others = np.random.RandomState(1).randn(900, matrix.shape[1]).astype(np.float32)
    words += [f"lemma{number}" for number in range(len(others))]
    counts = np.append(counts, np.full(len(others), 50))
    assert pooled(words, np.vstack([matrix, others]), counts)[1] is None


def test_a_word_that_a_resample_lacks_stays_zero_and_lends_nothing():
    words, counts, _, matrix = noisy_forms()
    pooler = Pooler(words, matrix, counts)
    matrix[5] = counts[5] = 0
    result, pooling = pooler.pool(matrix, counts)
    assert not result[5].any()
    assert 5 not in pooling.lenders


def test_rules_reach_the_words_that_were_not_searched():
    words, counts, _, matrix = noisy_forms(endings=("", "s"))
    constants = PoolingConstants(words_searched=len(STEMS) + 40)
    (change,) = find_rules(words, Space(matrix, counts), constants)
    assert [words[row] for row in change.seconds] == [stem + "s" for stem in STEMS]


def test_the_search_is_not_quadratic_in_the_words_that_share_a_stem():
    words = ["pre" + "".join(end) for end in itertools.product(string.ascii_lowercase, repeat=3)]
    pairs = sum(len(change.firsts) for change in Splits(words, CONSTANTS).common_changes())
    assert 0 < pairs < CONSTANTS.most_endings_of_stem * len(words)
