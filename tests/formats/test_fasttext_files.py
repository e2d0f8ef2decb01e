"""fastText's models, with their n-grams."""

from pathlib import Path

import numpy as np
import pytest
from corpora import topic_lines
from gensim.models.fasttext import ft_hash_bytes, ft_ngram_hashes, load_facebook_vectors
from hypothesis import given
from hypothesis import strategies as st

import firth
from firth.corpus.subwords import Hashing, Subwords
from firth.errors import FirthWarning


def test_gensim_loads_our_subwords():
    model = firth.train(topic_lines(), dim=16, epochs=1, subwords=True, quiet=True)
    with pytest.warns(FirthWarning, match="last bits change"):
        model.export("out.bin", "fasttext")
    for other in (load_facebook_vectors("out.bin"), firth.load("out.bin")):
        for word in ("a1", "a1ż"):
            np.testing.assert_allclose(other[word], model[word], atol=1e-5)


@given(st.text("aż語😀<", max_size=7), st.integers(1, 4), st.integers(1, 6))
def test_ngrams_hash_as_in_fasttext(word, shortest, longest):
    _, buckets = Hashing(shortest, longest, 1000).buckets_of([word])
    assert sorted(buckets) == sorted(ft_ngram_hashes(word, shortest, longest, 1000))


def test_a_fasttext_word_that_is_not_utf8_is_hashed_by_its_bytes(cli):
    rows = np.random.RandomState(0).randn(52, 4).astype(np.float32)
    subwords = Subwords(Hashing(3, 4, 50), np.arange(50), rows[2:])
    model = firth.Model(["a", "naXve"], rows[:2], subwords=subwords)
    with pytest.warns(FirthWarning):
        model.export("out.bin", "fasttext")
    Path("out.bin").write_bytes(Path("out.bin").read_bytes().replace(b"naXve", b"na\xefve"))
    # A vector is the mean of ten rows: the word's, and those of its nine n-grams.
    word_row = 10 * model["naXve"] - subwords.sums(["naXve"])[0][0]
    ngrams = [b"<na\xefve>"[start : start + size] for size in (3, 4) for start in range(8 - size)]
    buckets = [ft_hash_bytes(ngram) % 50 for ngram in ngrams]
    expected = (word_row + subwords.rows[buckets].sum(axis=0)) / 10
    np.testing.assert_allclose(firth.load("out.bin")["na\udcefve"], expected, atol=1e-5)
    np.testing.assert_allclose(
        firth.load("out.bin", encoding="latin-1")["naïve"], expected, atol=1e-5
    )
    assert cli("similar", "out.bin", "a", code=0).out.startswith("na\\udcefve")
    cli("export", "out.bin", "-o", "again.bin", "--format", "fasttext", code=0)
    assert firth.load("again.bin").words == ["a", "na\udcefve"]
