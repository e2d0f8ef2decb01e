"""Older Excel files and OpenDocument spreadsheets are tables like any other."""

import datetime
import zipfile
from pathlib import Path

import pytest
import xlwt
from corpora import segments
from file_writers import write_ods, write_xls

import firth
from firth.errors import InputError

WRITERS = {"a.xls": write_xls, "a.ods": write_ods}


@pytest.mark.parametrize("name", WRITERS)
def test_whole_numbers_stay_whole(name):
    WRITERS[name](name, [["order", "item"], [1, 7], [1, 8.5], [2, 7], [2, "x"]])
    baskets = segments(name, column="item", group_by="order")
    assert list(map(sorted, baskets)) == [["7", "8.5"], ["7", "x"]]


@pytest.mark.parametrize("name", WRITERS)
def test_a_workbook_may_hold_the_metadata(name):
    WRITERS[name](name, [["file", "year"], ["a.txt", 1900], ["b.txt", 2000]])
    Path("a.txt").write_text("a b")
    Path("b.txt").write_text("c d")
    assert segments("*.txt", metadata=name, where="year=2000") == [["c", "d"]]


def test_a_small_file_may_not_fill_the_memory():
    write_ods("a.ods", [["text"] * 100], 'table:number-rows-repeated="900000"')
    with pytest.raises(InputError, match="would fill the memory"):
        segments("a.ods")


def test_a_date_in_an_old_workbook_is_a_date():
    book = xlwt.Workbook()
    sheet = book.add_sheet("S")
    for row, cells in enumerate([("text", "day"), ("a b", datetime.date(2011, 10, 15))]):
        sheet.write(row, 0, cells[0])
        sheet.write(row, 1, cells[1], xlwt.easyxf(num_format_str="D/M/YY"))
    book.save("a.xls")
    assert next(firth.encode("a.xls", min_count=1).fields())["day"] == "2011-10-15"


def test_an_ods_file_may_lack_its_mimetype():
    write_ods("whole.ods", [["text"], ["boats leave"]])
    with zipfile.ZipFile("whole.ods") as whole, zipfile.ZipFile("a.ods", "w") as archive:
        for name in set(whole.namelist()) - {"mimetype"}:
            archive.writestr(name, whole.read(name))
    assert segments("a.ods") == [["boats", "leave"]]
