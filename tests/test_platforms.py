"""What differs between systems. `make test-platforms` also runs these on ARM and Windows."""

import dataclasses
import json
import os
import platform
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from corpora import same_model, topic_lines

import firth
from firth._compiler.target import target
from firth.methods.registry import METHODS

SMALL = {"dim": 16, "method": "svd", "quiet": True}


def run_firth(*args, **variables):
    environment = {name: value for name, value in os.environ.items() if name != "TRITON_INTERPRET"}
    command = [sys.executable, "-m", "firth", *args]
    return subprocess.run(command, env=environment | variables, input=b"", capture_output=True)


@pytest.fixture(scope="module")
def small():
    return firth.train(topic_lines(300), **SMALL)


@pytest.mark.parametrize("cpu", ["native", "avx2", pytest.param("sse2", marks=pytest.mark.slow)])
def test_the_doctor_finds_the_same_bytes_for_every_cpu(cpu):
    if cpu != "native" and (not target().is_x86 or target().instructions in (cpu, "sse2")):
        pytest.skip("this CPU has no such narrower set of instructions")
    done = run_firth("doctor", "--json", FIRTH_CPU="" if cpu == "native" else cpu)
    assert done.returncode == 0, done.stdout + done.stderr
    findings = {finding["name"]: finding["value"] for finding in json.loads(done.stdout)}
    assert all(findings[f"{name} on the CPU"].endswith("every other CPU") for name in METHODS)
    assert cpu == "native" or cpu.upper() in findings["CPU"]


def test_the_doctor_fails_on_other_bytes(cli, monkeypatch):
    wrong = {"svd": dataclasses.replace(METHODS["svd"], digest="0")}
    monkeypatch.setattr("firth.cli.doctor.METHODS", wrong)
    assert "FAULT" in cli("doctor", code=1).out


def test_models_open_where_they_were_not_saved(small):
    if "FIRTH_EXCHANGE" not in os.environ:
        pytest.skip("`make test-platforms` names the folder that the platforms share")
    folder = Path(os.environ["FIRTH_EXCHANGE"])
    small.save(folder / f"{sys.platform}-{platform.machine()}", overwrite=True)
    for other in map(firth.load, folder.iterdir()):
        assert same_model(other, small)
        assert (other.embed(["a1 b2"]) == small.embed(["a1 b2"])).all()


def test_an_open_model_can_be_saved_over(small):
    small.save("model")
    opened = firth.load("model")
    opened.save("model", overwrite=True)
    other = firth.Model(["a", "b"], np.eye(2))
    other.save("model", overwrite=True)
    assert same_model(opened, small)
    assert same_model(firth.load("model"), other)


def test_ctrl_c_leaves_a_checkpoint_to_resume_from():
    options = SMALL | {"method": "glove", "epochs": 3}
    with pytest.raises(KeyboardInterrupt):
        firth.train(
            topic_lines(300),
            output="model",
            callback=lambda _: signal.raise_signal(signal.SIGINT),
            **options,
        )
    resumed = firth.train(topic_lines(300), output="model", resume=True, **options)
    assert same_model(resumed, firth.train(topic_lines(300), **options))
    assert os.listdir() == ["model"]


def test_paths_can_be_long_and_in_any_script(small):
    folder = Path(*["Åbo 文本 " + "x" * 60] * 5)
    small.export(folder / "vectors.txt")
    firth.train(
        firth.encode(topic_lines(300), output=folder / "ids"), output=folder / "model", **SMALL
    )
    assert same_model(firth.load(folder / "model"), small)
    assert same_model(firth.load(folder / "vectors.txt"), small)
    assert same_model(firth.train(folder / "ids", **SMALL), small)


def test_patterns_are_expanded_and_pipes_carry_utf_8():
    for name, text in (("é1.txt", "自由 λόγος"), ("é2.txt", "λόγος"), ("other.txt", "no")):
        Path(name).write_text(text, "utf-8")
    done = run_firth("vocab", "é*.txt", "--min-count", "1", "--pretokenized")
    assert done.stdout.decode().split() == ["λόγος", "2", "自由", "1"]


def test_each_pattern_is_one_side_and_sets_are_expanded(cli, small):
    for seed, side in enumerate("abab"):
        Path(f"{side}{seed}.txt").write_text("\n".join(topic_lines(150, seed)))
        Path(f"set{seed}.tsv").write_text("a1 a2 9\na1 b1 1\nc1 c2 8\n")
    changes = json.loads(cli("compare", "a*.txt", "b*.txt", "--dim", 16, "--json").out)
    assert changes[0]["slices"] == ["a*.txt", "b*.txt"]
    small.save("model")
    assert len(json.loads(cli("evaluate", "model", "set*.tsv", "--json").out)) == 4


def test_wide_rows_train_though_their_kernels_need_much_stack():
    model = firth.train(topic_lines(40), method="glove", dim=1500, epochs=1, quiet=True)
    assert np.isfinite(model.matrix).all()


def test_a_missing_c_compiler_is_named(monkeypatch):
    cuda = pytest.importorskip("torch.cuda")
    from firth.methods.gpu import find_gpu

    monkeypatch.delenv("TRITON_INTERPRET", raising=False)
    monkeypatch.setattr(cuda, "is_available", lambda: True)
    monkeypatch.setattr(cuda, "get_device_capability", lambda: (9, 0))
    monkeypatch.setattr(shutil, "which", lambda _: None)
    with pytest.raises(firth.FirthError, match="Install gcc"):
        find_gpu()
