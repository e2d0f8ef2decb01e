"""The hybrid, the SVD and the linear algebra that it is built on, and raw vectors."""

import os
import subprocess
import sys

import numpy as np
import pytest
from corpora import same_model, speeches, topic_lines, zipf_lines
from trainers import trainer_for

import firth
from firth._kernels import dense
from firth._kernels.rows import Table
from firth._runtime.memory import Budget
from firth._runtime.threads import ThreadPool
from firth.errors import SettingsError
from firth.methods.choice import choose
from firth.methods.declarations import MethodOptions
from firth.methods.hybrid import reference, spec
from firth.methods.job import Job
from firth.methods.svd import pmi
from firth.methods.svd import reference as svd
from firth.methods.svd.cpu import Factorisation
from firth.methods.svd.spec import SvdConstants
from firth.model.search import unit

LINES = zipf_lines(2000, 600) + topic_lines(600)
SMALL = {"dim": 16, "epochs": 3, "quiet": True}


@pytest.mark.parametrize(
    ("rows", "columns", "rank"), [(1300, 37, 37), (5, 20, 5), (700, 16, 3), (1, 1, 1)]
)
def test_dense_algebra_equals_numpys(rows, columns, rank):
    draw = np.random.default_rng(0)
    tall = (draw.normal(size=(rows, rank)) @ draw.normal(size=(rank, columns))).astype(np.float32)
    exact = tall.T.astype(float) @ tall
    with ThreadPool(2) as pool:
        gram = dense.gram(pool, tall.__getitem__, rows)
        values, vectors = dense.eigenvectors(gram)
        rotated = dense.transform(pool, tall.__getitem__, vectors, np.empty_like(tall))
    close = {"atol": 2e-5 * values[0]}
    np.testing.assert_allclose(gram, exact, **close)
    np.testing.assert_allclose(values, np.linalg.eigvalsh(exact)[::-1], **close)
    np.testing.assert_allclose(rotated.T @ rotated, np.diag(values), **close)
    assert np.count_nonzero(values) == rank


def test_powers_and_logarithms_equal_numpys():
    values = np.geomspace(1e-3, 1e18, 37)
    np.testing.assert_allclose(dense.log(values), np.log(values), atol=1e-5)
    for exponent in (-0.125, 0, 0.75):
        np.testing.assert_allclose(dense.power(values, exponent), values**exponent)


@pytest.mark.parametrize("transposed", [False, True])
def test_multiplying_by_positive_pmi_equals_the_reference(transposed, monkeypatch):
    monkeypatch.setattr(pmi, "_CELLS_IN_BATCH", 500)
    counts = firth.count(LINES, window=4)
    exact = svd.positive_pmi(counts.matrix.toarray(), 0.75)
    sources, targets = Table(len(exact), 44), Table(len(exact), 44)
    # The product rounds these to 16 bits, which leaves them as they are.
    sources.values[:] = np.random.default_rng(0).integers(-200, 200, sources.values.shape) / 128
    with ThreadPool(2) as pool:
        squares = pmi.PositivePmi(counts.cells, 0.75, pool, Budget()).multiply(
            sources, targets, transposed
        )
    np.testing.assert_allclose(
        targets.values, (exact.T if transposed else exact) @ sources.values, atol=1e-3
    )
    assert squares == pytest.approx(np.sum(exact**2), rel=1e-4)


def test_the_hybrids_result_equals_the_reference():
    corpus = firth.encode(LINES)
    trainer = trainer_for(corpus, method="hybrid", dim=16, epochs=1)
    for step in range(trainer.steps_per_epoch):
        trainer.step(0, step)()
    parts = trainer.inputs.values, trainer.outputs.values, trainer.count_vectors
    exact = reference.vectors(
        *(part.astype(float) for part in parts), corpus.counts, trainer.job.constants
    )
    found = trainer.result().matrix
    np.testing.assert_allclose(found @ found.T, exact @ exact.T, atol=2e-3)


@pytest.mark.parametrize("method", ["hybrid", "svd"])
def test_counts_that_wait_on_disk_give_the_same_bytes(method, monkeypatch):
    whole = firth.train(LINES, method=method, dim=16)
    monkeypatch.setattr(Budget, "free", lambda _: 0)
    monkeypatch.setattr("firth.cooccurrence.cells.FEWEST_TOKENS_IN_PIECE", 5000)
    assert same_model(firth.train(LINES, method=method, dim=16), whole)


def test_another_blas_and_numpy_without_its_simd_give_the_same_bytes():
    firth.encode(LINES, output="ids")
    older = {
        "OPENBLAS_CORETYPE": "Nehalem",
        "NPY_DISABLE_CPU_FEATURES": "X86_V3 X86_V4 AVX2 AVX512F",
    }
    command = [sys.executable, "-m", "firth", "train", "ids", "-o", "model", "--dim", "16"]
    subprocess.run(command, env=os.environ | older, check=True, capture_output=True)
    assert same_model(firth.load("model"), firth.train("ids", dim=16))


@pytest.mark.parametrize("method", ["hybrid", "cbow"])
@pytest.mark.parametrize(("tokens", "negatives"), [(2_000_000, 10), (17_000_000, 20)])
def test_a_large_corpus_gets_more_negatives(method, tokens, negatives):
    setup = choose({"method": method}).for_corpus(np.full(1000, tokens // 1000))
    assert setup.options.negatives == negatives


@pytest.mark.parametrize(("dim", "epochs"), [(50, 11), (100, 11), (300, 7)])
def test_wide_vectors_get_fewer_epochs(dim, epochs):
    assert choose({"dim": dim}).for_corpus(np.full(1000, 17_000)).options.epochs == epochs


@pytest.mark.parametrize(("uses", "extra_epochs"), [(2000, 0), (17_000, 2)])
def test_subwords_get_the_epochs_that_a_start_from_the_counts_would_save(uses, extra_epochs):
    plain, with_subwords = (
        choose({"subwords": subwords}).for_corpus(np.full(1000, uses)).options.epochs
        for subwords in (False, True)
    )
    assert with_subwords - plain == extra_epochs


def test_the_counts_fade_until_the_hybrid_is_cbow_partly_whitened(monkeypatch):
    weights = [spec.balance_for(np.array([10**power])).count_weight for power in range(5, 10)]
    assert weights[0] == weights[1] > weights[2] > weights[3] == weights[4] == 0
    large = np.full(10**5, 10**3)
    hybrid, cbow = (choose({"method": name}).for_corpus(large) for name in ("hybrid", "cbow"))
    assert hybrid.options.epochs < cbow.options.epochs
    assert not hybrid.constants.start_length
    monkeypatch.setattr(spec, "balance_for", lambda _: spec.Balance(0, 0, 1, 1, 2.5, -0.125))
    same = SMALL | {"learning_rate": 0.04, "subsample": 1e-3}
    hybrid, cbow = firth.train(LINES, **same), firth.train(LINES, method="cbow", **same)
    assert hybrid.losses == cbow.losses
    weighted = cbow.matrix * cbow.counts[:, None] ** 0.25
    variances, components = np.linalg.eigh(weighted.T @ weighted)
    exact = cbow.matrix @ components * (variances / variances.max()) ** -0.125
    np.testing.assert_allclose(hybrid.matrix @ hybrid.matrix.T, exact @ exact.T, atol=2e-3)


def test_a_start_from_the_counts_lowers_the_first_loss(monkeypatch):
    def first_loss(start_length):
        balance = spec.Balance(1, 0.5, 1, 1, start_length, -0.125)
        monkeypatch.setattr(spec, "balance_for", lambda _: balance)
        return firth.train(topic_lines(600), dim=16, epochs=1, subsample=0).losses[0]

    assert first_loss(2.5) < 0.95 * first_loss(0)


@pytest.mark.parametrize("text", ["a b a b a b a b a b", "a a a a a a", " ".join(topic_lines(12))])
@pytest.mark.parametrize("subwords", [False, True])
def test_a_vocabulary_smaller_than_the_dimension_works(text, subwords):
    model = firth.train([text], min_count=1, subwords=subwords)
    assert model.dim == 100
    assert np.linalg.norm(model.matrix, axis=1).min() > 0


def test_where_the_hybrid_cannot_serve_the_default_is_cbow(capsys):
    first = firth.train(LINES, **SMALL)
    assert first.settings["method"] == "hybrid"
    assert firth.train(LINES, init=first, epochs=1).settings["method"] == "cbow"
    assert "with --init, the method is cbow" in capsys.readouterr().err
    with pytest.raises(SettingsError, match="not to hybrid"):
        firth.train(LINES, init=first, method="hybrid")


@pytest.mark.parametrize("method", ["cbow", "skipgram", "glove"])
def test_raw_vectors_are_the_inputs_or_their_sum_with_the_outputs(method):
    options = SMALL | {"method": method, "keep_contexts": True}
    usual = firth.train(LINES, **options)
    firth.train(LINES, vectors="input", output="model", **options)
    raw = firth.load("model")
    assert np.array_equal(raw.contexts, usual.contexts)
    assert np.array_equal(
        firth.train(LINES, vectors="sum", **options).matrix, raw.matrix + raw.contexts
    )
    plain = firth.train(LINES, **SMALL, method=method)
    assert same_model(plain, usual)
    assert plain.contexts is None


@pytest.mark.parametrize("method", ["hybrid", "cbow", "skipgram", "glove"])
def test_a_short_run_does_not_leave_its_vectors_parallel(method):
    model = firth.train(speeches(), max_tokens=30_000, method=method, epochs=2)
    rows = unit(model.matrix)
    assert np.median(np.abs(rows @ rows.T)) < 0.4


def test_the_context_vectors_complete_the_factorisation():
    counts = firth.count(topic_lines(), window=4)
    with ThreadPool(2) as pool:
        job = Job(counts, MethodOptions(window=4), SvdConstants(), None, pool, Budget())
        factors = Factorisation(job)
        factors.iterate()
        found = factors.vectors() @ factors.context_vectors().T
    np.testing.assert_allclose(found, svd.positive_pmi(counts.matrix.toarray(), 0.75), atol=0.02)


def test_two_real_clusters_stay_tight():
    draw = np.random.default_rng(0)
    lines = [[f"{topic}{rank}" for rank in draw.zipf(1.3, 12) % 40] for topic in "ab" * 1500]
    model = firth.train(lines, method="cbow", dim=16)
    assert model.similarity("a5", "a9") > 0.5 > -0.3 > model.similarity("a5", "b9")
