"""The paragraph for a paper's methods section."""

import pytest
from corpora import dated_documents, topic_lines

import firth
from firth.errors import InputError

SMALL = {"dim": 16, "quiet": True}


def test_a_regression_does_not_credit_its_intervals_to_the_model_s_resamples():
    documents = list(dated_documents(0, count=30))
    model = firth.train(documents, method="svd", resamples=2, **SMALL)
    assert "Intervals come from 2 more models" in firth.describe_methods(model)
    result = firth.regress(documents, words="bank", by="group", model=model, quiet=True)
    paragraph = firth.describe_methods(result)
    assert "Intervals come from a jackknife" in paragraph
    assert "more models" not in paragraph


def test_a_comparison_is_described_but_one_of_its_models_alone_is_refused():
    result = firth.compare(dated_documents(0, count=30), by="year:1915", deals=2, **SMALL)
    assert "in 2 random permutations of the documents" in firth.describe_methods(result)
    with pytest.raises(InputError, match="no record of their training"):
        firth.describe_methods(result.models[0])


def test_a_comparison_says_that_its_sizes_leave_out_rare_words():
    early, late = topic_lines(), topic_lines(seed=1)
    result = firth.compare([*early, "a1 hapax"], late, dim=8, deals=2, quiet=True)
    text = firth.describe_methods(result)
    assert f"{len(' '.join(early).split()) + 1:,} tokens" in text
    assert "count only the tokens of words that were frequent enough" in text
