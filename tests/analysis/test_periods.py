"""Joining the bins that hold little text to their neighbours."""

import pytest

import firth
from firth.analysis.bins import periods


def periods_of(years, by):
    return periods(firth.encode([{"text": "a b", "year": year} for year in years], quiet=True), by)


@pytest.mark.parametrize(
    ("years", "by", "names"),
    [
        (range(1790, 2022), "year/75", ["1790-1874", "1875-1949", "1950-2021"]),
        (range(1790, 2022), "year:1800,1900", ["1790-1799", "1800-1899", "1900-2021"]),
        (range(1799, 1850), "year/50", ["1799", "1800-1849"]),
        (range(-51, 50), "year/50", ["-51--1", "0-49"]),
        ([*range(0, 20), 95, *range(100, 120)], "year/10", ["0-9", "10-19", "95-109", "110-119"]),
    ],
    ids=["stub", "chosen cuts", "two remain", "negative", "gap"],
)
def test_a_stub_joins_its_nearest_neighbour(years, by, names):
    assert periods_of(years, by).names == names


def test_joins_and_gaps_are_told():
    _, labels, notes = periods_of([9, *range(10, 20), *range(40, 50)], "year/10")
    assert labels.tolist() == [0] * 11 + [1] * 10
    assert "9 and 10-19 were joined as 9-19" in notes[0]
    assert "between 19 and 40" in notes[1]
