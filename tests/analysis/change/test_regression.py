"""`regress`, on made-up documents in which the differences are known."""

import json
import random
from pathlib import Path

import numpy as np
import pytest
from corpora import TOPICS, dated_documents, topic_lines

import firth
from firth.analysis.change import screening
from firth.analysis.statistics import placebo
from firth.errors import FirthWarning, InputError

WORDS = [f"{topic}{number}" for topic in TOPICS for number in range(10)]
SMALL = {"dim": 16, "quiet": True}


def test_random_groups_seldom_differ(model):
    asked = {"words": WORDS, "by": "group", "model": model, "passages": 0, "quiet": True}
    runs = (firth.regress(dated_documents(seed), **asked) for seed in range(3))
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


def test_a_difference_that_comes_through_the_years_goes_when_they_are_held(model):
    def flagged(seed, **options):
        rng = random.Random(seed)
        source = dated_documents(
            seed, lambda year, _: "ab"[rng.random() < year / 80], lambda year: year / 80, 120
        )
        (bank,) = firth.regress(
            source, words="bank", model=model, passages=0, quiet=True, **options
        )
        return bank.p_value < 0.05

    assert flagged(0, by="group")
    assert flagged(0, by="year")
    assert sum(flagged(seed, by="group", adjust="year") for seed in range(5)) <= 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"words": "bnak"}, "too few uses.*bnak"),
        ({"words": "rare"}, "too few uses: 6"),
        ({"words": "lone"}, "all its uses are in one document"),
        ({"cluster_by": "twin"}, "too few groups by twin in .: 1.*--cluster-by none"),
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
    source[0]["text"] += " a1 rare" * 6 + " a1 lone" * 30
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


def documents_of_authors(has_habit):
    """Write six documents by each of 16 authors. An author with the habit swaps a1 and b1."""
    for number in range(96):
        author = number // 6
        text = "\n".join(topic_lines(30, number, "ab"))
        if has_habit(author):
            text = text.replace("a1", "@").replace("b1", "a1").replace("@", "b1")
        yield {"text": text, "hand": f"h{author}", "party": "xy"[author % 2]}


def test_the_habit_of_a_few_authors_is_not_taken_for_their_party_s(model):
    source = list(documents_of_authors(lambda author: author in (1, 3, 5)))
    asked = {"words": "a1", "by": "party", "model": model, "quiet": True}
    (by_author,) = result = firth.regress(source, **asked)
    (by_document,) = firth.regress(source, cluster_by="none", **asked)
    assert (by_author.cluster_by, by_author.units, by_author.significant) == ("hand", 16, False)
    assert (by_document.cluster_by, by_document.significant) == (None, True)
    assert "the same hand count as one unit (16 groups)" in result.summary()


def test_the_one_author_who_carries_a_difference_is_named(cli, saved):
    documents = list(documents_of_authors(lambda author: False))
    for document in documents:
        if document["hand"] == "h3":
            document["text"] += "\nb0 b2 b3 b4 b5 b6 a1 b7 b8 b9 b0 b2 b3" * 30
    Path("in.jsonl").write_text("\n".join(map(json.dumps, documents)))
    printed = cli("regress", "in.jsonl", "--words", "a1", "--by", "party", "--model", saved).out
    assert "no difference found" in printed
    assert "comes from one hand, h3" in printed


def test_a_screen_leads_with_a_lone_finding_however_few_flips_it_starts_with(model, monkeypatch):
    monkeypatch.setattr(screening, "_FLIPS_IN_A_SCREEN", 500)  # So p cannot reach 0.05 / 61.
    source = list(dated_documents(0, lambda _, group: "ab"[group == "y"]))
    result = firth.regress(source, by="group", model=model, quiet=True)
    assert len(result) == 61
    assert (result[0].word, result[0].percentile, result[0].stands_out) == ("bank", 100, True)
    assert result[0].passages


def test_a_named_word_has_the_placebo_words_that_it_has_in_a_screen(model, monkeypatch):
    monkeypatch.setattr(placebo, "PLACEBO_WORDS", 24)
    source = list(dated_documents(0, count=30))
    screen = firth.regress(source, by="group", model=model, passages=0, quiet=True)
    chosen = screen[10::40]
    words = [effect.word for effect in chosen]
    named = firth.regress(source, words=words, by="group", model=model, passages=0, quiet=True)
    assert None not in [effect.percentile for effect in named]
    assert [effect.percentile for effect in named] == [effect.percentile for effect in chosen]
