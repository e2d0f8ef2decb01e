"""Every kernel against a plain reference, on each device."""

import os
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import CancelledError
from types import ModuleType

import numpy as np
import pytest
import reference
import scipy.sparse
from corpora import topic_lines, zipf_lines
from trainers import trainer_for

import firth
from firth._compiler.kernel import Kernel
from firth._kernels import bfloat16, functions
from firth._kernels.columns import all_columns
from firth._kernels.counter_rng import alias_table
from firth._kernels.rows import Table
from firth._kernels.sparse import links_of, sum_rows
from firth._kernels.vectors import load, load_lanes, store, store_lanes
from firth._runtime.extras import has_extra
from firth._runtime.threads import ThreadPool, claim
from firth.cooccurrence import layout
from firth.methods.word2vec import cpu as word2vec_cpu
from firth.methods.word2vec import strips

# Without a GPU, "cuda" runs the same kernels in Triton's interpreter.
NEEDS_TRITON = pytest.mark.skipif(not has_extra("triton"), reason="Triton is missing")
DEVICES = ["cpu", pytest.param("cuda", marks=NEEDS_TRITON)]
TOLERANCES = {"cpu": 1e-4, "cuda": 1e-4 if os.environ.get("TRITON_INTERPRET") else 1e-2}


def small_trainer(lines, **options):
    corpus = firth.encode(lines, min_count=1)
    return corpus, trainer_for(corpus, epochs=2, **options)


def randomise_weights(trainer, tables, columns, spread=0.4):
    """Replace the starting weights, which are too near zero to tell right steps from wrong."""
    for table in tables:
        table.values[:, :columns] = np.random.RandomState(len(table)).normal(
            0, spread, (len(table), columns)
        )
    trainer.restore({"weights": trainer.table.memory.copy()})


@pytest.mark.parametrize(
    ("device", "method"),
    [
        ("cpu", "skipgram"),
        ("cpu", "cbow"),
        ("cpu", "hybrid"),
        pytest.param("cuda", "skipgram", marks=NEEDS_TRITON),
        pytest.param("cuda", "cbow", marks=NEEDS_TRITON),
    ],
)
@pytest.mark.parametrize(
    ("lines", "options"),
    [
        (zipf_lines(150), {"window": 3, "subsample": 1e-2, "dim": 16}),
        ([" ".join(zipf_lines(100))], {"window": 20, "subsample": 0, "negatives": 11, "dim": 11}),
        (zipf_lines(60), {"window": "all", "negatives": 1, "dim": 16}),
    ],
    ids=["short lines", "one line", "whole segments"],
)
def test_a_word2vec_step_equals_the_reference(device, method, lines, options, monkeypatch):
    # With gradients passed whole, all the rest can be held to a close tolerance.
    monkeypatch.setattr(word2vec_cpu.train_rounds, "_variants", {})
    whole_floats = ModuleType("whole_floats")
    whole_floats.floats_for = lambda _: 16
    whole_floats.store = lambda floats, vector: store_lanes(floats, 0, vector)
    whole_floats.load = lambda floats, _: load_lanes(floats, 0)
    whole_floats.prefetch_columns = bfloat16.prefetch_columns
    for module in (word2vec_cpu, strips):
        monkeypatch.setattr(module, "bfloat16", whole_floats)
    check_word2vec_step(TOLERANCES[device], lines, method=method, device=device, **options)


@pytest.mark.parametrize(("method", "dim"), [("skipgram", 40), ("cbow", 50)])
def test_gradients_in_16_bits_stay_near_the_reference(method, dim):
    check_word2vec_step(4e-3, zipf_lines(300), method=method, window=3, subsample=1e-2, dim=dim)


@NEEDS_TRITON
@pytest.mark.parametrize("method", ["skipgram", "cbow"])
def test_rows_of_several_blocks_on_a_gpu_equal_the_reference(method):
    options = {"method": method, "device": "cuda", "window": 2, "negatives": 2, "dim": 70}
    check_word2vec_step(
        TOLERANCES["cuda"], [" ".join(zipf_lines(20))], subsample=0, learning_rate=0.1, **options
    )


@Kernel
def round_trip(rows, floats):
    bfloat16.store(floats, load(rows, 0))
    store(rows, 1, bfloat16.load(floats, all_columns(rows)))


@pytest.mark.parametrize("dim", [8, 32, 40, 56])
def test_bfloat16_rounds_to_the_nearest(dim):
    table = Table(2, dim)
    floats = np.full(bfloat16.floats_for(dim) + 1, 7, np.float32)
    table.values[0] = np.random.RandomState(0).standard_cauchy(dim)
    round_trip(table.rows, floats)
    fractions, exponents = np.frexp(table.values[0])
    assert table.values[1].tolist() == np.ldexp(np.round(fractions * 256) / 256, exponents).tolist()
    assert floats[-1] == 7


def check_word2vec_step(tolerance, lines, **options):
    """Train two steps from random weights, by the kernels and by the reference, and compare."""
    corpus, trainer = small_trainer(lines, **options)
    schedule = trainer.schedule
    randomise_weights(trainer, [trainer.table.part(0, 2 * trainer.word_count)], options["dim"])
    before = trainer.table.values[:-1].astype(np.float64)
    values = before.copy()
    accumulators = trainer.table.accumulators[:-1].astype(np.float64)
    for step in (1, 2):
        draws = schedule.draws(1, step, corpus.stretches)
        rates = trainer.rate * schedule.remaining(1, step, 2)
        expected = reference.word2vec_step(values, accumulators, trainer, draws, rates)
        assert expected[1] > 0
        assert trainer.step(1, step)() == pytest.approx(expected, rel=tolerance)
    trainer.state()
    assert np.abs(values - before).max() > 0.05
    np.testing.assert_allclose(trainer.table.values[:-1], values, atol=tolerance)
    np.testing.assert_allclose(trainer.table.accumulators[:-1], accumulators, rtol=tolerance)
    assert not trainer.table.values[-1].any()


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize(
    ("dim", "spread"), [(70, 0.2), (16, 1.0)], ids=["short rows", "rows whose steps are bounded"]
)
def test_a_glove_step_equals_the_reference(device, dim, spread, monkeypatch):
    monkeypatch.setattr(layout, "_group_count", lambda *_: 2)
    lines = zipf_lines(60, words=45)
    _, trainer = small_trainer(lines, method="glove", device=device, dim=dim, window=6, x_max=4)
    randomise_weights(trainer, trainer.sides, dim, spread)
    counts = firth.count(lines, min_count=1, window=6).matrix
    plain = reference.Glove(trainer, counts)
    if device == "cpu":
        plain.cpu_step(trainer.strata(1, 0))
    else:
        plain.gpu_step(trainer.strata(1, 0))
    assert trainer.step(1, 0)() == pytest.approx((plain.loss, counts.nnz), rel=1e-4)
    trainer.state()
    for side, expected in zip(trainer.sides, plain.values, strict=True):
        np.testing.assert_allclose(side.values[trainer.row_of_word], expected, atol=1e-4)


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("add", [False, True])
def test_sums_of_rows_equal_a_sparse_product(device, add):
    matrix = scipy.sparse.random(30, 90, 0.3, "csr", np.float32, random_state=0)
    sources, targets = Table(90, 16), Table(30, 16)
    sources.values[:] = np.random.RandomState(0).randn(90, 16)
    targets.memory[:] = 1
    if device == "cpu":
        sum_rows(ThreadPool(3), links_of(matrix), sources, targets, add)
    else:
        from firth.methods.gpu import DeviceTable, find_gpu, upload
        from firth.methods.word2vec.cuda import trainer as word2vec

        gpu = find_gpu()
        links = [upload(array, gpu) for array in links_of(matrix)]
        targets_on_gpu = DeviceTable.of(targets, gpu)
        word2vec.sum_rows(links, DeviceTable.of(sources, gpu), targets_on_gpu, add)
        targets_on_gpu.download()
    start = 1 if add else 0
    np.testing.assert_allclose(targets.values, start + matrix @ sources.values, atol=1e-5)
    assert (targets.accumulators == 1).all()


@Kernel
def _functions(xs, results):
    for start in range(0, len(xs), 16):
        x = load_lanes(xs, start)
        loss, slope = functions.logistic_loss(x)
        store_lanes(results[0], start, functions.exp(x))
        store_lanes(results[1], start, functions.log(functions.exp(x)))
        store_lanes(results[2], start, loss)
        store_lanes(results[3], start, slope)


@Kernel
def _endless(queue, started):
    phase, _ = claim(queue, 0)
    while phase < queue.phases:  # No task is ever finished.
        started[0] = 1
        phase, _ = claim(queue, phase)


def test_closing_a_pool_ends_the_kernel_that_it_runs():
    started = np.zeros(1, np.int64)
    with ThreadPool(3) as pool:
        result = pool.start(pool.run, _endless, 5, 8, started)
        while not started[0]:
            time.sleep(0.01)
    with pytest.raises(CancelledError):
        result()


def test_the_kernels_exp_log_and_logistic_are_right_to_five_digits():
    xs = np.linspace(-19, 30, 1600, dtype=np.float32)
    results = np.zeros((4, 1600), np.float32)
    _functions(xs, results)
    np.testing.assert_allclose(results[0], np.exp(xs), rtol=1e-5)
    np.testing.assert_allclose(
        results[1:], [xs, np.logaddexp(0, -xs), 1 / (1 + np.exp(xs))], atol=1e-5
    )


def test_negatives_come_as_often_as_their_weights_say():
    weights = np.array([50.0, 0, 1, 7, 20, 22])
    aliases = alias_table(weights)
    drawn = Counter(reference.negative(aliases, 5, counter) for counter in range(10_000))
    assert [drawn[word] / 100 for word in range(6)] == pytest.approx(weights, abs=0.1)


def test_an_epoch_reads_every_position_once():
    corpus, trainer = small_trainer(topic_lines(), dim=16)
    steps = [
        trainer.schedule.draws(3, step, corpus.stretches) for step in range(trainer.steps_per_epoch)
    ]
    ids = np.concatenate([draws.ids.ravel() for draws in steps])
    assert np.bincount(ids[ids >= 0]).tolist() == corpus.counts.tolist()


def test_processes_that_share_a_cache_agree_whatever_they_compile_first(topics):
    script = (
        "import firth, sys, zlib\n"
        "for dim in sys.argv[1:]:\n"
        "    model = firth.train('topics.txt', method='glove', dim=int(dim), epochs=1)\n"
        "    print(dim, zlib.crc32(model.matrix))"
    )

    def run(*dims):
        return subprocess.check_output(
            [sys.executable, "-c", script, *dims], text=True
        ).splitlines()

    apart = run("5") + run("16")
    assert run("16", "5") == apart[::-1]
