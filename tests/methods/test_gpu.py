"""Training on a GPU, and its refusals. `test_kernels.py` checks the kernels' arithmetic."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from corpora import purity, same_model, topic_lines
from places import SUPPORT

import firth
from firth.errors import ResourceError, SettingsError

pytest.importorskip("torch.cuda")
pytest.importorskip("triton")

SMALL = {"dim": 16, "device": "cuda", "quiet": True, "min_count": 1}


@pytest.mark.parametrize(
    "options",
    [
        {"method": "skipgram", "subsample": 0, "epochs": 2, "window": 3, "negatives": 3},
        {"method": "cbow", "subsample": 0, "epochs": 2, "window": 3, "learning_rate": 0.08},
        {"method": "glove", "epochs": 8},
    ],
    ids=lambda options: options["method"],
)
@pytest.mark.slow
def test_a_small_model_trains_end_to_end(options):
    model = firth.train(topic_lines(130, topics="ab"), output="model", **SMALL, **options)
    assert model.losses[-1] < model.losses[0]
    assert purity(firth.load("model")) > 0.9


def test_subwords_learn_as_on_the_cpu():
    lines = ["ab abc b ab c abc"] * 5
    options = SMALL | {"method": "cbow", "subwords": True, "subsample": 0, "epochs": 1}
    on_gpu = firth.train(lines, **options)
    on_cpu = firth.train(lines, **options | {"device": "cpu"})
    assert on_gpu.subwords.rows.any()
    assert on_gpu.subwords.rows == pytest.approx(on_cpu.subwords.rows, abs=1e-2)
    assert on_gpu.matrix == pytest.approx(on_cpu.matrix, abs=1e-2)


def test_strata_that_do_not_fit_are_streamed_with_the_same_result(monkeypatch):
    lines = topic_lines(40, topics="a")
    options = SMALL | {"method": "glove", "epochs": 2}
    resident = firth.train(lines, **options)
    monkeypatch.setattr("firth.methods.glove.cuda.free_memory", lambda _: 0)
    assert same_model(firth.train(lines, **options), resident)


def test_a_corpus_that_does_not_fit_is_streamed_with_the_same_result(monkeypatch):
    lines = ["ab abc b ab c abc"] * 3
    options = SMALL | {"method": "skipgram", "subsample": 0.1, "epochs": 1}
    resident = firth.train(lines, **options)
    monkeypatch.setattr("firth.methods.word2vec.cuda.trainer.free_memory", lambda _: 0)
    assert same_model(firth.train(lines, **options), resident)


def test_without_a_gpu_there_is_an_error_and_no_fall_back(cli, topics, monkeypatch):
    monkeypatch.delenv("TRITON_INTERPRET", raising=False)
    monkeypatch.setattr("torch.cuda.is_available", lambda: False)
    assert cli("train", topics, "-o", "m", "--device", "cuda").refused("CUDA", "--device cpu")
    assert not Path("m").exists()


def test_without_the_extra_the_error_names_it(cli, topics, monkeypatch):
    monkeypatch.setitem(sys.modules, "triton", None)
    assert cli("train", topics, "-o", "m", "--device", "cuda").refused("triton", '".[gpu]"')


def test_weights_that_do_not_fit_are_refused_with_the_figures(monkeypatch):
    with pytest.raises(SettingsError, match="--dim is at most"):
        firth.train(topic_lines(), **SMALL | {"dim": 2000})
    monkeypatch.setattr("firth.methods.gpu.free_memory", lambda _: 0)
    with pytest.raises(ResourceError, match=r"need \d+ MB, and the GPU has 0 MB"):
        firth.train(topic_lines(), **SMALL)


@pytest.mark.parametrize("capability", [pytest.param(80, marks=pytest.mark.slow), 90])
def test_every_kernel_compiles_for_300_dimensions_without_spills(capability):
    compiled = subprocess.run(
        [sys.executable, SUPPORT / "compile_gpu.py", str(capability)],
        env=os.environ | {"TRITON_INTERPRET": "0", "TRITON_CACHE_DIR": "triton"},
        capture_output=True,
        text=True,
    )
    assert compiled.returncode == 0, compiled.stderr
    assert compiled.stdout == "apply_round gradient_round score_round subsample sum_rows sweep\n"


@pytest.mark.gpu
@pytest.mark.parametrize(
    "options", [{"recipe": "glove-pytorch", "epochs": 20}, {"recipe": "skipgram-softmax"}]
)
def test_recipes_repeat_on_a_gpu(options):
    first, second = (firth.train(topic_lines(), **SMALL, **options) for _ in range(2))
    assert same_model(first, second)
    assert first.losses[-1] < first.losses[0]
