"""Exact counts, at any size and in any amount of memory."""

import resource
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import reference
from corpora import same_model, zipf_lines
from hypothesis import given
from hypothesis import strategies as st

import firth
from firth._kernels.rows import Table
from firth._kernels.sparse import Links, sum_rows
from firth._runtime.memory import Budget
from firth._runtime.threads import ThreadPool
from firth.cooccurrence import cells, layout
from firth.corpus.id_kernels import tally
from firth.corpus.vocabulary import Vocabulary
from firth.errors import InputError, ResourceError
from firth.methods.glove import cpu as glove

SMALL = {"dim": 16, "epochs": 2, "quiet": True}


def as_dict(counts):
    return {
        (counts.words[i], counts.words[j]): value for (i, j), value in counts.matrix.todok().items()
    }


def leave_no_memory(monkeypatch, tokens_in_piece):
    """Leave no memory free, so that everything goes through the disk."""
    monkeypatch.setattr(Budget, "free", lambda _: 0)
    monkeypatch.setattr(cells, "FEWEST_TOKENS_IN_PIECE", tokens_in_piece)
    monkeypatch.setattr(glove, "BYTES_FROM_DISK_AT_ONCE", 1)


def test_a_word_beside_itself_counts_on_the_diagonal():
    counts = firth.count([["a", "b", "a"]], window=2, min_count=1)
    assert counts.matrix.toarray().tolist() == [[1, 2], [2, 0]]


def test_rare_words_go_before_windowing():
    assert as_dict(firth.count(["a x a"], window=1, min_count=2)) == {("a", "a"): 2}


def test_in_a_whole_basket_order_means_nothing():
    assert set(as_dict(firth.count([[1, 2, 3, 4]], window="all", min_count=1)).values()) == {1}
    with pytest.raises(InputError, match="a sequence of 1,500"):
        firth.count([[1] * 1500], window="all")


@given(
    st.lists(st.lists(st.integers(0, 12), min_size=1, max_size=30), min_size=1, max_size=6),
    st.integers(1, 70),
    st.sampled_from([3, 20, 1000]),
    st.sampled_from([1, 2, 4]),
)
def test_counts_equal_the_definition_in_any_number_of_pieces(
    monkeypatch, lines, window, piece, groups
):
    leave_no_memory(monkeypatch, piece)
    monkeypatch.setattr(layout, "_group_count", lambda words, _: groups if words >= groups else 1)
    counts = firth.count(lines, window=window, min_count=1, threads=groups)
    assert as_dict(counts) == pytest.approx(reference.cooccurrences(lines, window), rel=1e-12)


def test_200_spills_need_few_open_files(monkeypatch):
    corpus = firth.encode(zipf_lines(500))
    expected = firth.count(corpus).matrix
    leave_no_memory(monkeypatch, corpus.size // 200)
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    open_files = len(list(Path("/dev/fd").iterdir()))
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(32, open_files + 8), limits[1]))
    try:
        spilled = firth.count(corpus).matrix
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, limits)
    assert (spilled != expected).nnz == 0


def test_huge_counts_neither_stall_nor_overflow():
    counts = np.array([3_000_000_000, 2**24])
    tally(np.array([0, 1], np.int32), counts, 2)
    assert counts.tolist() == [3_000_000_001, 2**24 + 1]
    for reach in (15, 1000):
        chosen = layout.layout_for(Vocabulary("", ["a", "b"], counts, None, {}, {}), reach, False)
        assert 2 * int(counts[0]) * sum(chosen.weights.tolist()) < 2**63
        assert chosen.weights / chosen.unit == pytest.approx(1 / np.arange(1, reach + 1), rel=1e-5)


def test_a_row_past_two_to_the_32_floats_is_found():
    rows = 15_000_001
    with open("sparse", "wb") as file:
        file.truncate(rows * Table(1, 300).memory.nbytes)
    memory = np.asarray(np.memmap("sparse", np.float32, "r+")).reshape(rows, -1)
    table = Table(rows, 300, memory)
    result = Table(1, 300)
    table.values[-1] = 7
    links = Links(np.array([0, 1]), np.array([rows - 1], np.int32), np.ones(1, np.float32))
    sum_rows(ThreadPool(1), links, table, result, add=False)
    assert (result.values == 7).all()


@pytest.mark.parametrize("method", ["glove", "cbow", "hybrid"])
def test_the_bytes_do_not_depend_on_memory(method, monkeypatch):
    lines = zipf_lines(6000, 2000)
    roomy = firth.train(lines, method=method, **SMALL)
    leave_no_memory(monkeypatch, 20_000)
    assert same_model(firth.train(lines, method=method, output="model", **SMALL), roomy)
    assert [path.name for path in Path().iterdir()] == ["model"]


def test_weights_that_cannot_fit_are_refused_with_the_figures(monkeypatch):
    words = [list(range(60_000))]
    with pytest.raises(
        ResourceError, match=r"60,000 words x 2000 would need 3\.4 GB.*--memory is 1\.0 GB"
    ):
        firth.train(words, min_count=1, dim=2000, memory="1 gb")
    monkeypatch.setattr(shutil, "disk_usage", lambda _: shutil._ntuple_diskusage(0, 0, 10**6))
    with pytest.raises(ResourceError, match=r"need \d+ MB of disk, and \S+ has 1 MB free"):
        firth.train(words, min_count=1, output="model")


@pytest.mark.slow
def test_wikipedia_has_the_cells_that_stanford_s_programs_find(data):
    subprocess.run([sys.executable, data / "prepare.py", "."], check=True)
    counts = firth.count("wiki17m.txt", window=15)
    assert (len(counts.words), counts.matrix.nnz) == (68_060, 55_052_871)
    lengths = np.diff(np.flatnonzero(firth.encode("wiki17m.txt").read() < 0)) - 1
    by_formula = sum(2 * np.maximum(lengths - gap, 0).sum() / gap for gap in range(1, 16))
    assert counts.matrix.sum() == pytest.approx(by_formula, abs=1e-4)
    assert by_formula == pytest.approx(103_915_424.76, abs=0.02)
    counts = firth.count("wiki17m-one-line.txt", window=5, min_count=1, max_tokens=10_000_000)
    assert (len(counts.words), counts.size) == (165_391, 21_486_816)
