"""What holds for every kind of document: editions, pages, office files, mail and so on."""

import bz2
import collections
import json
import shutil
from pathlib import Path

import pyarrow.feather
import pytest
from corpora import segments
from file_writers import (
    alto_block,
    alto_file,
    as_paragraphs,
    mail,
    page_file,
    page_region,
    rtf_file,
    tei_file,
    web_page,
    webvtt_file,
    wiki_dump,
    write_docx,
    write_epub,
    write_mbox,
    write_ods,
    write_odt,
    write_pdf,
    write_text,
    write_xls,
    write_zip,
)
from places import DATA
from prose import paragraphs

import firth
from firth.errors import FirthWarning, InputError

SOURCES = DATA / "sources"
needs_sources = pytest.mark.skipif(not SOURCES.is_dir(), reason="../shared/data is absent")
TEXTS = [*paragraphs(count=40), "Café naïve, the end."]


WRITERS = {
    "a.xml": lambda name: write_text(name, tei_file(as_paragraphs(TEXTS))),
    "windows.XML": lambda name: write_text(
        name, tei_file(as_paragraphs(TEXTS)).replace("\n", "\r\n"), "utf-16"
    ),
    "latin.xml": lambda name: write_text(
        name,
        tei_file(as_paragraphs(TEXTS), '<?xml version="1.0" encoding="ISO-8859-1"?>'),
        "latin-1",
    ),
    "a.html": lambda name: write_text(name, web_page(as_paragraphs(TEXTS))),
    "bare.HTM": lambda name: write_text(
        name, as_paragraphs(TEXTS).replace("</p>", "").upper(), "utf-8-sig"
    ),
    "unicode.htm": lambda name: write_text(name, web_page(as_paragraphs(TEXTS), ""), "utf-16"),
    "word.htm": lambda name: write_text(
        name,
        web_page(
            as_paragraphs(TEXTS),
            '<meta http-equiv=Content-Type content="text/html; charset=windows-1252">',
        ),
        "cp1252",
    ),
    "page": lambda name: write_text(name, web_page(as_paragraphs(TEXTS))),
    "a.epub": lambda name: write_epub(name, TEXTS),
    "a.docx": lambda name: write_docx(name, TEXTS),
    "a.odt": lambda name: write_odt(name, as_paragraphs(TEXTS).replace("p>", "text:p>")),
    "a.rtf": lambda name: write_text(name, rtf_file("\\par\n".join(TEXTS)), "cp1252"),
    "a.xls": lambda name: write_xls(name, [["text"], *([text] for text in TEXTS)]),
    "a.ods": lambda name: write_ods(name, [["text"], *([text] for text in TEXTS)]),
    "a.feather": lambda name: pyarrow.feather.write_feather(pyarrow.table({"text": TEXTS}), name),
    "alto.xml": lambda name: write_text(name, alto_file(alto_block([text]) for text in TEXTS)),
    "page.xml": lambda name: write_text(name, page_file(page_region([text]) for text in TEXTS)),
    "a.vtt": lambda name: write_text(
        name, webvtt_file(f"<v Voice {number}>{text}" for number, text in enumerate(TEXTS))
    ),
    "a.eml": lambda name: Path(name).write_bytes(mail("\n\n".join(TEXTS)).as_bytes()),
    "Inbox": lambda name: write_mbox(name, map(mail, TEXTS)),
    "a.xml-p1p2.bz2": lambda name: Path(name).write_bytes(
        bz2.compress(wiki_dump((0, text) for text in TEXTS).encode())
    ),
    "wiki_00": lambda name: write_text(
        name,
        "".join(
            f'<doc id="1" url="u" title="T">\r\nT\r\n\r\n{text}\r\n</doc>\r\n' for text in TEXTS
        ),
    ),
    "wiki_01": lambda name: write_text(
        name, "".join(json.dumps({"id": "1", "url": "u", "text": text}) + "\n" for text in TEXTS)
    ),
    "a.json": lambda name: write_text(name, json.dumps(TEXTS)),
    "b.json": lambda name: write_text(
        name, json.dumps([{"n": 1, "Text": text} for text in TEXTS], indent=2), "utf-8-sig"
    ),
    "c.json": lambda name: write_text(
        name, json.dumps({"data": [{"text": text} for text in TEXTS]})
    ),
}


@pytest.mark.parametrize("name", WRITERS)
def test_every_format_gives_the_texts_result(name):
    WRITERS[name](name)
    assert segments(name) == segments(TEXTS)


def test_a_mixed_folder_has_only_the_authors_words():
    Path("all/a_files").mkdir(parents=True)
    Path("all/a_files/advert.html").write_text("buy")
    for name, write in WRITERS.items():
        write(f"all/{name}")
    write_pdf("all/a.pdf", TEXTS)
    model = firth.train(TEXTS, epochs=1)
    firth.write_report(model, "all/report.html")
    firth.plot(model, "all/plot.pdf", kind="pca")
    with pytest.warns(FirthWarning) as warnings:
        found = firth.vocab("all", min_count=1)
    assert found == firth.vocab(TEXTS * (len(WRITERS) + 1), min_count=1)
    assert len(warnings) == 3


UNREADABLE = {
    "scan.pdf": (lambda name: write_pdf(name, []), "no text layer"),
    "locked.pdf": (lambda name: write_pdf(name, TEXTS, "secret"), "locked"),
    "broken.pdf": (lambda name: write_text(name, "%PDF-1.4 and no more"), "not a whole PDF"),
    "broken.docx": (lambda name: write_text(name, "PK"), "not a whole Word"),
    "locked.docx": (lambda name: Path(name).write_bytes(b"\xd0\xcf\x11\xe0"), "locked"),
    "broken.odt": (lambda name: write_odt(name, "<text:p>"), "broken XML"),
    "deep.odt": (lambda name: write_odt(name, "<text:span>" * 300), "nested over 256"),
    "locked.odt": (
        lambda name: write_zip(name, {"META-INF/manifest.xml": "<manifest:encryption-data/>"}),
        "locked",
    ),
    "cut.rtf": (lambda name: write_text(name, rtf_file("a b")[:-1]), "not a whole RTF"),
    "deep.rtf": (lambda name: write_text(name, rtf_file("{" * 300)), "nested over 256"),
    "broken.xls": (lambda name: write_text(name, "a b"), "as a workbook"),
    "broken.xlsx": (lambda name: write_text(name, "PK"), "as an .xlsx workbook"),
    "broken.ods": (lambda name: write_text(name, "PK"), "not a whole OpenDocument"),
    "broken.arrow": (lambda name: write_text(name, "ARROW1 and no more"), "as Arrow"),
    "broken.srt": (lambda name: write_text(name, "a b"), "no cues"),
    "broken.eml": (lambda name: write_text(name, "a b"), "no headers"),
    "cut.xml": (lambda name: write_text(name, alto_file([alto_block(["a"])])[:-9]), "broken XML"),
    "list.xml": (lambda name: write_text(name, "<list>a b</list>"), "not TEI, ALTO"),
    "broken.epub": (
        lambda name: write_epub(name, TEXTS, {"META-INF/container.xml": "<a/>"}),
        "not a whole EPUB",
    ),
    "locked.epub": (
        lambda name: write_epub(
            name,
            TEXTS,
            {"META-INF/encryption.xml": '<e><CipherReference URI="O/c%201.xhtml"/></e>'},
        ),
        "DRM",
    ),
}


@pytest.mark.parametrize("name", UNREADABLE)
def test_a_file_that_cannot_be_read_is_named(name):
    write, fault = UNREADABLE[name]
    Path("all").mkdir()
    write(f"all/{name}")
    write_text("all/text.txt", "a b")
    with pytest.raises(InputError, match=f"{name}.*{fault}"):
        segments(f"all/{name}")
    with pytest.warns(FirthWarning, match=f"{name}.*{fault}"):
        assert segments("all") == [["a", "b"]]


def agreement(first, second):
    """Return the share of their words that two sources have in common."""
    first = collections.Counter(firth.vocab(first, min_count=1))
    second = collections.Counter(firth.vocab(second, min_count=1))
    return (first & second).total() / max(first.total(), second.total())


@needs_sources
def test_real_sources():
    book = SOURCES / "on-liberty.txt"
    write_text(
        "unwrapped.txt",
        "\n".join(" ".join(text.split()) for text in book.read_text().split("\n\n")),
    )
    assert segments(book) == segments("unwrapped.txt")
    assert agreement(book, SOURCES / "on-liberty.htm.xz") > 0.99
    assert agreement(SOURCES / "lyall-tei.xml", SOURCES / "lyall-tei-annotated.xml.xz") > 0.95
    shutil.copytree(SOURCES, "all", ignore=shutil.ignore_patterns("enwiki*"))
    markup = set("gutenberg ebook eltec href http www span doc curid ref px infobox".split())
    assert not markup & firth.vocab("all", min_count=2).keys()
    frequent = firth.vocab(SOURCES / "enwiki-pages-articles1.xml-p10p30302.bz2", max_vocab=200)
    assert (
        not (markup | {"cite", "category", "file", "thumb", "title", "references"})
        & frequent.keys()
    )
