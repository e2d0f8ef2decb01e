"""Finding the groups of documents that tests and intervals treat as units."""

import numpy as np
import pytest

import firth
from firth.corpus.groups import Groups, find_groups
from firth.errors import InputError

DOCUMENTS = np.arange(120)
SIDES = DOCUMENTS // 60


def corpus_with(**fields):
    rows = [
        {"text": "a b", **{name: values[row] for name, values in fields.items()}}
        for row in DOCUMENTS
    ]
    return firth.encode(rows, quiet=True)


def named(numbers):
    return [f"n{number}" for number in numbers]


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"hand": named(DOCUMENTS // 5), "letter": named(DOCUMENTS // 2)}, "hand"),
        ({"hand": named((DOCUMENTS + 2) // 5)}, "hand"),
        ({"hand": named(DOCUMENTS % 20)}, None),
        ({"author": named(DOCUMENTS % 20)}, None),
        ({"author": named(DOCUMENTS // 4), "shelf": named(DOCUMENTS // 10)}, "author"),
        ({"author": named(SIDES)}, "author"),
        ({"author": named(DOCUMENTS // 85)}, "author"),
        ({"author": named(0 * SIDES)}, None),
        ({"user_id": DOCUMENTS // 5}, "user_id"),
        ({"year": 1900 + DOCUMENTS // 5}, None),
        ({"sitting": [f"2011-10-{1 + row // 5:02}" for row in DOCUMENTS]}, None),
        ({"title": named(np.minimum(DOCUMENTS, 117))}, None),
    ],
    ids=[
        "the coarser",
        "one group on both sides",
        "all on both sides",
        "authors on both sides",
        "authors first",
        "one author a side",
        "two authors who overlap",
        "one author",
        "numbered authors",
        "years",
        "dates",
        "nearly unique",
    ],
)
def test_the_group_is_the_field_whose_documents_share_the_tested_one(fields, expected):
    corpus = corpus_with(**fields)
    assert find_groups(corpus, None, [SIDES]).field == expected
    assert find_groups(corpus, None, [SIDES.astype(float)]).field == expected


def test_a_field_of_few_values_is_named_but_not_taken():
    groups = find_groups(corpus_with(stars=DOCUMENTS // 30), None, [SIDES])
    assert groups.field is None
    assert "--cluster-by stars" in groups.describe()


@pytest.mark.parametrize(("documents_each", "expected"), [(8, "author"), (40, None)])
def test_many_authors_stay_the_units_when_they_are_held_constant(documents_each, expected):
    corpus = corpus_with(author=named(DOCUMENTS // documents_each))
    assert find_groups(corpus, None, [SIDES], constant_fields=["author"]).field == expected


def test_the_option_overrides_what_would_be_found():
    corpus = corpus_with(author=named(DOCUMENTS // 5), shelf=["A", "a", "b", None] * 30)
    assert find_groups(corpus, None).field == "author"
    assert find_groups(corpus, "None").labels.tolist() == DOCUMENTS.tolist()
    assert find_groups(corpus, "Shelf").labels[:8].tolist() == [0, 0, 1, 2, 0, 0, 1, 3]
    with pytest.raises(InputError, match='no field or column "autor"'):
        find_groups(corpus, "autor")


def test_groups_are_shuffled_and_drawn_whole():
    groups = Groups("author", DOCUMENTS % 12, named(range(12)))
    random = np.random.RandomState(0)
    shuffled, drawn = groups.shuffled(random), groups.drawn(random)
    assert sorted(shuffled) == DOCUMENTS.tolist()
    assert len(set(drawn)) < len(drawn)
    for documents in (shuffled, drawn):
        assert (np.diff(documents.reshape(12, 10)) == 12).all()
