"""`regress`, on made-up documents in which the differences are known."""

import json
import random
from pathlib import Path

import numpy as np
import pytest
from corpora import TOPICS, dated_documents

import firth
from firth.errors import FirthWarning, InputError

WORDS = [f"{topic}{number}" for topic in TOPICS for number in range(10)]
SMALL = {"dim": 16, "quiet": True}


def test_random_groups_seldom_differ():
    runs = (
        firth.regress(dated_documents(seed), words=WORDS, by="group", **SMALL) for seed in range(5)
    )
    assert 0.02 < np.mean([effect.p_value < 0.05 for run in runs for effect in run]) < 0.08


def test_a_planted_difference_is_found_and_explained():
    source = dated_documents(0, lambda _, group: "ab"[group == "y"])
    result = firth.regress(source, words=["bank", *WORDS[20:40]], by="group", **SMALL)
    (bank,) = [effect for effect in result if effect.significant]
    assert (bank.word, bank.term[:5]) == ("bank", "group")
    assert 0 < bank.low < bank.effect < bank.high
    assert {group: near[0][0] for group, near in bank.neighbours.items()} == {"x": "a", "y": "b"}
    assert {(passage.slice, passage.fields["group"]) for passage in bank.passages} == {
        ("x", "x"),
        ("y", "y"),
    }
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
    assert [(row["word"], row["term"][:4], row["significant"]) for row in rows[:2]] == [
        ("bank", "grou", True),
        ("bank", "year", False),
    ]
    assert "bank" in Path("effects.svg").read_text("utf-8")
    assert cli(*command, "--csv", code=0).out.startswith("word,term,effect,low,high,p_value")
    assert "Rodriguez" in cli(*command, "--methods", code=0).out
    assert cli(*command, "--dim", 5).refused("--model is trained already")
    assert f"firth {firth.__version__}" in " ".join(cli("info", saved, "--methods").out.split())


def test_a_word_with_too_few_uses_is_named_and_the_others_are_tested():
    source = [*dated_documents(0), {"text": "a1 rare " * 6, "group": "x"}]
    with pytest.warns(FirthWarning, match='not tested: "rare"'):
        result = firth.regress(source, words="bank,rare", by="group", **SMALL)
    assert [effect.word for effect in result] == ["bank"]


def test_a_word_that_some_groups_lack_is_named_once_and_tested_in_the_others():
    without_word = [{"text": "a1 a2 " * 6, "group": group} for group in "ppqq"]
    with pytest.warns(FirthWarning, match='"bank" is tested in only 1 of 3') as caught:
        result = firth.regress(
            [*dated_documents(0), *without_word], words="bank", by="group", **SMALL
        )
    assert len(result) == 1
    assert "".join(str(warning.message) for warning in caught).count("bank") == 1
