"""The contract of every method, on every device that is here."""

import math
from pathlib import Path

import numpy as np
import pytest
from corpora import purity, same_model, topic_lines, zipf_lines
from trainers import trainer_for

import firth
from firth.errors import DivergenceError, InputError, SettingsError
from firth.methods.svd import reference as svd
from firth.methods.svd.spec import SvdConstants
from firth.methods.trainer import LossSum
from firth.training.history import History

LEARNERS = ["skipgram", "cbow", "glove"]
CONTRACT = [
    *(pytest.param({"method": method}, id=method) for method in [*LEARNERS, "svd"]),
    pytest.param({"method": "cbow", "subwords": True}, id="subwords"),
    *(
        pytest.param(
            {"method": method, "device": "cuda"}, id=f"{method}-cuda", marks=pytest.mark.gpu
        )
        for method in LEARNERS
    ),
]
SMALL = {"dim": 16, "quiet": True}
TEN_SENTENCES = [
    "the cat chased the mouse",
    "the dog chased the cat",
    "a cat ate the fish",
    "a dog ate the bone",
    "my cat sleeps all day",
    "my dog sleeps all day",
    "we sail to paris today",
    "we sail to rome today",
    "they flew from paris yesterday",
    "they flew from rome yesterday",
]


@pytest.mark.parametrize("options", CONTRACT)
def test_words_of_a_topic_come_together_and_the_loss_falls(options):
    model = firth.train(topic_lines(), **SMALL, **options)
    assert purity(model) > 0.95
    assert model.losses[-1] < model.losses[0]
    assert len(model.loss_curve) >= len(model.losses)
    assert (model.matrix.dtype, model.matrix.shape) == (np.float32, (60, 16))


@pytest.mark.parametrize("options", CONTRACT)
def test_a_seed_gives_the_same_bytes_on_any_number_of_threads(options):
    lines = zipf_lines(9000, words=3000)
    options = SMALL | options
    if options["method"] != "svd":
        options["epochs"] = 2
    first, *others = (
        firth.train(lines, seed=7, threads=threads, **options) for threads in (4, 4, 1, 2, 7)
    )
    assert all(
        same_model(first, other) and first.loss_curve == other.loss_curve for other in others
    )
    assert not same_model(first, firth.train(lines, seed=8, **options))


@pytest.mark.parametrize("method", [*LEARNERS, "svd"])
def test_ten_sentences_teach_something(method):
    model = firth.train(TEN_SENTENCES, min_count=1, method=method, **SMALL)
    assert model.similarity("paris", "rome") > model.similarity("paris", "cat") + 0.3
    assert model.similarity("cat", "dog") > model.similarity("dog", "rome") + 0.3


@pytest.mark.parametrize("method", LEARNERS)
@pytest.mark.parametrize("text", ["a a a a a", "a b " * 40_000], ids=["one word", "two words"])
def test_a_tiny_vocabulary_does_not_diverge(method, text):
    model = firth.train([text], method=method, epochs=3, **SMALL)
    assert np.isfinite(model.matrix).all()
    assert model.matrix.any(axis=1).all()


@pytest.mark.parametrize("method", ["skipgram", "cbow"])
@pytest.mark.parametrize("threads", [1, 3])
def test_at_rate_zero_the_loss_is_six_ln_two(method, threads):
    options = {"learning_rate": 0, "negatives": 5, "epochs": 1, "threads": threads}
    model = firth.train(topic_lines(), method=method, **SMALL, **options)
    assert model.losses == [pytest.approx(6 * math.log(2), rel=1e-5)]


def test_a_tally_does_not_stall_past_two_to_the_24():
    history = History(2, [(2.0**30, 2.0**24), (1, 1)])
    assert history.losses.tolist() == [LossSum(2**30 + 1, 2**24 + 1).mean]


@pytest.mark.parametrize("method", LEARNERS)
def test_a_huge_rate_is_an_error_and_saves_nothing(method):
    with pytest.raises(DivergenceError, match="Lower --learning-rate"):
        firth.train(topic_lines(), method=method, learning_rate=1e6, output="model", **SMALL)
    assert not list(Path().iterdir())


def test_the_end_of_a_long_text_is_trained():
    fillers = " ".join(f"f{index % 50}" for index in range(12_000))
    model = firth.train([fillers + " p q" * 500], **SMALL)
    assert model.corpus["tokens"] == 13_000
    assert model.most_similar("p")[0][0] == "q"


def test_short_and_long_lines_give_the_threads_as_much_to_share():
    tokens = " ".join(zipf_lines(40_000, 5000)).split()
    for length in (4, 1000):
        starts = range(0, len(tokens), length)
        corpus = firth.encode([tokens[start : start + length] for start in starts])
        schedule = trainer_for(corpus, dim=16, subsample=1e-3, epochs=1).schedule
        assert corpus.tokens / schedule.rounds > 32 * 64


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"dim": 0}, "--dim must be at least 1"),
        ({"dim": 2049}, "--dim must be at most 2,048"),
        ({"dim": 2.5}, "whole number"),
        ({"window": -1}, "--window must be"),
        ({"method": "glove", "x_max": 0}, "--x-max must be more than 0"),
        ({"x_max": 10}, "--x-max applies to glove"),
        ({"method": "glove", "negatives": 5}, "--negatives applies to hybrid, skipgram, cbow"),
        ({"method": "svd", "epochs": 5}, "--epochs applies to"),
        ({"method": "glove", "subwords": True}, "--subwords applies to"),
        ({"learning_rate": math.nan}, "finite"),
        ({"method": "lsa"}, "one of hybrid, skipgram"),
        ({"encoding": "klingon"}, "--encoding"),
        ({"memory": "lots"}, "such as 2GB"),
        ({"freeze": True}, "only with --init"),
        ({"steps": 5}, "only with --recipe"),
        ({"workers": 2}, "only with --cluster"),
        ({"recipe": "skipgram-softmax", "negatives": 5}, "does not apply to the recipe"),
        ({"recipe": "glove-pytorch", "method": "cbow"}, "has no --method cbow"),
        ({"dims": 5}, "Try: dim"),
    ],
)
def test_a_senseless_setting_is_refused_before_any_reading(options, message):
    with pytest.raises(SettingsError, match=message):
        firth.train("missing.txt", **options)


def test_a_min_count_of_zero_keeps_every_word_that_is_used():
    documents = [{"text": "a b a", "year": 1}, {"text": "c d", "year": 2}]
    assert firth.vocab(documents, min_count=0) == firth.vocab(documents, min_count=1)
    corpus = firth.encode(documents, min_count=0)
    model = firth.train(corpus, where="year=1", min_count=0, method="svd", **SMALL)
    assert (model.words, model.settings["min_count"]) == (["a", "b"], 1)


@pytest.mark.parametrize("strays", [0, 20])
def test_lines_of_one_word_are_refused(strays):
    with pytest.raises(InputError, match=f"{strays} follow another.*next to no context"):
        firth.train(["a", "b"] * 900 + ["bank charges"] * strays)


@pytest.mark.parametrize("method", LEARNERS)
def test_baskets_of_ids_come_back_as_ids(method):
    rng = np.random.RandomState(0)
    baskets = [(rng.permutation(10)[:6] + 10 ** rng.choice([2, 12, 17])) for _ in range(900)]
    for basket in baskets[::2]:
        basket[0] = baskets[rng.randint(900)][1]
    extra = {} if method == "glove" else {"negative_exponent": -0.5}
    firth.train(np.array(baskets), method=method, window="all", output="model", **SMALL, **extra)
    model = firth.load("model")
    assert {type(word) for word in model.words} == {int}
    assert {near // 10 for near, _ in model.most_similar(10**17 + 3, topn=9)} == {10**16}


def test_a_callback_sees_each_epoch_and_can_stop_the_run():
    seen = []

    def watch(epoch):
        seen.append((epoch.number, epoch.loss, epoch.model))
        if epoch.number == 2:
            epoch.stop()

    model = firth.train(topic_lines(), epochs=9, callback=watch, **SMALL)
    assert [(number, loss) for number, loss, _ in seen] == list(enumerate(model.losses, 1))
    assert len(seen) == 2
    assert same_model(seen[1][2], model)
    assert not same_model(seen[0][2], model)


def test_svd_finds_what_an_exact_one_does():
    lines = topic_lines()
    model = firth.train(lines, method="svd", dim=6, window=4, quiet=True)
    counts = firth.count(lines, window=4).matrix
    exact = svd.vectors(counts.toarray(), 6, SvdConstants())
    # The products round their columns to 16 bits, which is within a part in 256.
    np.testing.assert_allclose(model.matrix @ model.matrix.T, exact @ exact.T, 1 / 256, atol=1e-3)


def test_subwords_give_unseen_words_vectors_and_are_saved():
    stems = dict(zip("abc", ["mountain", "kitchen", "harbour"], strict=True))
    lines = [
        " ".join(stems[word[0]] + word[1] for word in line.split())
        for line in topic_lines(topics="abc")
    ]
    model = firth.train(lines, subwords=True, output="model", **SMALL)
    assert "kitchens" not in model
    assert all(near.startswith("kitchen") for near, _ in model.most_similar("Kitchens", topn=5))
    assert firth.load("model")["harbor"].tobytes() == model["harbor"].tobytes()
    assert len(model.subwords.rows) < 400
    with pytest.raises(KeyError):
        model[""]
