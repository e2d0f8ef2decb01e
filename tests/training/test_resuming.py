"""A run is never lost."""

import errno
import os
import re
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from corpora import same_model, topic_lines, zipf_lines

import firth
from firth._io import folders
from firth.errors import DivergenceError, OutputError, SettingsError
from firth.methods.glove import cpu as glove
from firth.methods.job import Job
from firth.methods.trainer import LossSum
from firth.training import resampling
from firth.training.checkpoints import Checkpoints

SMALL = {"dim": 16, "quiet": True, "output": "model"}


def interrupt_at(monkeypatch, step):
    """Send a real Ctrl-C while that step of the loop runs."""
    calls = iter(range(1, 10**9))

    def is_due(_):
        if next(calls) == step:
            signal.raise_signal(signal.SIGINT)
        return False

    monkeypatch.setattr(Checkpoints, "is_due", is_due)


@pytest.mark.parametrize(
    ("options", "step"),
    [
        ({"method": "skipgram", "epochs": 4}, 40),
        ({"method": "cbow", "epochs": 4, "subwords": True}, 33),
        ({"method": "glove", "epochs": 4}, 2),
        ({"method": "glove", "epochs": 4}, 4),
        ({"method": "glove", "epochs": 4, "resamples": 3}, 11),
        ({"method": "glove", "epochs": 2, "device": "cuda", "max_vocab": 9}, 2),
        ({"method": "cbow", "epochs": 1, "device": "cuda", "max_tokens": 400, "subsample": 0}, 3),
        ({"method": "svd"}, 3),
        ({"recipe": "glove-pytorch", "epochs": 4}, 3),
        ({"recipe": "skipgram-softmax", "steps": 50}, 20),
    ],
    ids=str,
)
def test_ctrl_c_then_resume_gives_the_unbroken_bytes(options, step, monkeypatch, capsys):
    unbroken = firth.train(topic_lines(), **SMALL | options | {"output": None})
    interrupt_at(monkeypatch, step)
    threads = 1 if "resamples" in options else 2  # Side by side, they have no steps to save.
    with pytest.raises(KeyboardInterrupt):
        firth.train(topic_lines(), threads=threads, **SMALL | options)
    assert os.listdir() == ["model.checkpoint"]
    resumed = firth.train(
        topic_lines(), threads=2 * threads - 1, resume=True, **SMALL | options | {"quiet": False}
    )
    assert "resuming after step" in capsys.readouterr().err
    assert same_model(resumed, unbroken)
    assert resumed.loss_curve == unbroken.loss_curve
    assert resumed.resamples is None or (resumed.resamples == unbroken.resamples).all()
    assert os.listdir() == ["model"]


def test_a_checkpoint_is_left_alone_unless_the_same_run_resumes(monkeypatch):
    interrupt_at(monkeypatch, 5)
    with pytest.raises(KeyboardInterrupt):
        firth.train(topic_lines(), **SMALL)
    before = sorted(os.listdir("model.checkpoint"))
    with pytest.raises(OutputError, match="Pass --resume"):
        firth.train(topic_lines(), overwrite=True, **SMALL)
    with pytest.raises(SettingsError, match="was made with --seed 1, not 2"):
        firth.train(topic_lines(), resume=True, seed=2, **SMALL)
    with pytest.raises(SettingsError, match="another corpus"):
        firth.train(topic_lines()[::-1], resume=True, **SMALL)
    assert sorted(os.listdir("model.checkpoint")) == before


def test_resume_starts_afresh_and_accepts_its_own_finished_model():
    first = firth.train(topic_lines(), resume=True, epochs=1, **SMALL)
    assert same_model(firth.train(topic_lines(), resume=True, epochs=1, **SMALL), first)
    with pytest.raises(OutputError, match="--overwrite"):
        firth.train(topic_lines(), resume=True, epochs=2, **SMALL)


@pytest.mark.parametrize(
    "stop_signal",
    [
        signal.SIGKILL,
        signal.SIGINT,
        pytest.param(signal.SIGTERM, marks=pytest.mark.slow),
        pytest.param(signal.SIGHUP, marks=pytest.mark.slow),
    ],
)
def test_a_real_run_is_killed_and_resumed(stop_signal):
    Path("text.txt").write_text("\n".join(zipf_lines(20_000)))
    command = [sys.executable, "-m", "firth", "train", "text.txt", "-o", "model", "--dim", "16"]
    command += ["--method", "skipgram", "--epochs", "30", "--subsample", "0"]
    unbroken = firth.train(
        "text.txt", method="skipgram", dim=16, epochs=30, subsample=0, quiet=True
    )
    early = "import firth.training.checkpoints as c, firth.__main__ as m\n"
    early += "c._GUESSED_SECONDS = 0; m.main()"
    first = [sys.executable, "-c", early, *command[3:], "--threads", "1"]
    with subprocess.Popen(first, stderr=subprocess.PIPE, text=True) as run:
        while run.poll() is None and not Path("model.checkpoint/config.json").exists():
            time.sleep(0.01)
        run.send_signal(stop_signal)
        said = run.stderr.read()
    assert run.returncode == (130 if stop_signal == signal.SIGINT else -stop_signal)
    assert "Traceback" not in said
    assert stop_signal == signal.SIGKILL or "--resume" in said
    assert (
        "resuming"
        in subprocess.run([*command, "--resume"], check=True, capture_output=True, text=True).stderr
    )
    assert same_model(firth.load("model"), unbroken)


def test_a_full_disk_keeps_the_last_checkpoint(monkeypatch):
    options = SMALL | {"method": "glove", "epochs": 5}
    unbroken = firth.train(topic_lines(), **options | {"output": None})
    writes = []
    write = folders.write_arrays

    def fill_up(path, arrays):
        write(path, arrays)
        if "weights" in arrays:
            writes.append(path)
        if len(writes) == 3:
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Checkpoints, "is_due", lambda _: True)
    monkeypatch.setattr(folders, "write_arrays", fill_up)
    with pytest.raises(OutputError, match="No space left"):
        firth.train(topic_lines(), **options)
    assert len(set(os.listdir("model.checkpoint")) - {"precomputed"}) == 3
    assert same_model(firth.train(topic_lines(), resume=True, **options), unbroken)


def test_a_leap_of_the_loss_stops_the_run_and_keeps_the_last_checkpoint(monkeypatch):
    step = glove.CpuGloveTrainer.step

    def leap(self, epoch, number):
        tally = step(self, epoch, number)()
        return lambda: LossSum(tally.loss * (1000 if epoch == 2 else 1), tally.predictions)

    monkeypatch.setattr(Checkpoints, "is_due", lambda _: True)
    monkeypatch.setattr(glove.CpuGloveTrainer, "step", leap)
    with pytest.raises(DivergenceError, match="leapt"):
        firth.train(topic_lines(), method="glove", epochs=5, **SMALL)
    with folders.read_folder(Path("model.checkpoint"), "checkpoint") as contents:
        assert len(contents.arrays["tallies"]) == 2


def test_a_process_exits_after_any_number_of_failed_runs(topics):
    script = """
import firth
def fail(epoch): raise ValueError
for run in range(60):
    options = {"learning_rate": 1e6} if run % 3 else {"callback": fail}
    try: firth.train("topics.txt", dim=16, threads=4, quiet=True, **options)
    except (firth.FirthError, ValueError): print("caught")
"""
    said = subprocess.check_output([sys.executable, "-c", script], text=True, timeout=120)
    assert said.split() == ["caught"] * 60


@pytest.mark.parametrize("stop", ["SIGTERM", "closed pipe"])
def test_a_stop_before_any_periodic_save_leaves_a_checkpoint(topics, stop):
    # The callback waits for this test, so that the run cannot end first.
    script = (
        "import firth, sys\n"
        "def wait(epoch): print(flush=True); sys.stdin.readline()\n"
        "firth.train('topics.txt', dim=16, epochs=5, output='model', callback=wait)"
    )
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([sys.executable, "-c", script], **pipes) as run:
        run.stdout.readline()
        if stop == "SIGTERM":
            run.terminate()
        else:
            run.stderr.close()
            run.stdin.close()
        assert run.wait(60) != 0
    assert sorted(os.listdir()) == ["model.checkpoint", topics]
    resumed = firth.train(topics, epochs=5, resume=True, **SMALL)
    assert same_model(resumed, firth.train(topics, epochs=5, **SMALL | {"output": None}))


def test_a_stop_between_resamples_keeps_the_finished_ones(monkeypatch, capsys):
    options = SMALL | {"epochs": 1, "resamples": 3, "threads": 1}
    resample = resampling.resample
    unbroken = firth.train(topic_lines(), **options | {"output": None})

    def stop_at_the_last(corpus, units, seed, number, budget):
        if number == 2:
            signal.raise_signal(signal.SIGINT)
        return resample(corpus, units, seed, number, budget)

    monkeypatch.setattr(resampling, "resample", stop_at_the_last)
    with pytest.raises(KeyboardInterrupt):
        firth.train(topic_lines(), **options)
    monkeypatch.setattr(resampling, "resample", resample)
    resumed = firth.train(topic_lines(), resume=True, **options | {"quiet": False})
    assert re.findall(r"resample (\d)", capsys.readouterr().err) == ["3"]
    assert (resumed.resamples == unbroken.resamples).all()


def test_a_program_s_own_handler_is_called_and_the_run_goes_on(monkeypatch):
    calls = []
    signal.signal(signal.SIGINT, lambda *_: calls.append("handled"))
    interrupt_at(monkeypatch, 5)
    try:
        firth.train(topic_lines(), epochs=1, **SMALL)
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)
    assert (calls, os.listdir()) == (["handled"], ["model"])


def test_runs_with_one_output_take_turns(monkeypatch):
    monkeypatch.setattr(Checkpoints, "is_due", lambda _: True)

    def run(seed):
        return firth.train(topic_lines(), epochs=1, seed=seed, overwrite=True, **SMALL)

    with ThreadPoolExecutor(3) as pool:
        models = list(pool.map(run, range(3)))
    assert sum(same_model(firth.load("model"), model) for model in models) == 1
    assert os.listdir() == ["model"]


@pytest.mark.parametrize("method", ["glove", "hybrid"])
@pytest.mark.parametrize("is_damaged", [False, True])
def test_a_resumed_run_counts_again_only_if_its_counts_are_damaged(method, is_damaged, monkeypatch):
    def stop(epoch):
        raise KeyboardInterrupt

    options = {"method": method, "dim": 16, "epochs": 3, "quiet": True}
    whole = firth.train(topic_lines(), **options)
    with pytest.raises(KeyboardInterrupt):
        firth.train(topic_lines(), output="model", callback=stop, **options)
    if is_damaged:
        next(Path("model.checkpoint/precomputed").glob("arrays*")).write_text("damage")
    counted = []
    cells = Job.cells

    def recording_cells(job):
        counted.append(job)
        return cells(job)

    monkeypatch.setattr(Job, "cells", recording_cells)
    resumed = firth.train(topic_lines(), output="model", resume=True, **options)
    assert resumed.matrix.tobytes() == whole.matrix.tobytes()
    assert len(counted) == (1 if is_damaged else 0)
    assert not Path("model.checkpoint").exists()


def test_resamples_side_by_side_survive_a_stop_and_give_the_same_bytes(monkeypatch, capsys):
    options = SMALL | {"epochs": 1, "resamples": 6}
    resample = resampling.resample
    alone = firth.train(topic_lines(), threads=1, **options | {"output": None})

    def stop_at_the_last(corpus, units, seed, number, budget):
        if number == 5:
            raise KeyboardInterrupt
        return resample(corpus, units, seed, number, budget)

    with monkeypatch.context() as patch:
        patch.setattr(resampling, "resample", stop_at_the_last)
        with pytest.raises(KeyboardInterrupt):
            firth.train(topic_lines(), threads=3, **options)
    resumed = firth.train(topic_lines(), resume=True, **options | {"quiet": False})
    assert re.findall(r"resample (\d)", capsys.readouterr().err) == ["6"]
    assert resumed.resamples.tobytes() == alone.resamples.tobytes()
