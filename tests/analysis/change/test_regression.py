"""Embedding regression, bands and à la carte vectors, by simulation."""

import json
import random
from pathlib import Path

import numpy as np
import pytest
from corpora import TOPICS, dated_documents, topic_lines
from scipy.stats import false_discovery_control

import firth
from firth._runtime.threads import ThreadPool
from firth.analysis.statistics.clustered import estimate
from firth.analysis.statistics.false_discovery import benjamini_hochberg
from firth.cooccurrence.contexts import context_moments
from firth.errors import FirthWarning, InputError

WORDS = [f"{topic}{number}" for topic in TOPICS for number in range(10)]
SMALL = {"dim": 16, "quiet": True}


@pytest.mark.parametrize("size", [0, 0.5])
def test_the_effect_is_unbiased_and_its_interval_covers(size):
    rng, results = np.random.RandomState(0), []
    for _ in range(300):
        owners = np.repeat(np.arange(60), rng.randint(1, 8, 60))
        x = (rng.rand(60) < 0.4)[owners] * 1.0
        y = 0.3 * rng.randn(60, 20)[owners] + 0.3 * rng.randn(len(owners), 20)
        y[:, 0] += size * x
        results.append(estimate(x - x.mean(), y - y.mean(axis=0), owners, rng))
    effects, lows, highs, p_values = np.transpose(results)
    assert effects.mean() == pytest.approx(size**2, abs=0.025)
    assert 0.9 < np.mean((lows <= size**2) & (size**2 <= highs)) < 0.995
    assert np.mean(p_values < 0.05) > 0.8 if size else 0.02 < np.mean(p_values < 0.05) < 0.09


def test_the_false_discovery_rate_is_scipy_s():
    p_values = np.random.RandomState(0).rand(50) ** 3
    np.testing.assert_allclose(benjamini_hochberg(p_values), false_discovery_control(p_values))


def test_groups_dealt_at_random_seldom_differ():
    runs = (
        firth.regress(dated_documents(seed), words=WORDS, by="group", **SMALL) for seed in range(5)
    )
    assert 0.02 < np.mean([own.p_value < 0.05 for run in runs for own in run]) < 0.08


def test_a_planted_difference_is_found_and_explained():
    source = dated_documents(0, lambda _, group: "ab"[group == "y"])
    result = firth.regress(source, words=["bank", *WORDS[20:40]], by="group", **SMALL)
    (bank,) = [own for own in result if own.significant]
    assert (bank.word, bank.term[:5]) == ("bank", "group")
    assert 0 < bank.low < bank.effect < bank.high
    assert {group: near[0][0] for group, near in bank.neighbours.items()} == {"x": "a", "y": "b"}
    assert {(own.slice, own.fields["group"]) for own in bank.passages} == {("x", "x"), ("y", "y")}
    assert result.to_pandas()["significant"].sum() == 1


def test_a_difference_that_comes_through_the_years_goes_when_they_are_held():
    def flagged(seed, **options):
        rng = random.Random(seed)
        source = dated_documents(
            seed, lambda year, _: "ab"[rng.random() < year / 80], lambda year: year / 80, 120
        )
        return firth.regress(source, words="bank", **options | SMALL)[0].p_value < 0.05

    assert all(flagged(seed, by="group") and flagged(seed, by="year") for seed in range(2))
    assert sum(flagged(seed, by="group", adjust="year") for seed in range(10)) <= 2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"words": "bnak"}, "too few uses.*bnak"),
        ({"words": "rare"}, "too few uses: 6"),
        ({"by": "party"}, 'no field or column "party"'),
        ({"by": "same"}, "same has 1 different value"),
        ({"adjust": "same"}, "--adjust needs 2"),
        ({"adjust": "twin"}, "group cannot be told apart from twin"),
        ({"by": "year:1940", "adjust": "year"}, "cannot be told apart"),
        ({"by": "year:1901"}, "only one document"),
    ],
    ids=str,
)
def test_bad_questions_are_named(options, message):
    source = list(dated_documents(0))
    source[0]["text"] += " a1 rare" * 6
    with pytest.raises(InputError, match=message):
        firth.regress(source, **{"words": "bank", "by": "group"} | options | SMALL)


def test_the_command(cli, saved):
    lines = map(json.dumps, dated_documents(0, lambda _, group: "ab"[group == "y"]))
    Path("in.jsonl").write_text("\n".join(lines))
    command = "regress", "in.jsonl", "--words", "bank,a1", "--by", "group,year", "--model", saved
    rows = json.loads(cli(*command, "--json", "-o", "effects.svg", code=0).out)
    assert [(own["word"], own["term"][:4], own["significant"]) for own in rows[:2]] == [
        ("bank", "grou", True),
        ("bank", "year", False),
    ]
    assert "bank" in Path("effects.svg").read_text("utf-8")
    assert cli(*command, "--csv", code=0).out.startswith("word,term,effect,low,high,p_value")
    assert "Rodriguez" in cli(*command, "--methods", code=0).out
    assert cli(*command, "--dim", 5).refused("--model is trained already")
    assert f"firth {firth.__version__}" in " ".join(cli("info", saved, "--methods").out.split())


def test_chance_steps_stay_in_the_band_and_a_real_one_leaves_it():
    source = list(dated_documents(1, lambda year, _: "ab"[year >= 60]))
    result = firth.compare(source, by="year/20", **SMALL)
    steps = [own for change in result.paths(WORDS) for own in change.beyond_chance[1:]]
    assert 0.9 <= 1 - np.mean(steps) <= 0.995
    assert result.paths("bank")[0].beyond_chance[-1]
    assert result.paths("bank").to_polars()["slice"].to_list() == result.names
    assert "must move by" in result.summary()


def test_slices_of_noise_say_so_and_list_nothing(cli):
    rng = np.random.RandomState(0)
    texts = (" ".join(f"w{own}" for own in rng.randint(300, size=300)) for _ in range(30))
    Path("in.jsonl").write_text(
        "\n".join(json.dumps({"text": own, "n": at}) for at, own in enumerate(texts))
    )
    said = cli("compare", "in.jsonl", "--by", "n/15", "--dim", 16, code=0).out
    assert said.startswith("Nothing can be concluded")
    assert "regress" in said


def test_the_moments_of_contexts_equal_a_plain_sum():
    corpus = firth.encode(topic_lines(300))
    matrix = np.random.RandomState(0).randn(len(corpus.words), 5).astype(np.float32)
    sums, sizes, ids = np.zeros(matrix.shape), np.zeros(len(matrix)), corpus.read()
    for segment in np.split(ids, np.flatnonzero(ids < 0)):
        for at, word in enumerate(words := segment[1:].tolist()):
            near = words[max(at - 6, 0) : at] + words[at + 1 : at + 7]
            sums[word], sizes[word] = sums[word] + matrix[near].sum(axis=0), sizes[word] + len(near)
    means = sums / sizes[:, None]
    expected = (means.T * np.log(corpus.counts)) @ np.hstack([means, matrix])
    found = context_moments(corpus, matrix, ThreadPool(2), 10**9)
    np.testing.assert_allclose(found, expected, rtol=1e-3, atol=1e-3)


def test_a_new_word_or_phrase_lands_among_its_company(cli, model, saved):
    texts = ["c1 c2 Big Zorp c3.", "c4 big zorp, c5 unknown c6", "a1 zorp a2"]
    for own in (
        firth.load(saved),
        firth.Model(model.words, model.matrix, tokenizer=model.tokenizer),
    ):
        inferred = firth.infer(own, "big zorp", texts, topn=5)
        assert (inferred.uses, {near.word[0] for near in inferred.neighbours}) == (2, {"c"})
    Path("uses.txt").write_text("\n".join(texts))
    assert (
        json.loads(cli("infer", saved, "big zorp", "uses.txt", "--json").out)[0]["word"][0] == "c"
    )
    assert cli("infer", saved, "wug", "uses.txt").refused("does not occur")
    with pytest.warns(FirthWarning, match="not tested"):
        firth.regress(
            [*dated_documents(0), {"text": "a1 rare " * 6, "group": "x"}],
            words="bank,rare",
            by="group",
            **SMALL,
        )
