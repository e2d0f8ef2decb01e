"""An item of a basket is whole, in any layout."""

import csv
import json
import random
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from corpora import segments

import firth
from firth.errors import FirthWarning, InputError

GOODS = ["whole milk", "rolls/buns", "Yogurt", "sour cream", "soda", "Ben & Jerry's"]
CODES = ["SKU-1", "SKU-2", "a_b", "85123A", "x/y", "100"]


def draw_baskets(items, fewest=1):
    rng = random.Random(0)
    return [rng.sample(items, rng.randint(fewest, 4)) for _ in range(60)]


def write_lines(name, lines):
    Path(name).write_text("".join(f"{line}\n" for line in lines), "utf-8")
    return name


def write_csv(rows, **dialect):
    with open("in.csv", "w", newline="", encoding="utf-8") as file:
        csv.writer(file, **dialect).writerows(rows)
    return "in.csv"


def write_excel(rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save("in.xlsx")
    return "in.xlsx"


def write_frame(baskets):
    pd.DataFrame(basket + [None] * (4 - len(basket)) for basket in baskets).to_csv("in.csv")
    return "in.csv"


def as_r_writes(baskets):
    rows = [[row, *basket, *["NA"] * (4 - len(basket))] for row, basket in enumerate(baskets, 1)]
    return write_csv([["", "V1", "V2", "V3", "V4"], *rows])


LAYOUTS = {
    "commas": lambda baskets: write_lines("in.txt", map(",".join, baskets)),
    "commas and spaces": lambda baskets: write_lines("in.txt", map(", ".join, baskets)),
    "tabs": lambda baskets: write_lines("in.dat", map("\t".join, baskets)),
    "bars": lambda baskets: write_lines("in.txt", map(" | ".join, baskets)),
    "printed lines": lambda baskets: write_lines("in.txt", baskets),
    "ragged rows": write_csv,
    "semicolons": lambda baskets: write_csv(baskets, delimiter=";"),
    "quoted": lambda baskets: write_csv(baskets, quoting=csv.QUOTE_ALL),
    "under one heading": lambda baskets: write_csv([["items"], *baskets]),
    "one column": lambda baskets: write_csv([["items"], *([",".join(row)] for row in baskets)]),
    "beside ids": lambda baskets: write_csv([["id", "items"], *enumerate(baskets)]),
    "pandas": write_frame,
    "R": as_r_writes,
    "Excel": write_excel,
    "JSON lists": lambda baskets: write_lines("in.jsonl", map(json.dumps, baskets)),
    "padded lists": lambda baskets: [[f"{item} " for item in basket] + [""] for basket in baskets],
    "strings": lambda baskets: [",".join(basket) for basket in baskets],
}
CELLS = {
    "list": repr,
    "JSON": json.dumps,
    "tuple": lambda basket: repr(tuple(basket)),
    "array": lambda basket: str(np.array(basket)),
    "R": lambda basket: f"c({json.dumps(basket)[1:-1]})",
    "PostgreSQL": lambda basket: (
        "{" + ",".join(f'"{item}"' if " " in item else item for item in basket) + "}"
    ),
    "padded list": lambda basket: repr([f"{item} " for item in basket]),
    "braces": lambda basket: "{" + ",".join(basket) + "}",
    "semicolons": "; ".join,
    "lines": "\n".join,
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("items", [GOODS, CODES], ids=["goods", "codes"])
def test_every_layout_gives_the_same_baskets(layout, items):
    baskets = draw_baskets(items)
    assert segments(LAYOUTS[layout](baskets), baskets=True) == baskets


@pytest.mark.parametrize("spelling", CELLS)
def test_a_cell_is_one_basket_however_it_is_spelled(spelling):
    baskets = draw_baskets(GOODS)
    table = write_csv([["user", "bought"], *enumerate(map(CELLS[spelling], baskets))])
    assert segments(table, column="bought", baskets=True) == baskets


@pytest.mark.parametrize("pretokenized", [False, True])
@pytest.mark.parametrize("separator", [" ", ",", ", "])
def test_codes_keep_their_case_and_punctuation(separator, pretokenized):
    baskets = draw_baskets(CODES)
    lines = write_lines("in.txt", map(separator.join, baskets))
    assert segments(lines, baskets=True, pretokenized=pretokenized) == baskets


def test_one_odd_line_does_not_change_the_separator():
    baskets = [["1,5L", "SKU-1"], *draw_baskets(CODES)]
    assert segments(write_lines("in.txt", map(" ".join, baskets)), baskets=True) == baskets


def test_a_doubtful_separator_is_refused_and_pretokenized_settles_it():
    baskets = [["a|1", "b"]] * 10 + draw_baskets(CODES, fewest=2)
    lines = write_lines("in.txt", map(" ".join, baskets))
    with pytest.raises(InputError, match=r"either spaces or '\|'.*--pretokenized"):
        segments(lines, baskets=True)
    assert segments(lines, baskets=True, pretokenized=True) == baskets


@pytest.mark.parametrize("headings", [["user", "item"], ["kund", "vara"]])
def test_a_table_of_events_is_not_taken_for_baskets(headings):
    rows = [(f"u{row % 7}", GOODS[row % 6]) for row in range(60)]
    with pytest.raises(InputError, match=r"a table with headings.*--group-by"):
        segments(write_csv([headings, *rows]), baskets=True)


def test_r_s_na_is_neither_a_key_nor_an_item():
    rows = ["user,time,item", "u,1,a", "u,2,b", "u,3,NA", "NA,4,x", "u,NA,c"]
    options = {"column": "item", "group_by": "user", "order_by": "time"}
    with pytest.warns(FirthWarning, match="1 row with no item and .* no user and .* no time"):
        assert segments(write_lines("in.csv", rows), **options) == [["a", "b"]]


def test_a_model_of_baskets_reads_later_ones_as_it_read_its_own():
    baskets = draw_baskets(GOODS, fewest=2)
    model = firth.train(write_csv(baskets), baskets=True, dim=8, epochs=1, quiet=True)
    assert sorted(model.words) == sorted(GOODS)
    assert firth.hit_rate(model, "in.csv") == firth.hit_rate(model, baskets)
    assert (model.embed(Path("in.csv")) == model.embed(baskets)).all()


def test_where_may_name_the_items_and_says_when_it_selects_no_event():
    table = write_lines("in.csv", ["user,item", "u,a", "u,NONE", "u,b"])
    options = {"column": "item", "group_by": "user"}
    assert sorted(*segments(table, where="item!=none", **options)) == ["a", "b"]
    with pytest.raises(InputError, match="--where user=x selects nothing"):
        segments(table, where="user=x", **options)


@pytest.mark.parametrize("flags", [(0, 1), (False, True), ("?", "t")], ids=str)
def test_a_table_may_have_a_column_of_flags_for_each_item(flags):
    baskets = [sorted(basket, key=GOODS.index) for basket in draw_baskets(GOODS)]
    rows = [[row, *(flags[item in basket] for item in GOODS)] for row, basket in enumerate(baskets)]
    assert segments(write_csv([["id", *GOODS], *rows]), baskets=True) == baskets


@pytest.mark.parametrize("separator", [", ", ";"])
def test_names_with_spaces_stay_whole_where_most_baskets_have_one(separator):
    baskets = [["whole milk"], ["sour cream"]] * 50 + [["whole milk", "soda"]] * 2
    table = write_csv([["user", "bought"], *enumerate(map(separator.join, baskets))])
    assert segments(table, column="bought", baskets=True) == baskets
