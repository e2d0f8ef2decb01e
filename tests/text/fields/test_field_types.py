"""A field has one type, from all of its values, by which it is selected, sliced and ordered."""

import csv
import datetime
import json
import uuid
from pathlib import Path

import pandas as pd
import pytest
from corpora import segments

import firth
from firth.analysis.bins import sliced
from firth.analysis.change.terms import terms_of
from firth.errors import FirthError, FirthWarning


def write_column(name, cells):
    """A table in which the text of each row is its number."""
    with open("rows.csv", "w", newline="", encoding="utf-8") as file:
        rows = [(cell, f"r{row}") for row, cell in enumerate(cells)]
        csv.writer(file).writerows([(name, "text"), *rows])
    return "rows.csv"


def selected(condition, cells):
    """The cells that the condition keeps, which are the same in an encoded corpus."""
    table = write_column(condition.partition("=")[0].strip("! "), cells)
    kept = segments(table, where=condition)
    assert segments(firth.encode(table, min_count=1), where=condition) == kept
    return [cells[int(text[1:])] for (text,) in kept]


def ordered(cells, name="time"):
    rows = [{"user": 1, "item": row, name: cell} for row, cell in enumerate(cells)]
    (sequence,) = segments(rows, column="item", group_by="user", order_by=name)
    return [cells[row] for row in sequence]


def slice_names(by, cells):
    table = write_column(by.replace(":", "/").partition("/")[0], cells)
    return sliced(firth.encode(table, min_count=1), by)[0]


IDS = "1234567890123456789 1234567890123456790 007 7 1e5 100000 2011 2011-A 2011B".split()
UNIX = ["1551780000", "1591092000"]  # In 2019 and in 2020.
TWEETS = ["Tue Mar 05 10:00:00 +0000 2019", "Tue Jun 02 10:00:00 +0000 2020"]


@pytest.mark.parametrize("code", IDS)
def test_an_id_selects_only_itself(code):
    assert selected(f"id={code}", IDS) == [code]


@pytest.mark.parametrize(
    ("condition", "kept", "left_out"),
    [
        ("id=1234567890123456789", ["1234567890123456789"], ["1234567890123456790"]),
        ("id=7", ["7"], ["007"]),
        ("timecode=7", ["7"], ["007"]),
        ("id=100000", ["1e+05"], ["99999"]),
        ("month=1", ["01"], ["02", "12"]),
        ("stars=4", ["4.0", "4"], ["4.5", "unrated"]),
        ("stars=9..10", ["9,5"], ["8,25"]),
        ("price=900..", ["1,200", "1,234.50", "950"], ["12.5"]),
        ("price=900..", ["1,200", "950"], ["12"]),
        ("price=900..", ["1.200", "1 234,50", "950"], ["1,5"]),
        ("price=..100", ["1,200", "2,5"], ["950"]),
        ("price=..100", ["1.234", "2.340"], ["950.000"]),
        ("price=-5..-1", ["−2", "-1"], ["0"]),
        ("price=..5", ["0", "$4.99", "-$1"], ["$1,200.00"]),
        ("time=08:00..09:30", ["08:00:00", "09:30:20"], ["09:31:00"]),
        ("time=12:00..", ["12:05 PM", "01:52 PM"], ["12:05 AM", "11:00 AM"]),
        ("price=1e3..", ["1000"], ["999"]),
        ("date=1860", ["1860-03-04", "1860"], ["1861-01-01"]),
        ("date=1860..1870", ["4 March 1870", "04/03/1870"], ["04/03/1871"]),
        ("date=1860..1870", ["c. 1860", "4 mars 1870", "1865"], ["1871?"]),
        ("datefrom=1860..1870", ["18700304"], ["18710101"]),
        ("datefrom=18700101..18700201", ["18700201"], ["18700304"]),
        ("date=1860-03..1860-05", ["1860-05-31", "4 April 1860"], ["1860-06-01"]),
        ("date=1860-03-05..1860-05", ["1860-03-05"], ["1860-03-04"]),
        ("date=..2011-10-14", ["3/1/2011 8:26", "12/1/2010"], ["12/1/2011", "12/25/2011"]),
        ("date=..2011-10-14", ["12/1/2011"], ["25/12/2011"]),
        ("date=2011-02", ["1.2.2011"], ["2.1.2011"]),
        ("date=2011-01-01..", ["1/15/2011", "1/16/11", "16-Jan-11"], ["12/31/10", "1/1/99"]),
        ("time=2011-10-15T08:00..", ["2011-10-15 09:00:00"], ["2011-10-15T07:59"]),
        ("time=..2011-2-28", ["2011-02-28 23:59:59.5"], ["2011-10-15 07:00:00"]),
        ("time=2011-10-15", ["2011-10-15T23:30-05:00"], ["2011-10-16T00:30+05:00"]),
        ("time=..2011-10-16T00:00Z", ["2011-10-16T00:30+05:00"], ["2011-10-15T23:30-05:00"]),
        ("created_at=..2019", TWEETS[:1], TWEETS[1:]),
        ("created_at=2020", TWEETS[1:], TWEETS[:1]),
        ("created_utc=2020..", UNIX[1:], ["0", UNIX[0]]),
        ("created_utc=2020-01-01..", UNIX[1:], UNIX[:1]),
        ("created_utc=1577836800..", UNIX[1:], UNIX[:1]),
        ("date=1860", ["-3471292800000"], ["1591092000000"]),
        ("zeit=2020-01-01..", UNIX[1:], UNIX[:1]),
        ("views=2000..", ["2000", "1551780000"], ["5", "1999"]),
        ("author=Mill, John", ["mill,  John"], ["Mill, James"]),
        ("author=åke", ["A\u030ake"], ["ake"]),
        ("title=1860", ["1860"], ["Letters of 1860", "1860 and after"]),
        ("author=a..m", ["Lyall"], ["Trollope"]),
        ("lang!=de,fr", ["en", ""], ["DE", "fr"]),
        ("year != 1860..1870", ["1859", "1871"], ["1860.0", "1870"]),
    ],
)
def test_where_reads_a_cell_as_its_whole_column_shows(condition, kept, left_out):
    assert selected(condition, kept + left_out) == kept
    assert selected(condition, left_out + kept) == kept


@pytest.mark.parametrize(
    ("condition", "cells", "message"),
    [
        ("date=..2011-10-14", ["12/1/2011"], "the date '12/1/2011' may have its day or its month"),
        ("date=..2011-10-14", ["12/1/2011", "25/1/2011", "1/25/2011"], "its day or its month"),
        ("date=1/1/2011..", ["12/1/2011"], "as 2011-10-15"),
        ("date=2011-02-30..", ["2011-03-01"], "neither numbers nor dates"),
        ("price=..100", ["1,234", "950"], "the price '1,234' may be 1234 or 1.234"),
        ("price=..100", ["1.200", "950"], "may be 1.200 or 1200"),
        ("price=..2000", ["1.200", "2.500"], "may be 2.500 or 2500"),
        ("price=1,000..2,000", ["1500"], "a comma separates values"),
        ("price=5..", ["12 kr", "3 kr"], "most values of price .* '12 kr'"),
        ("id=1234567890123456789", ["1.23457E+18"], "lost its last digits"),
        ("outcome=2020..", UNIX, "may hold Unix times or plain numbers"),
        ("sentiment=2020..", UNIX, "may hold Unix times or plain numbers"),
        ("zeit=2020..", UNIX, "may hold Unix times or plain numbers"),
        ("date=2011..", ["40831", "40832.5"], "its year cannot be told"),
        ("date=2017..", ["201603", "201703"], "its year cannot be told"),
        ("date=2017..", ["01032016", "25032017"], "its year cannot be told"),
        ("time=12..", ["09:58:11", "13:00:00"], "as 12:00"),
        ("month=January..March", ["June"], "a range of names is alphabetical"),
    ],
)
def test_where_names_a_column_that_can_be_read_in_two_ways(condition, cells, message):
    with pytest.raises(FirthError, match=message):
        selected(condition, cells)


def test_where_names_what_it_cannot_compare_and_what_it_never_meets():
    with pytest.warns(FirthWarning, match="leaves out 1 document whose date .* 'unknown'"):
        assert selected("date=1860-03..", ["1861-01-01", "unknown"]) == ["1861-01-01"]
    with pytest.warns(FirthWarning, match="lang!=ger leaves nothing out.*de, en"):
        assert selected("lang!=ger", ["de", "en"]) == ["de", "en"]


def test_documents_that_wait_for_their_field_s_type_come_back_whole_and_in_order():
    texts = ["One text.", ["Two", "tokens"], "Left out.", [["a"], ["b"]]]
    dates = ["1/2/2011", "2/2/2011", "1/12/2011", "2/1/2011"]
    rows = [{"text": text, "date": date} for text, date in zip(texts, dates, strict=True)]
    rows.append({"text": "Settles it.", "date": "25/1/2011"})
    assert segments(iter(rows), where="date=..2011-06") == [
        *(["one", "text"], ["Two", "tokens"], ["a"], ["b"], ["settles", "it"])
    ]
    lines = ['<text year="1860.0">', "Dogs\thund", "</text>", '<text year="1861">', "x\tx"]
    Path("c.vrt").write_text("\n".join(lines))
    (passage,) = firth.passages("c.vrt", column=2, token="lemma", where="year=1860", words="hund")
    assert passage.match == "Dogs"


@pytest.mark.parametrize(
    "cells",
    [
        ["2011-11-06 01:30:00 EDT", "2011-11-06 01:10:00 EST"],
        ["2011-11-06 01:10:00 IST", "2011-11-06 01:30:00 IST"],
        ["Tue Mar 05 2019 10:00:00 GMT+0100 (CET)", "Tue Mar 05 2019 09:30:00 GMT+0000 (GMT)"],
        ["2011-10-15", "20111016", "2011-10-17"],
        ["12/25/10 8:26", "12/26/10 8:26", "1/2/11 1:00 PM"],
        ["1/1/2011", "2/1/2011", "3/1/2011"],
        ["999", "1,000"],
        ["1234567890123456789", "1234567890123456790"],
        [1591092000000000001, 1591092000000000002],
        ["8:26", "10:01"],
        ["10/Jul/2011:13:52:00 +0200", "10/Jul/2011:12:52:00 +0000"],
        list(pd.to_timedelta([1, 3600, 86400, 10 * 86400], unit="s")),
        [datetime.timedelta(-1, 5), datetime.timedelta(0), datetime.timedelta(2)],
        TWEETS,
    ],
    ids=str,
)
def test_events_come_in_the_order_of_time(cells):
    assert ordered(cells[::-1]) == cells


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["1/2/2011", "2/1/2011"], "its day or its month first"),
        (["2011-11-06 01:30 IST", "2011-11-06 01:10 UTC"], "IST does not tell its offset"),
        (["59:10", "1:02:03"], "may be hours or minutes"),
        (["1.23457E+18", "1.23458E+18"], "lost its last digits"),
        ([1.2345678901234568e18], "lost its last digits"),
        (["2011-10-15", "2011-10-16", "soon"], "'soon' has no certain order among the other times"),
    ],
)
def test_events_with_no_certain_order_are_refused(cells, message):
    with pytest.raises(FirthError, match=message):
        ordered(cells)


def test_order_by_learns_from_the_rows_that_where_leaves_out():
    times = ["2/1/2011", "1/2/2011", "12/25/2011"]
    rows = [{"user": 1, "item": row, "time": time} for row, time in enumerate(times)]
    options = {"column": "item", "group_by": "user", "order_by": "time"}
    assert segments(rows, where="time=..2011-06", **options) == [[1, 0]]


def test_a_frame_s_own_types_are_keys_and_times():
    times = pd.to_datetime(["2011-01-02", "2011-01-01", None])
    frame = pd.DataFrame({"user": uuid.UUID(int=1), "item": ["b", "a", "c"], "time": times})
    with pytest.warns(FirthWarning, match="1 row with no time"):
        assert segments(frame, column="item", group_by="user", order_by="time") == [["a", "b"]]


YEARS = ["1900", "990", "1860", "1899", "1861"]
MONTHS = [f"{year}-{month:02}-01" for year in range(1900, 1906) for month in range(1, 13)]


@pytest.mark.parametrize(
    ("by", "cells", "names"),
    [
        ("year", YEARS, ["990", "1860", "1861", "1899", "1900"]),
        ("year/50", YEARS, ["990", "1860-1899", "1900"]),
        ("year:1900,1861", YEARS, ["990-1860", "1861-1899", "1900"]),
        ("date", MONTHS, list(map(str, range(1900, 1906)))),
        (
            "date",
            ["6/15/2011", "12/15/2010", "1/15/2011"],
            ["12/15/2010", "1/15/2011", "6/15/2011"],
        ),
        ("date:2011", ["1/2/2010", "2/1/2011"], ["2010", "2011"]),
        ("date:2011-02-15", ["1/20/2011", "3/20/2011"], ["before 2011-02-15", "from 2011-02-15"]),
        (
            "date:2011-02-15,2011-03,2011-03-01",
            ["1/20/2011", "2/28/2011", "3/1/2011"],
            ["before 2011-02-15", "2011-02-15 to 2011-02-28", "from 2011-03-01"],
        ),
        ("created_utc:2020-06", UNIX, ["before 2020-06-01", "from 2020-06-01"]),
        ("created_utc:2020", UNIX, ["2019", "2020"]),
        ("created_utc:1577836800", UNIX, UNIX),
        ("stars", ["10", "4.0", "4", "unrated"], ["4", "10", "unrated"]),
        ("price", ["1,000", "999"], ["999", "1,000"]),
        ("score/0.1", ["0.3", "0.29", "0.2"], ["0.2-0.29", "0.3"]),
        ("chapter", ["c10", "C9", "c9"], ["C9", "c10"]),
    ],
)
def test_slices_come_in_order(by, cells, names):
    assert slice_names(by, cells) == names


def test_a_regression_takes_a_time_as_a_number():
    days = [datetime.date(2020, 1, 1) + datetime.timedelta(day) for day in range(0, 360, 5)]
    seconds = [(day - datetime.date(1970, 1, 1)).days * 86400 for day in days]
    columns = []
    for cells in (days, [f"{day:%m/%d/%y}" for day in days], seconds):
        corpus = firth.encode(write_column("date", cells), min_count=1)
        (term,) = terms_of(corpus, "date", "--adjust")
        columns.append(term.column.tolist())
    assert columns[0] == columns[1] == columns[2] == sorted(set(columns[0]))


def test_of_two_headings_that_differ_in_case_the_typed_one_counts():
    Path("rows.jsonl").write_text(json.dumps({"Id": 1, "id": 2, "text": "one"}))
    assert segments("rows.jsonl", where="Id=1") == segments("rows.jsonl", where="id=2") == [["one"]]
    with pytest.raises(FirthError, match='several columns "ID"'):
        segments("rows.jsonl", where="ID=1")


def test_a_value_with_a_comma_is_not_confused_with_its_parts():
    cells = ["Korea, South", "Korea"]
    with pytest.raises(FirthError, match="as one value, and also has its parts"):
        selected("country=Korea, South", cells)
    assert selected('country="Korea, South"', cells) == cells[:1]
    assert selected('country="Korea","South"', cells) == cells[1:]
    assert segments("rows.csv", where={"country": cells[:1]}) == [["r0"]]


@pytest.mark.parametrize(
    ("by", "cells", "message"),
    [
        ("date/month", MONTHS, "write bins as date/25"),
        ("date", [f"2011-01-01 00:{minute:02}" for minute in range(60)], "Cut them at a day"),
        ("date:2011-01-15", ["1/2/2011", "3/3/2011"], "its day or its month first"),
        ("date:2011-02-30", MONTHS, "write each date as"),
        ("date:2011-01-01", MONTHS, "runs from 1900-01-01 to 1905-12-01"),
    ],
)
def test_slices_of_times_that_cannot_be_made_are_explained(by, cells, message):
    with pytest.raises(FirthError, match=message):
        slice_names(by, cells)
