"""The command as a user runs it: from text to answers, and its refusals."""

import csv
import io
import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from corpora import dated_documents

import firth
from firth.cli import output


def test_training_reports_its_progress_on_standard_error_unless_it_is_quiet(cli, topics):
    command = "train", topics, "-o", "model", "--dim", 16, "--epochs", 3
    trained = cli(*command, code=0)
    assert trained.out == ""
    assert "epoch 3/3  loss" in trained.err
    assert "tokens/s" in trained.err
    assert json.loads(cli("info", "model", "--json", code=0).out)["settings"]["epochs"] == 3
    assert cli(*command, "--overwrite", "--quiet", code=0).err == ""


def test_queries_answer_from_a_saved_model(cli, saved):
    assert cli("similar", saved, "A1", code=0).out.startswith("a")
    answers = json.loads(cli("analogy", saved, "a1", "a2", "b1", "--json", code=0).out)
    assert answers[0]["word"].startswith("b")
    assert "fingerprint" in cli("info", saved, code=0).out


def test_vocab_prints_what_the_library_gives(cli, topics):
    assert json.loads(cli("vocab", topics, "--json", code=0).out) == firth.vocab(topics)


def test_an_exported_file_answers_queries(cli, model, saved):
    cli("export", saved, "-o", "vectors.txt", "--max-vocab", 5, code=0)
    neighbours = cli("similar", "vectors.txt", model.words[0], code=0).out.splitlines()
    assert {line.split()[0] for line in neighbours} == set(model.words[1:5])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "there is no file or folder text.txt"),
        (b"", "there are no words in text.txt"),
        (bytes(range(256)), "text.txt is not UTF-8"),
        (b"\0\1\2" * 9, "text.txt holds NUL bytes"),
        (b"too few words", "no word occurs 5 times in text.txt (3 tokens). Lower --min-count"),
    ],
)
def test_a_bad_corpus_gets_one_message_and_no_output(cli, content, message):
    if content is not None:
        Path("text.txt").write_bytes(content)
    assert cli("train", "text.txt", "-o", "model").refused(f"Error: {message}")
    assert set(os.listdir()) <= {"text.txt"}


def test_the_output_is_checked_before_the_corpus_is_read(cli, saved, topics):
    assert cli("train", "missing.txt", "-o", saved).refused("model exists", "--overwrite")
    assert cli("train", "missing.txt", "-o", topics, "--overwrite").refused("is a file")
    assert cli("train", "missing.txt", "-o", f"{topics}/model").refused("cannot write")
    assert cli("train", saved, "-o", "other").refused("is a model, not a corpus")


def test_bad_queries(cli, saved):
    assert cli("similar", saved, "a11").refused('"a11" is not in the model. Did you mean: a1')
    assert cli("similar", "nowhere", "a").refused("there is no model at nowhere")
    assert cli("export", saved, "-o", "x", "--format", "npy").refused("one of word2vec")


def test_words_stay_text_in_a_spreadsheet_and_a_terminal(cli):
    firth.Model(["a", "=1+1", "-x", "@y", "b;=2", "\x1b[2J"], np.ones((6, 2))).save("model")
    rows = list(csv.reader(io.StringIO(cli("similar", "model", "a", "--csv", code=0).out)))
    assert [row[0] for row in rows] == ["word", "'=1+1", "'-x", "'@y", "b;'=2", "\\x1b[2J"]
    assert "\x1b" not in cli("similar", "model", "a", code=0).out


def test_two_runs_in_one_folder_do_not_clash(topics):
    command = [sys.executable, "-m", "firth", "train", topics, "--dim", "16", "--method", "glove"]
    runs = [subprocess.Popen([*command, "-o", name]) for name in "ab"]
    assert [run.wait() for run in runs] == [0, 0]
    assert sorted(os.listdir()) == ["a", "b", topics]
    assert sorted(os.listdir("a")) == sorted(os.listdir("b"))


@pytest.mark.parametrize("redirection", [">&-", "--json >&-", ">/dev/full"])
def test_an_output_that_takes_nothing_gets_one_line(saved, redirection):
    command = f"'{sys.executable}' -m firth similar {saved} a1 {redirection}"
    buffered = os.environ | {"PYTHONUNBUFFERED": ""}
    run = subprocess.run(command, shell=True, capture_output=True, text=True, env=buffered)
    assert (run.returncode, run.stderr[:7], run.stderr.count("\n")) == (1, "Error: ", 1)


@pytest.mark.filterwarnings("ignore::firth.errors.FirthWarning")
@pytest.mark.parametrize("command", ["compare", "regress"])
def test_a_closed_pipe_does_not_lose_the_file(cli, monkeypatch, command):
    def closed(*_, **__):
        raise BrokenPipeError

    Path("in.jsonl").write_text("\n".join(map(json.dumps, dated_documents(0, count=30))))
    monkeypatch.setattr(output, "print", closed, raising=False)
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), "utf-8"))
    options = "--by", "group", "--words", "bank", "--dim", 8, "--quiet"
    assert cli(command, "in.jsonl", *options, "-o", "out.png").code != 0
    assert Path("out.png").exists()
