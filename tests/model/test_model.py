"""Queries, and the model's folder."""

import copy
import difflib
import json
import multiprocessing
import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from corpora import same_model, topic_lines
from gensim.models import KeyedVectors

import firth
from firth.errors import InputError, OutputError, UnknownWordError
from firth.text.words.tokenizer import Tokenizer

ROYALS = firth.Model(
    ["man", "woman", "king", "queen", "freedom", "freedoms"],
    [[1, 0, 0], [0, 1, 0], [1, 0, 1], [0, 1, 1], [-1, -1, 0], [-2, -2, 0.1]],
    tokenizer=Tokenizer(),
)


def test_queries():
    assert ROYALS.analogy("man", "king", "woman")[0][0] == "queen"
    assert ROYALS.most_similar("Man", topn=1) == [("king", pytest.approx(0.5**0.5))]
    assert ROYALS.most_similar(np.array([3.0, 0, 0]), topn=1) == [("man", 1)]
    assert len(ROYALS.most_similar("man", topn=99)) == 5
    assert ROYALS.similarity("king", "queen") == pytest.approx(0.5)
    assert ROYALS.doesnt_match(["king", "freedom", "queen"]) == "freedom"
    assert ("KING" in ROYALS, "prince" in ROYALS, len(ROYALS)) == (True, False, 6)


def test_an_unknown_word_gets_the_nearest_spellings():
    with pytest.raises(UnknownWordError, match=r"Did you mean: freedom, freedoms\?"):
        ROYALS.most_similar("freedon")


def test_spellings_are_sought_only_when_the_message_is_read(monkeypatch):
    sought = []
    monkeypatch.setattr(difflib, "get_close_matches", lambda word, *_, **__: sought.append(word))
    with pytest.raises(KeyError) as caught:
        ROYALS["freedon"]
    assert sought == []
    assert str(caught.value) == '"freedon" is not in the model.'
    assert sought == ["freedon"]


def test_a_copy_of_the_error_has_the_whole_message():
    """An error that leaves a worker process is copied in this way."""
    with pytest.raises(UnknownWordError) as caught:
        ROYALS["freedon"]
    assert str(copy.deepcopy(caught.value)).endswith("Did you mean: freedom, freedoms?")


def test_no_topn_means_all_words():
    assert ROYALS.most_similar("man", topn=None) == ROYALS.most_similar("man", topn=5)
    assert [len(ranking) for ranking in ROYALS.most_similar_batch(["man", "king"], None)] == [5, 5]
    assert len(ROYALS.analogy("man", "king", "woman", topn=None)) == 3
    options = {"dim": 8, "epochs": 1, "quiet": True}
    shop = firth.train([["tea", "milk"], ["bread", "jam"]] * 20, baskets=True, **options)
    assert {item for item, _ in shop.recommend("tea", topn=None)} == {"milk", "bread", "jam"}
    resampled = firth.train(topic_lines(), resamples=2, **options)
    assert len(resampled.most_similar_with_intervals("a1", topn=None)) == 59


def test_gensim_gives_unseen_words_the_same_vectors_also_after_saving():
    lines = [line.replace("a", "kitchen").replace("b", "żółw") for line in topic_lines()]
    model = firth.train(lines, subwords=True, dim=16, epochs=2, quiet=True)
    model.to_gensim().save("vectors.kv")
    words = ["kitchens", "żółwie", *model.words]
    for vectors in (model.to_gensim(), KeyedVectors.load("vectors.kv")):
        np.testing.assert_allclose(vectors[words], model[words], atol=1e-4)
        assert vectors.most_similar("kitchens")[0][0] == model.most_similar("kitchens")[0][0]


@pytest.mark.skipif(not hasattr(os, "fork"), reason="this system cannot fork")
def test_a_child_that_is_forked_during_a_first_look_up_can_look_words_up():
    is_indexing, is_forked = threading.Event(), threading.Event()

    class SlowWord(str):
        def __hash__(self):
            is_indexing.set()
            is_forked.wait()
            return super().__hash__()

    slow = firth.Model([SlowWord("a")], [[1]])
    child = multiprocessing.get_context("fork").Process(
        target=firth.Model(["b"], [[1]]).index, args=("b",), daemon=True
    )
    with ThreadPoolExecutor(1) as pool:
        pool.submit(slow.find, "a")
        is_indexing.wait()
        child.start()
        is_forked.set()
    child.join(60)
    assert child.exitcode == 0


def test_embed_averages_the_known_words():
    vectors = ROYALS.embed(["The Man, the WOMAN.", "nothing known", "", None, ["king"]])
    assert vectors.tolist() == [[0.5, 0.5, 0], [0, 0, 0], [0, 0, 0], [0, 0, 0], [1, 0, 1]]


TEXTS = ["The man", "a woman", "King!"]


@pytest.mark.parametrize(
    "texts",
    [
        pd.DataFrame({"body": TEXTS}),
        pl.DataFrame({"id": [1, 2, 3], "Text": TEXTS}),
        pl.DataFrame({"body": TEXTS}).to_arrow(),
        pl.DataFrame({"body": TEXTS}).to_arrow()["body"],
        np.array(TEXTS, object)[:, None],
        [{"id": 1, "text": text} for text in TEXTS],
    ],
    ids=lambda texts: type(texts).__name__,
)
def test_embed_gives_a_row_for_each_row(texts):
    assert ROYALS.embed(texts).tolist() == ROYALS.matrix[:3].tolist()


@pytest.mark.parametrize(
    "texts",
    [
        pd.DataFrame({"a": TEXTS, "b": TEXTS}),
        {"text": TEXTS},
        [["the old man"]],
        [b"man"],
        Path("a"),
    ],
    ids=lambda texts: type(texts).__name__,
)
def test_embed_refuses_what_it_would_misread(texts):
    with pytest.raises(InputError):
        ROYALS.embed(texts)


def test_answers_follow_a_change_to_the_matrix(model):
    with pytest.raises(ValueError, match="read-only"):
        model.matrix[0] *= 100
    matrix = model.matrix.copy()
    view = matrix[:]
    view.setflags(write=False)
    reassigned = copy.copy(model)
    variants = [firth.Model(model.words, matrix), firth.Model(model.words, view), reassigned]
    before = [dict(variant.most_similar("a1", topn=None)) for variant in variants]
    matrix[7] *= 100
    reassigned.matrix = matrix
    for variant, cosines in zip(variants, before, strict=True):
        assert dict(variant.most_similar("a1", topn=None)) == pytest.approx(cosines, abs=1e-6)


def test_neighbours_agree_with_gensim_one_by_one_and_in_a_batch():
    model = firth.Model(
        [f"w{row}" for row in range(5000)], np.random.RandomState(0).randn(5000, 20)
    )
    peer = model.to_gensim()
    words = model.words[::250]
    for word, ranking in zip(words, model.most_similar_batch(words), strict=True):
        assert dict(ranking) == pytest.approx(dict(peer.most_similar(word)), abs=1e-5)
    query = ["w1", "w2"], ["w3"]
    assert dict(model.most_similar(*query)) == pytest.approx(
        dict(peer.most_similar(*query)), abs=1e-5
    )
    assert [ranking[0][0] for ranking in model.most_similar_batch(model[words])] == words


def test_a_saved_model_comes_back_whole_and_mapped(model, saved):
    loaded = firth.load(saved)
    assert same_model(loaded, model)
    for name in ("settings", "corpus", "losses", "loss_curve", "tokenizer"):
        assert getattr(loaded, name) == getattr(model, name)
    assert (loaded.counts == model.counts).all()
    assert not loaded.matrix.flags.owndata
    assert not loaded.matrix.flags.writeable
    assert firth.load(saved, limit=3).words == model.words[:3]


def test_any_key_is_kept():
    keys = ["new york", " ", "a\nb", "", "\ud800", "\0"]
    firth.Model(keys, np.eye(6)).save("model")
    assert firth.load("model").words == keys


def test_only_a_model_is_replaced_and_only_when_asked(saved):
    mapped = firth.load(saved)
    with pytest.raises(OutputError, match="--overwrite"):
        ROYALS.save(saved)
    Path(saved, "notes.txt").write_text("mine")
    ROYALS.save(saved, overwrite=True)
    assert same_model(firth.load(saved), ROYALS)
    assert len(os.listdir(saved)) == 4
    assert np.isfinite(mapped.matrix).all()
    with pytest.raises(OutputError, match="not a firth model"):
        ROYALS.save(".", overwrite=True)


@pytest.mark.parametrize("renames", range(3))
def test_a_kill_during_a_save_leaves_the_earlier_model(model, saved, renames):
    script = (
        "import firth, os, signal\n"
        f"left, replace = [0] * {renames}, os.replace\n"
        "os.replace = lambda *a: (left.pop(), replace(*a)) if left else os.kill(os.getpid(), 9)\n"
        "firth.Model(['x'], [[1]]).save('model', overwrite=True)"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == -signal.SIGKILL
    assert same_model(firth.load(saved), model)
    ROYALS.save(saved, overwrite=True)
    assert len(os.listdir(saved)) == 3


def test_a_later_format_asks_for_an_upgrade(saved):
    config = Path(saved, "config.json")
    config.write_text(json.dumps(json.loads(config.read_text()) | {"format_version": 99}))
    with pytest.raises(InputError, match="Upgrade firth"):
        firth.load(saved)


@pytest.mark.parametrize("pattern", ["words*", "arrays*", "config*"])
def test_a_damaged_model_is_refused(saved, pattern):
    (path,) = Path(saved).glob(pattern)
    path.write_bytes(path.read_bytes()[:100])
    with pytest.raises(InputError, match="damaged"):
        firth.load(saved)


def test_queries_load_nothing_heavy(saved):
    script = (
        "import sys, firth.cli.app\n"
        "firth.cli.app.app(['similar', 'model', 'a1'], standalone_mode=False)\n"
        "print({'llvmlite', 'torch', 'matplotlib', 'scipy', 'polars'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).endswith("set()\n")


@pytest.mark.parametrize("pattern", ["words*", "arrays*"])
def test_a_model_whose_bytes_were_changed_is_refused(cli, saved, pattern):
    (path,) = Path(saved).glob(pattern)
    content = path.read_bytes()
    changed = content[:-400] + bytes(400) if "arr" in pattern else content.replace(b"a1", b"zz")
    path.write_bytes(changed)
    assert cli("info", saved).refused(path.name, "has been changed")


def test_saves_at_once_leave_one_whole_model_and_a_reader_always_finds_one(saved):
    script = (
        "import firth, numpy, sys\n"
        "model = firth.Model(range(2000), numpy.full((2000, 50), int(sys.argv[1])))\n"
        "for _ in range(40): model.save('model', overwrite=True)"
    )
    writers = [subprocess.Popen([sys.executable, "-c", script, value]) for value in "123"]
    while any(writer.poll() is None for writer in writers):
        firth.load(saved)
    assert [writer.returncode for writer in writers] == [0, 0, 0]
    assert np.unique(firth.load(saved).matrix).tolist() in ([1], [2], [3])
    assert len(os.listdir(saved)) == 3


def test_of_two_saves_to_a_new_folder_only_the_first_succeeds():
    with ThreadPoolExecutor(4) as pool:
        saves = [pool.submit(ROYALS.save, "model") for _ in range(4)]
    assert sum(isinstance(save.exception(), OutputError) for save in saves) == 3
    assert same_model(firth.load("model"), ROYALS)


def test_an_output_may_be_a_link(cli, topics):
    for link, target in {"model": "disk/new", "v.txt": "disk/v.txt", "loop": "loop"}.items():
        Path(link).symlink_to(target)
    cli("train", topics, "-o", "model", "--dim", 16, "--epochs", 1, code=0)
    cli("export", "model", "-o", "v.txt", code=0)
    assert same_model(firth.load("disk/new"), firth.load("disk/v.txt"))
    for command in (["train", topics], ["encode", topics], ["export", "model"]):
        assert cli(*command, "-o", "loop").refused("links lead round in a loop")
