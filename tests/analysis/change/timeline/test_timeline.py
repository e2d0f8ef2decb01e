"""`timeline`, on documents in which the company of one word changes in a known year."""

import json
from datetime import date, timedelta
from pathlib import Path

import numpy as np
import pytest
from corpora import dated_documents

import firth
from firth.errors import FirthWarning, InputError, SettingsError

CHANGED = list(dated_documents(1, lambda year, group: "a" if year < 25 else "b", count=60))


def with_fields(documents=CHANGED, **fields):
    """Add or replace fields. Each is a function of the document's number."""
    return [
        document | {name: value(number) for name, value in fields.items()}
        for number, document in enumerate(documents)
    ]


@pytest.fixture
def dated(model):
    def run(documents=CHANGED, **options):
        usual = {"by": "year", "words": "bank", "model": model, "quiet": True}
        return firth.timeline(documents, **usual | options)

    return run


def test_a_change_is_dated_and_shown():
    result = firth.timeline(CHANGED[::-1], by="year", dim=16, min_uses=50, quiet=True)
    bank = result[0]
    assert (bank.word, bank.when, bank.low, bank.high) == ("bank", 1925, 1925, 1925)
    assert (bank.verdict, bank.percentile, bank.uses, bank.documents) == (
        "stands out",
        100,
        240,
        60,
    )
    assert [shift.word for shift in result if shift.stands_out] == ["bank"]
    for side, topic in (("before", "a"), ("after", "b")):
        assert {word[0] for word in bank.neighbours[side]} == {topic}
        quoted = [passage for passage in bank.passages if passage.slice == side]
        assert [passage.after.strip()[0] for passage in quoted] == [topic, topic]
    for point in bank.curve:
        if not point.first < 1925 <= point.last:
            assert point.position == pytest.approx(int(point.first >= 1925), abs=0.15)
    assert sum(point.uses for point in bank.curve) == 240


def test_a_word_that_never_changes_has_no_date(dated):
    (bank,) = dated(list(dated_documents(2, count=40)))
    assert (bank.verdict, bank.low, bank.high) == ("no difference found", 1901, 1939)


def test_the_habits_of_authors_are_no_change(dated):
    def company(year, group):
        return "abbababbaaba"[year // 10]

    documents = with_fields(dated_documents(3, company, count=120), author=lambda n: f"w{n // 10}")
    result = dated(documents)
    assert (result.cluster_by, result.groups, result[0].significant) == ("author", 12, False)
    assert dated(documents, cluster_by="none")[0].significant


def test_threads_do_not_alter_the_result(dated):
    assert dated(words="bank,a1,c2", threads=1) == dated(words="bank,a1,c2", threads=3)


@pytest.mark.parametrize(
    ("value", "low", "when"),
    [
        (lambda n: f"{date(2020, 1, 1) + timedelta(7 * n):%d.%m.%Y}", "2020-06-18", "2020-06-24"),
        (lambda n: f"2020-03-01 08:{n:02}", "2020-03-01T08:24:01", "2020-03-01T08:25:00"),
        (lambda n: 1_600_000_000 + 86_400 * n, "2020-10-08", "2020-10-08"),
        (lambda n: (n - 30) / 2, -2.9, -2.5),
        (lambda n: 1900 + n // 5, 1905, 1905),
    ],
    ids=["days", "minutes", "unix", "decimals", "ties"],
)
def test_dates_come_back_in_the_field_s_units(dated, value, low, when):
    (bank,) = dated(with_fields(date=value), by="date")
    assert (bank.low, bank.when, bank.high) == (low, when, when)


def test_a_change_in_a_gap_has_the_whole_gap_as_its_interval(dated):
    result = dated(with_fields(year=lambda n: 1800 + n + (100 if n >= 25 else 0)))
    assert (result[0].low, result[0].high) == (1825, 1925)
    assert "between 1824 and 1925" in result[0].note
    assert "between 1824 and 1925" in result.summary()


def test_documents_without_a_date_are_left_out(dated):
    with pytest.warns(FirthWarning, match="6 documents have no year"):
        (bank,) = dated(with_fields(year=lambda n: 1900 + n if n % 10 else "NA"))
    assert (bank.when, bank.documents) == (1925, 54)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"by": "same"}, "same has one value"),
        ({"by": "group"}, "no numbers or dates"),
        ({"by": "year/10"}, "needs no bins"),
        ({"by": None}, "--by is needed"),
        ({"words": None, "min_uses": 10**6}, "Lower --min-uses"),
        ({"dim": 8}, "--model is trained already"),
    ],
)
def test_a_question_without_an_answer_is_refused(dated, options, message):
    with pytest.raises((InputError, SettingsError), match=message):
        dated(CHANGED[:20], **options)


def test_one_author_to_a_side_is_refused(dated):
    with pytest.raises(InputError, match=r"too few groups by author: 2.*--cluster-by none"):
        dated(with_fields(author=lambda n: "ann" if n < 25 else "bo"))


def test_a_word_in_one_document_is_named_and_not_tested(dated):
    documents = [*CHANGED, {"text": "a1 lone a2\n" * 30, "year": 1930}]
    with pytest.warns(FirthWarning, match='"lone" .all its uses are in one document'):
        assert [shift.word for shift in dated(documents, words="lone,bank")] == ["bank"]


def test_the_command_prints_and_draws(cli, saved):
    Path("dated.jsonl").write_text("\n".join(map(json.dumps, CHANGED)))
    command = ["timeline", "dated.jsonl", "--by", "year", "--words", "bank,c1", "--model", saved]
    lines = cli(*command, "-o", "bank.svg", "--title", "Banks", "--methods", code=0).out.split("\n")
    assert lines[1].split()[:4] == ["bank", "1925", "[1925,", "1925]"]
    assert lines[2].split()[:2] == ["c1", "-"]
    assert "wild cluster bootstrap" in " ".join(lines)
    assert all(text in Path("bank.svg").read_text() for text in ("Banks", "bank: 1925"))
    bank, _ = json.loads(cli(*command, "--json", code=0).out)
    assert (bank["when"], bank["stands_out"], bank["p_value"] < 1e-3) == (1925, True, True)


def test_uses_tell_two_senses_apart(model):
    found = firth.uses(CHANGED, words="Bank", model=model, quiet=True)
    is_late = np.array([int(use.fields["year"]) >= 1925 for use in found])
    assert [use.after.strip()[0] for use in found] == np.where(is_late, "b", "a").tolist()
    assert ((found.matrix @ found[-1].vector > 0.5) == is_late).all()
    assert found.rows()[0]["year"] == "1900"
