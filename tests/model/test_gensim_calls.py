"""The manual's table of gensim's queries is right: both sides of each row give the same answer."""

import re

import numpy as np
import pytest
from places import PROJECT

import firth

PAGE = (PROJECT / "docs" / "migrating.md").read_text("utf-8")
TABLE = PAGE.partition("## Queries")[2].partition("\n## ")[0]
ROWS = re.findall(r"^\| `(.+?)` \| `(.+?)` \|$", TABLE, re.MULTILINE)


@pytest.fixture(scope="module")
def names():
    words = [f"w{row}" for row in range(40)]
    matrix = np.random.RandomState(0).randn(40, 8)
    model = firth.Model(words, matrix, counts=np.arange(90, 50, -1))
    keys = {"a": "w1", "b": "w2", "c": "w3", "words": words[5:9], "others": words[9:12]}
    return {"model": model, "wv": model.to_gensim(), "np": np, "vector": matrix[0] + 1, **keys}


def test_every_row_of_the_table_is_read():
    assert len(ROWS) == TABLE.count("\n| `") > 0


@pytest.mark.parametrize(("theirs", "ours"), ROWS, ids=[theirs for theirs, _ in ROWS])
def test_a_call_gives_what_gensim_s_does(names, theirs, ours):
    expected, found = eval(theirs, dict(names)), eval(ours, dict(names))
    if isinstance(expected, list) and isinstance(expected[0], tuple):
        assert dict(found) == pytest.approx(dict(expected), abs=1e-5)
    elif isinstance(expected, np.ndarray | float | np.floating):
        np.testing.assert_allclose(found, expected, atol=1e-5)
    else:
        assert found == expected
