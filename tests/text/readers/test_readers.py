"""Tables, annotated corpora and archives."""

import bz2
import csv
import gzip
import io
import json
import lzma
import re
import tarfile
import textwrap
import zipfile
from contextlib import nullcontext
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pytest
from corpora import segments
from hypothesis import given
from hypothesis import strategies as st

import firth
from firth._io import archives
from firth._io.decoding import zstd
from firth.errors import FirthError, FirthWarning, InputError
from firth.text.readers.registry import FORMATS

TEXTS = ['The cat, it said "no".', "Två hundar; en katt", "One more, and then the end"]
CLEAN = segments(TEXTS)
ROWS = [["id", "text", "year"], *([str(index), text, "1999"] for index, text in enumerate(TEXTS))]


def as_csv(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def written(name, content):
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    return name


def as_excel(*sheets):
    book = openpyxl.Workbook()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save("book.xlsx")
    return "book.xlsx"


UNTIDY = {
    "clean": ROWS,
    "empty rows": [[], ROWS[0], ["", "", ""], *ROWS[1:], []],
    "title": [["Speeches, 1999"], [], *ROWS],
    "padded title": [["Speeches", "", ""], ["Exported", "today", ""], *ROWS],
    "title like a heading": [["Text", "", ""], *ROWS],
    "heading in capitals": [["ID", " Text ", "Year"], *ROWS[1:]],
    "breaks in cells": [[cell.replace(" ", "\r\n", 1) for cell in row] for row in ROWS],
    "empty columns": [["", *row, "", ""] for row in ROWS],
    "one column": [[row[1]] for row in ROWS],
    "one column under a title": [["My corpus"], *([row[1]] for row in ROWS)],
}


@pytest.mark.parametrize("rows", UNTIDY.values(), ids=UNTIDY)
@pytest.mark.parametrize("column", ["text", None])
def test_a_table_as_a_spreadsheet_saves_it_reads_as_the_clean_one(rows, column):
    for name in ("table.CSV", "table.tsv"):
        for separator in ",;\t":
            for start, end in (("", "\n"), ("\ufeff", "\r\n"), ("sep=;\r", "\r")):
                text = start + as_csv(rows, delimiter=separator, lineterminator=end)
                assert segments(written(name, text), column=column) == CLEAN, text
    assert segments(as_excel(rows), column=column) == CLEAN


@given(
    st.lists(st.text('ab ,;\t"|', max_size=12).map("w {}".format), min_size=1, max_size=8),
    st.sampled_from(",;\t"),
)
def test_any_cell_survives_any_separator(texts, separator):
    rows = [["id", "Body"], *enumerate(texts)]
    assert segments(written("t.csv", as_csv(rows, delimiter=separator)), column="body") == segments(
        texts
    )


@pytest.mark.filterwarnings("ignore::firth.errors.FirthWarning")
@given(
    st.sampled_from(
        sorted(
            {suffix[1:] for format_ in FORMATS.values() for suffix in format_.suffixes}
            | {"xml", "gz", "zip", "tar", "zst"}
        )
    ),
    st.data(),
)
def test_junk_is_read_or_refused_and_never_a_crash(suffix, data):
    pieces = [
        b"text",
        b",",
        b"\t",
        b"\n",
        b'"',
        b"<w>",
        b"</w>",
        b"<text>",
        b"{",
        b"[",
        b"]",
        b"1",
        b"\xff",
        b"\0",
        b"&",
        *(b"}", b"{\\rtf1", b"\\u", b"\\bin9", b"WEBVTT\n\n", b"0:00:01.000 --> 0:00:02.000\n"),
        *(b"From: ", b"From a 1:00 2000\n", b"<alto>", b"<PcGts>", b"ARROW1\0\0"),
    ]
    name = written(
        f"junk.{suffix}", b"".join(data.draw(st.lists(st.sampled_from(pieces), max_size=12)))
    )
    try:
        words = firth.vocab(name, min_count=1)
    except FirthError as error:
        words = {name: str(error).count("junk")}
    assert min(words.values()) > 0


def test_a_column_by_number_and_a_table_without_headings():
    assert segments(written("t.csv", as_csv(ROWS)), column=2) == CLEAN
    assert segments(written("t.tsv", '1\t"Hi" she said\n2\tand "left\n'), column=2) == [
        ["hi", "she", "said"],
        ["and", "left"],
    ]


@pytest.mark.parametrize(
    ("name", "content", "options", "message"),
    [
        ("t.csv", "title,body\na,b\n", {}, "--column. Its columns are: 1 'title', 2 'body'"),
        ("t.csv", "kind,body\ntext,b\n", {}, "Its columns are: 1 'kind'"),
        ("t.csv", "My\nlong\ntitle\nkind;body\na;b\nc;d\ne;f\n", {}, "are: 1 'kind'"),
        ("t.csv", "title,body\na,b\n", {"column": "x"}, 'no column "x". Its columns are: 1'),
        ("t.csv", "id,text\n1,a\n2,b\n3,b, c\n", {}, "line 4: 3 cells under 2 headings"),
        ("t.csv", 'id,text\n1,a\n2,"b\n3,c\n', {}, "line 3: a cell is wrongly quoted"),
        ("t.jsonl", '{"text": "a"}\n{"text": \n', {}, "line 2 is not one JSON value"),
        ("t.jsonl", "[" * 100_000, {}, "line 1 is not one JSON value"),
        ("t.jsonl", '{"text": 5}', {}, "line 1 is a int"),
        ("t.txt", "a b", {"column": "text"}, "--column does not apply"),
        ("t.txt", "a b", {"token": "lemma"}, "--token does not apply"),
        ("t.xml", "<corpus>\n<w>a</w>\n<w>b</corpus>", {}, "line 3: broken XML"),
        ("t.xml", "<corpus><w>a</w>", {}, "line 1: broken XML"),
        ("t.xml", "<book>Some text</book>", {}, "no <w> or <token>"),
        ("t.xml", "<c><w>a</w></c>", {"token": "lemma"}, "no lemma"),
        ("t.xml", "<a>" * 300, {}, "nested over 256 deep"),
        (
            "t.xml",
            '<!DOCTYPE c [<!ENTITY e SYSTEM "t.xml">]><c><w>&e;</w></c>',
            {},
            "the entity [ef]",
        ),
        (
            "t.xml",
            '<!DOCTYPE c [<!ENTITY e "ha"><!ENTITY f "&e;&e;">]><c><w>&f;</w></c>',
            {},
            "the entity [ef]",
        ),
        ("t.vrt", "a\tNN\n", {"token": "lemma"}, "Give its number with --column"),
        ("t.conllu", "1\ta\n", {}, "line 1: expected an id and nine fields"),
        ("t.txt.gz", gzip.compress(b"a b c" * 99, mtime=0)[:-12], {}, "cannot read t.txt.gz"),
        ("t.doc", "x", {}, "Save it as"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_bad_file_is_refused_with_its_place(name, content, options, message):
    with pytest.raises(FirthError, match=message):
        segments(written(name, content), **options)


@pytest.mark.parametrize(
    ("content", "column", "ambiguous"),
    [
        ("great phone\nbattery died\n", None, True),
        ("Omdöme\ngreat phone\nbattery died\n", None, True),
        ("Review text\ngreat phone\nbattery died\n", None, False),
        ("my_notes\ngreat phone\nbattery died\n", None, False),
        ("pos,great phone\npos,battery died\n", 2, False),
        ("2020-01-31,great phone\n2020-02-01,battery died\n", 2, False),
        ("när,vad de sa\n2020-01-31,great phone\n2020-02-01,battery died\n", 2, False),
        ("1,great phone,\n2,battery died,x\n3,,y\n", 2, False),
    ],
)
def test_a_first_row_is_kept_unless_it_is_a_heading(content, column, ambiguous):
    doubt = pytest.warns(FirthWarning, match="line 1: .* could be a heading or a text")
    with doubt if ambiguous else nullcontext():
        found = segments(written("t.csv", content), column=column)
    assert found == [["great", "phone"], ["battery", "died"]]


def test_a_sheet_of_notes_is_not_the_corpus():
    notes = [["This workbook was exported last spring."], ["Please do not share it."]]
    for column in (None, 2):
        with pytest.warns(FirthWarning, match="left out: book.xlsx, sheet Sheet1"):
            assert segments(as_excel(notes, ROWS), column=column) == CLEAN
    with pytest.raises(InputError, match=r"sheet Sheet2 with --column.*'body'"):
        segments(as_excel(notes, [["id", "body"], [1, "a b"]]))


def test_every_sheet_with_the_column_is_read():
    with pytest.warns(FirthWarning, match="a sheet is left out"):
        assert segments(as_excel(ROWS, [["a", "b"], [1, 2]], ROWS), column="text") == CLEAN * 2


@pytest.mark.parametrize("values", [[*TEXTS, None], [*CLEAN, None]], ids=["texts", "token lists"])
def test_every_kind_of_column_reads_alike(values):
    import datasets

    table = {"id": list(range(4)), "Body": values}
    frame, hub = pl.DataFrame(table), datasets.Dataset.from_dict(table)
    frame.write_parquet("t.parquet")
    written("t.jsonl", "\n\n".join(map(json.dumps, frame.to_dicts())))
    for source in (
        "t.parquet",
        "t.jsonl",
        frame,
        frame.to_arrow(),
        pd.DataFrame(table),
        hub,
        hub.to_iterable_dataset(),
    ):
        assert segments(source, column="body") == CLEAN
    for column in (
        frame["Body"],
        frame.to_arrow()["Body"],
        pd.DataFrame(table)["Body"],
        hub["Body"],
    ):
        assert segments(column) == CLEAN


def test_integers_in_any_shape():
    walks = [[3, -1, 2**40], [0, 3, 3]]
    assert segments(walks) == segments(np.array(walks)) == segments(map(tuple, walks)) == walks
    assert segments(np.array([5, 6, 5])) == [[5, 6, 5]]


@pytest.mark.parametrize(
    ("suffix", "library"), [("gz", gzip), ("bz2", bz2), ("xz", lzma), ("zst", zstd)]
)
def test_compressed_files(suffix, library):
    assert segments(written(f"t.csv.{suffix}", library.compress(as_csv(ROWS).encode()))) == CLEAN


def test_zstd_with_its_longest_window():
    packer = zstd.ZstdCompressor(options={zstd.CompressionParameter.window_log: 31})
    content = packer.compress("\n".join(TEXTS).encode()) + packer.flush()
    with pytest.raises(zstd.ZstdError, match="too much memory"):
        zstd.decompress(content)
    assert segments(written("t.txt.zst", content)) == CLEAN


def test_an_archive_reads_as_its_folder():
    members = {
        "c/2.txt.gz": gzip.compress(TEXTS[2].encode()),
        "b.txt": TEXTS[0].encode(),
        "c/1.txt": TEXTS[1].encode(),
    }
    members |= {"__MACOSX/b.txt": b"junk", "c/._1.txt": b"junk"}
    with zipfile.ZipFile("a.zip", "w") as zipped, tarfile.open("a.tgz", "w:gz") as tarred:
        for name, content in members.items():
            Path("folder", name).parent.mkdir(parents=True, exist_ok=True)
            zipped.write(written(f"folder/{name}", content))
            tarred.add(f"folder/{name}")
    assert segments("a.zip") == segments("a.tgz") == segments("folder") == CLEAN


def test_an_archive_may_not_expand_or_nest_without_bound(monkeypatch):
    monkeypatch.setattr(archives, "FREE_EXPANSION", 0)
    with pytest.raises(InputError, match="more than 500 times its size"):
        segments(written("bomb.txt.bz2", bz2.compress(b"a " * 3_000_000)))
    content = b"a b"
    for _ in range(5):
        content = gzip.compress(content)
    with pytest.raises(InputError, match="packed over 4 deep"):
        segments(written("t" + ".gz" * 5, content))


KORP = """<?xml version="1.0" encoding="UTF-8"?><corpus><text><sentence>
<w lemma="|hund|">Hundarna</w><w lemma="|">,</w><ne><w lemma="|">New York</w></ne>
<w lemma="|i dag:04|dag|">dagar</w></sentence>
<sentence><w lemma="|a|b|">A&amp;O</w></sentence></text>
<text><sentence><w lemma="|">slut</w></sentence></text></corpus>"""
VRT = """<!-- #vrt positional-attributes: word pos lemma -->\n<text id="1">\n<sentence>
Hundarna\tNN\t|hund|\n,\tMID\t|\n<ne>\nNew York\tPM\t|\n</ne>\ndagar\tNN\t|i dag:04|dag|
</sentence>
<sentence>\nA&amp;O\tNN\t|a|b|\n</sentence>\n</text>\n<text>\nslut\tNN\t_\n</text>"""
CONLLU = "\n".join(
    line.replace("|", "\t") + "\t_" * 7 if "|" in line else line
    for line in (
        *("# newdoc", "1-2|Hundarna,|_", "1|Hundarna|hund", "2|,|,", "2.1|x|x", "3|New York|_"),
        *("4|dagar|dag", "", "1|A&O|a", "", "# newdoc", "1|slut|slut"),
    )
)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("c.xml", KORP),
        (
            "c.xml",
            KORP.replace("<w ", "<token ").replace("</w>", "</token>").replace("lemma", "baseform"),
        ),
        ("c.xml.bz2", bz2.compress(KORP.encode())),
        ("c.vrt", VRT),
        ("c.vrt", VRT.replace("\n", "\r\n")),
        ("c.vrt", textwrap.indent(VRT, "  ").replace(">\n", "> \n")),
        ("c.vrt", textwrap.indent(VRT, "\t")),
        ("c.vrt", re.sub(r"(?m)^(?!<)", "7\t", VRT.replace("word pos", "ref word pos"))),
        ("c.vrt", VRT.replace("\t_", "\t__UNDEF__")),
        ("c.vrt", VRT.replace("\t_", "\t&lt;unknown&gt;")),
        ("c.conllu", CONLLU),
    ],
    ids=lambda value: value[:9] if isinstance(value, str) else "",
)
def test_annotated_tokens_are_normalised_but_never_split(name, content):
    written(name, content)
    assert segments(name) == [["hundarna", "new york", "dagar"], ["a&o"], ["slut"]]
    assert segments(name, token="lemma") == [["hund", "new york", "dag"], ["a"], ["slut"]]
    assert segments(name, pretokenized=True)[0] == ["Hundarna", ",", "New York", "dagar"]
    assert firth.encode(name, min_count=1).facts["documents"] == 2


def test_the_format_and_the_column_can_be_named():
    assert segments(written("c.dat", VRT), input_format="vrt", column="POS")[0] == [
        "nn",
        "mid",
        "pm",
        "nn",
    ]
    assert (
        segments(written("c.vrt", VRT.partition("\n")[2]), column=3, token="lemma")[0][0] == "hund"
    )


@pytest.mark.parametrize(
    ("name", "options", "word"),
    [
        ("sou-korp.zip", {"token": "lemma"}, "utredning"),
        ("sparv-export.xml", {}, "rödräven"),
        ("sparv-export.xml", {"token": "lemma"}, "rödräv"),
        ("sparv.vrt", {"column": 4, "token": "lemma"}, "hundsäng"),
        ("kielipankki.vrt", {}, "13-17"),
        ("talbanken-dev.conllu", {"token": "lemma"}, "kibbutzgrundare"),
    ],
)
def test_real_swedish_files(data, name, options, word):
    words = firth.vocab(data / "swedish" / name, min_count=1, **options)
    assert word in words
    assert not {",", ".", "|", "_"} & set(words)
