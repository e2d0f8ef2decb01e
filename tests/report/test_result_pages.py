"""The pages of results in real browsers: Chromium in light mode, and Firefox in dark mode."""

import copy
import dataclasses
import re
from datetime import date, timedelta
from pathlib import Path

import pytest
from browsers import SCREENS, wait_until
from corpora import dated_documents
from page_checks import (
    BROWSERS,
    checked_for_errors,
    fits_the_screen,
    is_near_the_top,
    look_up,
    map_labels,
    needs_axe,
    printed_sheets,
    running_browser,
    saved_picture,
    saved_table,
    serious_faults,
)

import firth

SMALL = {"dim": 16, "quiet": True}


@pytest.fixture(scope="module", params=BROWSERS)
def running(request, tmp_path_factory):
    downloads = tmp_path_factory.mktemp("downloads")
    yield from running_browser(request.param, downloads, is_dark=request.param == "firefox")


@pytest.fixture
def browser(running):
    yield from checked_for_errors(running)


@pytest.fixture(scope="module")
def source():
    """Of its 61 words, only `bank` changes, in 1940."""
    return list(dated_documents(1, lambda year, _: "ab"[year >= 40]))


@pytest.fixture(scope="module")
def comparison(source):
    return firth.compare(source, by="year:1920,1940", passages=1, **SMALL)


@pytest.fixture(scope="module")
def regression(source):
    return firth.regress(source, words="c1,bank", by="year:1940", **SMALL)


@pytest.fixture(scope="module")
def timeline(source):
    return firth.timeline(source, words="e4,bank", by="year", **SMALL)


@pytest.fixture(scope="module")
def pages(comparison, regression, timeline, tmp_path_factory):
    folder = tmp_path_factory.mktemp("pages")
    firth.write_report(comparison, folder / "comparison.html", words=["d1"], top=20)
    firth.write_report(regression, folder / "regression.html", passages=1)
    firth.write_report(timeline, folder / "timeline.html", passages=1, title="Ledgers")
    return folder


def marks(page):
    """Return the kinds of dot that the chosen word's pictures give it."""
    return set(page.each("#details .chart .mark", "element.getAttribute('class')"))


@pytest.mark.parametrize("screen", SCREENS)
def test_a_row_leads_to_its_word_s_heading_and_a_link_to_its_place(pages, browser, screen):
    page = browser.open(pages / "comparison.html", screen)
    assert page.text(".lead").endswith("used differently from 1900-1919 to 1940-1979: “bank”.")
    assert page.text("#asked h3") == "d1"
    page.click("#table a")
    assert page.text("#details h3") == "bank"
    assert is_near_the_top(page, "#details h3")
    assert [word[0] for word in page.texts("#details p.near a:first-child")] == ["a", "a", "b"]
    assert page.texts("#details mark") == ["bank"] * 3
    assert map_labels(page, ".near").keys() == set(
        page.texts("#details p.near")[-1][16:].split(", ")
    )

    word_address = page.address
    page.type_over("#filter", "C")
    assert sorted(page.texts("#table td:first-child a")) == [f"c{digit}" for digit in range(10)]
    page = browser.open(pages / "comparison.html", screen, page.address)
    assert 0 < page.box("#table")["top"] < page.run("return innerHeight") - 200
    page = browser.open(pages / "comparison.html", screen, word_address)
    assert is_near_the_top(page, "#details h3")
    assert fits_the_screen(page)


def test_a_word_has_one_verdict_which_its_pictures_agree_with(comparison, browser):
    # By itself this word is beyond chance, but not among so many tests.
    lucky = comparison.verdicts["e4"]._replace(p_value=0.02)
    result = dataclasses.replace(comparison, verdicts=comparison.verdicts | {"e4": lucky})
    firth.write_report(result, "report.html")
    page = browser.open("report.html", address="#word=e4")
    assert page.text("#details .finding").startswith("No difference found.")
    assert "about 2 times in 100 tries. That is not rare enough" in page.text("#details")
    assert marks(page) == {"mark"}

    look_up(page, "bank")
    assert marks(page) == {"mark standing-out"}
    assert page.text("#details .finding").startswith("Stands out.")
    assert "The clearest break comes with 1940-1979." in page.text("#details")
    assert "bank" in page.texts("#map .c1")
    name, text = saved_picture(page, "#details figure:last-child")
    assert name == "how-far-bank-has-moved-from-its-use-in-1900-1919.svg"
    assert all(part in text for part in ("Distance", "1940-1979", "“bank”: ", "0 is the same use"))


def test_the_table_sorts_saves_and_keeps_its_first_column(pages, browser):
    page = browser.open(pages / "comparison.html", "narrow")
    assert page.text("#shown") == "Showing 1 of 1."
    page.click("#show-all")
    number = page.texts("#table th button").index("Size of difference")
    for is_descending in (True, False):
        page.click(f"#sort-{number}")
        name, (headings, *rows) = saved_table(page, "#table-tools")
        sizes = [float(row[headings.index("Size of difference")]) for row in rows]
        assert (len(sizes), sizes) == (61, sorted(sizes, reverse=is_descending))
    assert name == "all-words-from-1900-1919-to-1940-1979-sorted-by-size-of-difference.csv"

    page.scroll_to("#table tbody td:last-child")
    assert page.each(".scroll", "element.scrollLeft")[0] > 300
    assert page.box("#table tbody td")["left"] == pytest.approx(page.box(".scroll")["left"], abs=1)
    explained = " ".join(page.texts("#columns dt"))
    assert all(name in explained for name in ("Verdict", "Size of difference", "By chance (p)"))


def test_every_printed_sheet_of_the_table_has_headings_and_names_the_filter(pages, browser):
    page = browser.open(pages / "comparison.html", address="#filter=c&show=all")
    sheets = printed_sheets(page)
    assert "All words, containing “c”" in " ".join(sheets)
    page = browser.open(pages / "comparison.html", address="#show=all")
    sheets = printed_sheets(page)
    assert "Showing 61 of 61" in " ".join(sheets)
    with_rows = [sheet for sheet in sheets if sheet.count("no difference") > 4]
    assert len(with_rows) > 1
    assert all("All words, from 1900-1919" in sheet for sheet in with_rows)
    assert all("Word Verdict" in sheet for sheet in with_rows)
    wait_until(lambda: page.text("#shown") == "Showing 20 of 61.")


def test_a_slice_that_never_uses_a_word_says_so(source, browser):
    source = [*source[:-1], source[-1] | {"text": source[-1]["text"] + " car" * 9}]
    firth.write_report(firth.compare(source, by="year:1940", deals=1, **SMALL), "report.html")
    page = browser.open("report.html", address="#word=car")
    assert page.texts("#details h4")[0] == "In 1900-1939 0 uses"


def test_nothing_is_painted_as_changed_between_a_model_and_itself(model, browser):
    firth.write_report(firth.compare(model, model), "report.html")
    page = browser.open("report.html", address="#word=a1")
    assert page.text(".lead").startswith("No word could be tested")
    assert page.text("#details .finding").startswith("Not tested.")
    assert (page.count("#map .c1"), marks(page)) == (0, {"mark untested"})


def test_the_regression(pages, regression, browser):
    page = browser.open(pages / "regression.html")
    assert page.text("h1") == "How words differ between 1900-1939 and 1940-1979"
    assert page.text(".lead").startswith("1 word is used differently")
    assert page.text("#details .finding").startswith("Differs, but not unusually.")
    assert "at most once in 1,000 tries" in page.text("#details")
    assert page.count("#details blockquote") == 2
    assert page.each("#pictures .chart .mark", "element.getAttribute('class')") == [
        "mark full",
        "mark",
    ]
    assert "e-" not in page.text("#table")
    look_up(page, "c1")
    assert page.text("#details .finding").startswith("No difference found.")
    look_up(page, "banks")
    assert "was not tested. This page has only the 2 words" in page.text("#details")
    page.click(".unknown a")
    assert page.text("#details h3") == "bank"

    name, text = saved_picture(page, "#pictures")
    assert name == "how-much-words-differ-between-1900-1939-and-1940-1979.svg"
    assert all(
        part in text for part in ("Size of difference", "No difference found", "95% interval")
    )
    firth.write_report(regression, "plain.html")
    assert '"match"' not in Path("plain.html").read_text("utf-8")


def test_a_regression_of_several_terms_counts_words_and_explains_its_numbers(regression, browser):
    rare, bank = regression
    rise = {"term": "age +12.5", "neighbours": {"low age": ["a1"], "high age": ["b1"]}}
    result = copy.copy(regression)
    result[:] = [rare, bank, dataclasses.replace(bank, uses=19_999, **rise)]
    firth.write_report(result, "report.html")
    page = browser.open("report.html", "narrow")
    assert [label.strip() for label in page.texts("#subsets label")] == [
        "Words that differ by more than chance (1, in 2 rows)",
        "All words (2, in 3 rows)",
    ]
    for part in ("For age, the test looks", "Where age is high", "over 20,000 uses"):
        assert page.text("#details").count(part) == 1
    page.click("#pictures .row-name ~ .row-name")
    assert page.text("#details h3") == "c1"
    assert is_near_the_top(page, "#details h3")
    assert page.texts("#details h4") == ["Between 1900-1939 and 1940-1979", "As age rises by 12.5"]
    assert page.text("#details").endswith("too few of these texts use it.")


def test_a_timeline_without_changes_goes_by_p_and_has_no_empty_columns(timeline, browser):
    steady = timeline[0]
    result = copy.copy(timeline)
    result[:] = [
        dataclasses.replace(steady, word="large", effect=0.9, p_value=0.5),
        dataclasses.replace(steady, word="unlikely", effect=0.1, p_value=0.0097),
    ]
    firth.write_report(result, "report.html")
    page = browser.open("report.html")
    assert page.texts("#table a") == ["unlikely", "large"]
    assert "about once in 100 tries" in page.text("#details")
    assert "Changed around" not in page.text("#table") + page.text("#columns")


def test_the_timeline_dates_only_the_words_that_changed(pages, timeline, browser):
    page = browser.open(pages / "timeline.html")
    assert page.text("h1") == "Ledgers"
    assert page.text(".lead").endswith("from 1900 to 1979: “bank” (1940).")
    assert page.text("#details .date").startswith("Its use changed around 1940")
    assert [word[0] for word in page.texts("#details p.near > bdi:first-of-type")] == ["a", "b"]
    assert page.texts("#details mark") == ["bank"] * 2
    assert page.count("#pictures .chart .mark") == 1
    name, text = saved_picture(page, "#details")
    assert name == "how-use-of-bank-changed-from-1900-to-1979.svg"
    assert all(part in text for part in ("Year", "1920", "earlier", "90% interval", "Ledgers"))
    _, (_, *rows) = saved_table(page, "#details")
    expected = [point.position for point in timeline[1].curve]
    assert [float(row[-1]) for row in rows] == pytest.approx(expected, abs=0.001)

    page.click("#table tbody tr:last-child a")
    assert page.text("#details .finding").startswith("No difference found.")
    assert page.count("#details .date, #details svg") == 0
    assert not re.search(r"19\d\d", page.text("#table tbody tr:last-child"))
    firth.write_report(timeline, "plain.html")
    assert '"match"' not in Path("plain.html").read_text("utf-8")


def test_a_timeline_of_a_few_months_has_dates_on_its_axis(source, browser):
    days = [date(2020, 1, 1) + timedelta(days=day) for day in range(len(source))]
    mails = [{"text": row["text"], "sent": str(day)} for row, day in zip(source, days, strict=True)]
    firth.write_report(firth.timeline(mails, words="bank", by="sent", **SMALL), "report.html")
    page = browser.open("report.html")
    assert page.text("#details .date").startswith("Its use changed around 2020-02-10")
    assert page.texts("#pictures .chart text")[:3] == ["2020-01-14", "2020-02-09", "2020-03-06"]


@needs_axe
@pytest.mark.parametrize("screen", SCREENS)
@pytest.mark.parametrize("kind", ["comparison", "regression", "timeline"])
def test_axe_finds_nothing_serious(pages, browser, kind, screen):
    assert not serious_faults(browser.open(pages / f"{kind}.html", screen, "#word=bank"))
