"""Documents' fields: from names, tables and attributes; and selecting and slicing by them."""

import datetime
import json
import shutil
from pathlib import Path

import openpyxl
import polars as pl
import pytest
from corpora import same_model, segments, topic_lines

import firth
from firth.errors import FirthWarning, InputError, SettingsError

NAMES = "{year:d}_{author}_{party:l}.txt"
ROWS = [
    [f"{1850 + 5 * index}_van_{index}_{'ab'[index % 2]}.txt", 1850 + 5 * index, "ab"[index % 2]]
    for index in range(16)
]


@pytest.fixture(autouse=True)
def letters():
    Path("letters").mkdir()
    lines = topic_lines(16 * 30)
    for index, (name, *_) in enumerate(ROWS):
        Path("letters", name).write_text("\n".join(lines[index::16]))


def fields(source="letters", **options):
    return list(firth.encode(source, min_count=1, **options).fields())


def years(**options):
    return [int(document["year"]) for document in fields(**options)]


def test_a_name_gives_fields():
    first = {"file": ROWS[0][0], "folder": "letters"}
    assert fields()[0] == first
    assert fields(names=NAMES)[0] == first | {"year": "1850", "author": "van_0", "party": "a"}
    assert fields(names="{kind}/{year:d}_{}")[0] == first | {"kind": "letters", "year": "1850"}


@pytest.mark.parametrize(
    ("where", "kept"),
    [
        ("year=1855", [1855]),
        ("Year = 1855, 1900", [1855, 1900]),
        ("year=1860..1870", [1860, 1865, 1870]),
        ("year=..1855,1925..", [1850, 1855, 1925]),
        (["year=1860..1875", "party=B"], [1865, 1875]),
        ({"year": range(1851, 1866), "party": "b"}, [1855, 1865]),
    ],
)
def test_where_selects(where, kept):
    assert years(names=NAMES, where=where) == kept


def test_where_on_an_encoded_corpus_is_where_on_the_text():
    firth.encode("letters", names=NAMES, output="encoded")
    assert fields_of_stage("encoded") == fields(names=NAMES)
    direct = firth.train("letters/*_a.txt", epochs=1)
    for source, options in (("letters", {"names": NAMES}), ("encoded", {})):
        model = firth.train(source, where="party=a", epochs=1, **options)
        assert same_model(model, direct)
        assert model.settings["where"] == ["party=a"]
    with pytest.raises(SettingsError, match="--names cannot be applied"):
        firth.vocab("encoded", names=NAMES)
    with pytest.raises(SettingsError, match="--where cannot be applied"):
        firth.train(firth.count("encoded"), where="party=a")


def fields_of_stage(folder):
    return list(firth.encode(folder).fields())


def write_table(name, rows, separator=",", above="", end="\n"):
    lines = [separator.join(map(str, row)) for row in [["Document", "Year", "Party"], *rows]]
    Path(name).write_bytes((above + end.join(lines) + end).encode())
    return name


@pytest.mark.parametrize(
    "spelled",
    [
        lambda name: name,
        lambda name: name.removesuffix(".txt"),
        lambda name: f"letters/{name}",
        lambda name: "C:\\Users\\me\\" + name.upper(),
    ],
)
@pytest.mark.parametrize(
    "style", [{}, {"separator": ";", "above": "\ufeffMy letters\r\n\r\n", "end": "\r\n"}]
)
def test_metadata_is_joined_on_the_files_names(spelled, style):
    table = write_table(
        "letters/list.csv", [[spelled(name), *rest] for name, *rest in ROWS[::-1]], **style
    )
    assert years(metadata=table, where="party=a") == list(range(1850, 1930, 10))


def test_metadata_in_other_formats_and_for_an_archive():
    records = [{"year": datetime.date(year, 3, 4), "name": name} for name, year, _ in ROWS]
    book = openpyxl.Workbook()
    for row in (["Letters"], [], ["year", "name"], *(list(record.values()) for record in records)):
        book.active.append(row)
    book.create_sheet("Notes").append(["Made by hand"])
    book.save("list.xlsx")
    pl.DataFrame(records).write_parquet("list.parquet")
    Path("list.json").write_text(json.dumps(records, default=str, indent=1))
    shutil.make_archive("letters", "zip", "letters")
    for table in ("list.xlsx", "list.parquet", "list.json"):
        found = fields("letters.zip", metadata=table, where="year=1855")
        assert [(document["file"], document["year"]) for document in found] == [
            (ROWS[1][0], "1855-03-04")
        ]


def test_what_does_not_fit_is_named_and_still_read():
    whole = segments("letters")
    table = write_table("list.csv", [*ROWS[1:], ["lost.txt", 1900, "a"]])
    with pytest.warns(FirthWarning) as said:
        assert segments("letters", metadata=table) == whole
    assert ROWS[0][0] in str(said[0].message)
    assert "lost.txt" in str(said[1].message)
    Path("letters/notes.txt").write_text("some notes")
    with pytest.warns(FirthWarning, match="does not match.*notes.txt"):
        assert len(segments("letters", names=NAMES)) == len(whole) + 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"names": "{a}-{b}.txt"}, "matches no name.*1850"),
        ({"names": "{year:q}"}, "not a pattern"),
        ({"names": "*.txt"}, "names no field"),
        ({"names": NAMES, "where": "year=1700..1710"}, "selects nothing.*year=1850"),
        ({"names": NAMES, "where": "yr=1850"}, 'no field or column "yr".*author, file'),
        ({"where": "year>=1850"}, "must be such as"),
        ({"metadata": "other.csv"}, "no column of other.csv holds the files' names"),
        ({"metadata": "twice.csv"}, "2 different rows"),
        ({"metadata": "missing.csv"}, "cannot read missing.csv"),
    ],
)
def test_bad_metadata_is_refused(options, message):
    write_table("other.csv", [["x", 1, "a"]])
    write_table("twice.csv", [*ROWS, [ROWS[0][0], 1, "b"]])
    with pytest.raises((InputError, SettingsError), match=message):
        firth.vocab("letters", **options)


def test_a_tables_other_columns_are_fields():
    records = [
        {"text": "a b", "user": {"name": "X"}, "n": 1},
        {"text": "c d", "user": {"name": "Y"}, "n": 2},
    ]
    pl.DataFrame(records).write_parquet("rows.parquet")
    pl.DataFrame(records).write_ndjson("rows.jsonl")
    Path("rows.csv").write_text("text,user.name,n\na b,X,1\nc d,Y,2\n")
    for source in ("rows.parquet", "rows.jsonl", "rows.csv", records):
        assert segments(source, where=["user.name=y", "n=2"]) == [["c", "d"]]
    assert segments(pl.DataFrame(records), where="n=1") == [["a", "b"]]


@pytest.mark.parametrize("kind", ["xml", "vrt"])
def test_attributes_are_fields(kind):
    def sentence(who, *words):
        return [
            f'<sentence who="{who}">',
            *(f"<w>{word}</w>" if kind == "xml" else word for word in words),
            "</sentence>",
        ]

    first, second = sentence("x", "a", "b") + sentence("y", "c", "d"), sentence("x", "e", "f")
    lines = [
        '<corpus id="c">',
        '<text year="1900">',
        *first,
        "</text>",
        '<text year="1950">',
        *second,
    ]
    Path(f"c.{kind}").write_text("\n".join([*lines, "</text>", "</corpus>"]))
    assert [(document["id"], document["year"]) for document in fields(f"c.{kind}")] == [
        ("c", "1900"),
        ("c", "1950"),
    ]
    assert segments(f"c.{kind}", where="year=1950") == [["e", "f"]]
    assert segments(f"c.{kind}", where="who=x") == [["a", "b"], ["e", "f"]]


def test_slicing_by_a_field_is_comparing_the_slices(capsys):
    options = {"dim": 8, "deals": 1, "labels": "early,late"}
    two = firth.compare("letters/18[5-8]*", ["letters/189*", "letters/19*"], **options)
    firth.encode("letters", names=NAMES, output="encoded")
    for source, more in (("letters", {"names": NAMES}), ("encoded", {})):
        one = firth.compare(source, by="year:1890", quiet=False, **more, **options)
        assert one.changes() == two.changes()
        assert one.names == ["early", "late"]
        assert "early (1850-1885): 8 documents" in capsys.readouterr().err
    for by, message in (
        ("year:1990", "cannot start at 1990"),
        ("party/5", "no numbers"),
        ("age", "no field"),
    ):
        with pytest.raises(InputError, match=message):
            firth.compare("encoded", by=by)
    with pytest.raises(SettingsError, match="2 names for 3 sides"):
        firth.compare("encoded", by="year/25", labels="a,b")


@pytest.mark.parametrize("above", ["", "C:/data/"])
def test_a_file_is_not_given_the_row_of_its_namesake(above):
    for folder in "abc":
        Path("all", folder).mkdir(parents=True)
        Path("all", folder, "1.txt").write_text("some words")
    write_table("list.csv", [[f"{above}b/1.txt", 1900, "x"]])
    with pytest.warns(FirthWarning, match="no row for.*a/1.txt.*c/1.txt"):
        found = fields("all", metadata="list.csv")
    assert [document.get("year") for document in found] == [None, "1900", None]


def numbered_files(*names):
    Path("numbered").mkdir()
    for name in names:
        Path("numbered", f"{name}.txt").write_text("some words")


@pytest.mark.parametrize("heading", ["file", "speech"])
@pytest.mark.parametrize("suffix", [".txt", ""])
def test_row_numbers_do_not_pass_for_the_names_of_numbered_files(heading, suffix):
    numbered_files(*range(1, 7))
    rows = [f'"{row}","{name}{suffix}",m{name}' for row, name in enumerate([7, 6, 5, 3, 2, 1], 1)]
    Path("list.csv").write_text("\n".join([f'"","{heading}","mark"', *rows]))
    with pytest.warns(FirthWarning) as said:
        found = fields("numbered", metadata="list.csv")
    assert [row.get("mark") for row in found] == ["m1", "m2", "m3", None, "m5", "m6"]
    assert ("4.txt" in str(said[0].message), "7" in str(said[1].message)) == (True, True)


def test_two_columns_of_numbers_that_could_name_the_files_are_refused():
    numbered_files(1, 2, 3)
    Path("list.csv").write_text("number,speech\n1,4\n2,3\n3,2\n")
    with pytest.raises(InputError, match="number, speech could each hold"):
        fields("numbered", metadata="list.csv")


@pytest.mark.parametrize(
    ("names", "cells"),
    [
        (["007", "100000"], ["7.0", "1e+05"]),
        (["007", "7"], ["007", "7"]),
        (["2011-01-02", "2011-10-15"], ["1/2/2011", "10/15/11"]),
    ],
)
def test_a_name_that_a_spreadsheet_has_respelled_still_joins(names, cells):
    numbered_files(*names)
    Path("list.csv").write_text(f"key,mark\n{cells[0]},a\n{cells[1]},b\n")
    assert [row["mark"] for row in fields("numbered", metadata="list.csv")] == ["a", "b"]


def test_a_file_is_not_given_the_row_of_the_same_number_without_zeros():
    numbered_files("007", "7")
    Path("list.csv").write_text("file,mark\n7,a\n")
    with pytest.warns(FirthWarning, match="no row for.*007"):
        assert [row.get("mark") for row in fields("numbered", metadata="list.csv")] == [None, "a"]
