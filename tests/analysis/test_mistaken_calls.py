"""A call with the wrong kind of argument gets a message that names the cause."""

from pathlib import Path

import pytest
from corpora import topic_lines

import firth
from firth.errors import InputError


def test_a_list_in_place_of_one_thing_is_refused(model):
    with pytest.raises(InputError, match="two single words"):
        model.similarity(["a1"], ["a2"])
    with pytest.raises(InputError, match="one test set"):
        firth.evaluate(model, ["a.txt", "b.tsv"])


def test_a_result_that_cannot_be_described_is_refused(model):
    axis = firth.axis(model, "a1", "a2", ["a3"])
    with pytest.raises(InputError, match="result of compare or regress"):
        firth.describe_methods(axis)
    with pytest.raises(InputError, match="result of compare or regress"):
        firth.write_report(axis, "out.html")


def test_a_report_takes_one_set_and_is_only_a_web_page(cli, saved):
    assert cli("report", saved, "-o", "out.pdf").refused("not a .pdf file")
    Path("pairs.txt").write_text("a1 a2 9\na1 a3 1\na2 a3 5\n")
    firth.write_report(saved, "one.html", "pairs.txt")
    firth.write_report(saved, "list.html", ["pairs.txt"])
    assert Path("one.html").read_bytes() == Path("list.html").read_bytes()


def test_baskets_given_as_a_test_set_get_the_options_for_baskets():
    shop = firth.train([["tea", "milk"], ["bread", "jam"]] * 20, baskets=True, quiet=True)
    Path("baskets.csv").write_text("tea,milk\nbread,jam\n" * 5)
    with pytest.raises(InputError, match=r"--baskets.*--column and --group-by"):
        firth.evaluate(shop, "baskets.csv")


def test_a_pair_that_was_not_joined_is_not_told_to_pass_phrases(cli, topics):
    outcome = cli("passages", topics, "--words", "a1 absent", "--phrases")
    assert outcome.refused("did not join")


def test_missing_cells_are_counted_when_they_leave_too_few_groups():
    rows = [{"text": line, "year": "NA"} for line in topic_lines()[:30]]
    rows[0]["year"] = "1900"
    with pytest.raises(InputError, match="In 29 of the 30 documents"):
        firth.compare(rows, by="year", min_count=1, quiet=True)
