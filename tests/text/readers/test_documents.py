"""Editions, web pages, e-books, Word files, PDFs, dumps and JSON."""

import bz2
import collections
import json
import shutil
import sys
import zipfile
from pathlib import Path
from xml.sax.saxutils import escape

import docx
import fpdf
import polars as pl
import pytest
from corpora import segments
from PIL import Image
from places import DATA
from prose import paragraphs

import firth
from firth.errors import FirthWarning, InputError, ResourceError
from firth.text.readers import mediawiki

SOURCES = DATA / "sources"
needs_sources = pytest.mark.skipif(not SOURCES.is_dir(), reason="../shared/data is absent")
TEXTS = [*paragraphs(count=40), "Café naïve, the end."]


def tei(body, prolog=""):
    header = """<teiHeader><title>A Book</title><author><surname>Mill</surname>, J.</author>
        <publicationStmt><date>1700</date></publicationStmt>
        <sourceDesc><date>2001</date><date when="1859-02">once</date></sourceDesc></teiHeader>"""
    return f'{prolog}<TEI xmlns="http://www.tei-c.org/ns/1.0">{header}<text>{body}</text></TEI>'


def marked(texts):
    return "\n".join(f"<p>{own.replace(', ', ',' + chr(10))}</p>" for own in texts)


def page(body, head='<meta charset="utf-8">'):
    return f"<!DOCTYPE html><html><head>{head}<title>Title</title></head><body>{body}</body></html>"


def dump(pages):
    entry = "<page><title>T</title><ns>{}</ns><revision><text>{}</text></revision></page>"
    spaces = '<siteinfo><namespace key="6">Fil</namespace></siteinfo>'
    entries = "".join(entry.format(ns, escape(own)) for ns, own in pages)
    return f"<mediawiki>{spaces}{entries}</mediawiki>"


def write_epub(name, texts, **more):
    items = "".join(
        f'<item id="{at}" href="c%20{at}.xhtml" media-type="application/xhtml+xml"/>'
        for at in (1, 2)
    )
    parts = {
        "META-INF/container.xml": '<container><rootfile full-path="O/book.opf"/></container>',
        "O/book.opf": f"<package><dc:creator>Mill</dc:creator>{items}"
        '<itemref idref="2"/><itemref idref="1"/></package>',
        "O/c 1.xhtml": page(marked(texts[5:]), "<script/>"),
        "O/c 2.xhtml": page(marked(texts[:5]) + '<span epub:type="pagebreak">12</span>'),
    }
    with zipfile.ZipFile(name, "w") as book:
        for path, text in (parts | more).items():
            book.writestr(path, text)


def write_docx(name, texts):
    document = docx.Document()
    document.sections[0].header.paragraphs[0].text = "running head"
    for text in texts:
        paragraph = document.add_paragraph(text[:3])
        paragraph.add_run(text[3:]).bold = True
    document.save(name)


def write_pdf(name, texts, password=None):
    class Book(fpdf.FPDF):
        def header(self):
            self.cell(0, 10, f"Running Head {self.page_no()}", new_x="LMARGIN", new_y="NEXT")

        def footer(self):
            self.set_y(-15)
            self.cell(0, 10, f"- {self.page_no()} -")

    book = Book(format=(150, 210))
    book.set_font("Times", size=11)
    if password:
        book.set_encryption(password, password)
    book.add_page()
    for text in texts:
        book.multi_cell(0, 6, text, new_x="LMARGIN", new_y="NEXT")
    if not texts:
        book.image(Image.new("L", (9, 9)))
    book.output(name)


def write_text(name, text, encoding="utf-8"):
    Path(name).write_bytes(text.encode(encoding))


WRITERS = {
    "a.xml": lambda name: write_text(name, tei(marked(TEXTS))),
    "windows.XML": lambda name: write_text(
        name, tei(marked(TEXTS)).replace("\n", "\r\n"), "utf-16"
    ),
    "latin.xml": lambda name: write_text(
        name, tei(marked(TEXTS), '<?xml version="1.0" encoding="ISO-8859-1"?>'), "latin-1"
    ),
    "a.html": lambda name: write_text(name, page(marked(TEXTS))),
    "bare.HTM": lambda name: write_text(
        name, marked(TEXTS).replace("</p>", "").upper(), "utf-8-sig"
    ),
    "unicode.htm": lambda name: write_text(name, page(marked(TEXTS), ""), "utf-16"),
    "word.htm": lambda name: write_text(
        name,
        page(
            marked(TEXTS),
            '<meta http-equiv=Content-Type content="text/html; charset=windows-1252">',
        ),
        "cp1252",
    ),
    "page": lambda name: write_text(name, page(marked(TEXTS))),
    "a.epub": lambda name: write_epub(name, TEXTS),
    "a.docx": lambda name: write_docx(name, TEXTS),
    "a.xml-p1p2.bz2": lambda name: Path(name).write_bytes(
        bz2.compress(dump((0, own) for own in TEXTS).encode())
    ),
    "wiki_00": lambda name: write_text(
        name,
        "".join(f'<doc id="1" url="u" title="T">\r\nT\r\n\r\n{own}\r\n</doc>\r\n' for own in TEXTS),
    ),
    "wiki_01": lambda name: write_text(
        name, "".join(json.dumps({"id": "1", "url": "u", "text": own}) + "\n" for own in TEXTS)
    ),
    "a.json": lambda name: write_text(name, json.dumps(TEXTS)),
    "b.json": lambda name: write_text(
        name, json.dumps([{"n": 1, "Text": own} for own in TEXTS], indent=2), "utf-8-sig"
    ),
    "c.json": lambda name: write_text(name, json.dumps({"data": [{"text": own} for own in TEXTS]})),
}


@pytest.mark.parametrize("name", WRITERS)
def test_every_format_gives_the_texts_result(name):
    WRITERS[name](name)
    assert segments(name) == segments(TEXTS)


def test_a_pdf_loses_its_running_heads_and_its_line_ends():
    write_pdf("a.pdf", TEXTS)
    found, expected = segments("a.pdf"), segments(TEXTS)
    assert [word for own in found for word in own] == [word for own in expected for word in own]
    # A paragraph whose last line is full cannot be told from one that goes on.
    assert sum(own in expected for own in found) > 0.5 * len(expected)


def test_a_mixed_folder_has_only_the_authors_words():
    Path("all/a_files").mkdir(parents=True)
    Path("all/a_files/advert.html").write_text("buy")
    for name, write in WRITERS.items():
        write(f"all/{name}")
    write_pdf("all/a.pdf", TEXTS)
    model = firth.train(TEXTS, epochs=1)
    firth.write_report(model, "all/report.html")
    firth.plot(model, "all/plot.pdf", kind="pca")
    with pytest.warns(FirthWarning) as said:
        found = firth.vocab("all", min_count=1)
    assert found == firth.vocab(TEXTS * (len(WRITERS) + 1), min_count=1)
    assert len(said) == 3


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("<p>a <w>b</w><w>c</w><pc>,</pc> d</p><l>e f</l>", "a b c d|e f"),
        (
            "<p>a <choice>\n<sic>teh</sic> <corr>the</corr></choice>m<note>no</note> b</p>",
            "a them b",
        ),
        (
            "<p><app><lem>a</lem><rdg>b</rdg></app> <subst><del>c</del><add>d</add></subst></p>",
            "a d",
        ),
        (
            '<p><hi>T</hi>he ex-\n<pb/><fw>12</fw>\n<lb break="no"/>ample<lb/>is</p>',
            "the example is",
        ),
        (
            "<p>example ex-\n<lb/>ample well-<lb/>known well-known</p>",
            "example example well known well known",
        ),
        ("<p>caf&eacute; &thorn;e &ct;</p>", "café þe ct"),
    ],
)
def test_tei(body, expected):
    write_text("a.xml", tei(body, '<!DOCTYPE TEI SYSTEM "tei.dtd" [<!ENTITY ct "ct">]>'))
    assert segments("a.xml") == [own.split() for own in expected.split("|")]


def test_teis_header_and_attributes_are_fields():
    play = tei('<sp who="x"><w lemma="be">is</w> so</sp><sp who="y"><p>c d</p></sp>')
    write_text("a.xml", f"<teiCorpus>{play}{play.replace('1859', '1900')}</teiCorpus>")
    first, second = firth.encode("a.xml", min_count=1).fields()
    assert (first["author"], first["date"], first["title"]) == ("Mill, J.", "1859-02", "A Book")
    assert second["year"] == "1900"
    assert segments("a.xml", where=["who=x", "year=1900"], token="lemma") == [["be", "so"]]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (
            "a<script>no</script><style>no</style><!-- no --> <b>b</b><i>c</i><div>d</div>e",
            "a bc|d|e",
        ),
        ('un<span class="pagenum">[Pg 3]</span>real<nav>no</nav>', "unreal"),
        ("a<br>b<br> <br>c<sup>1</sup> 2<sup>nd</sup><td>d", "a b|c 1 2ndd"),
        ("<pre>a b\nc d</pre><ul><li>e<li>f&amp;g&nbsp;h</ul>", "a b|c d|e|f g h"),
        ("<p><font>a" * 3000, "|".join("a" * 3000)),
    ],
    ids=range(5),
)
def test_html(body, expected):
    write_text("a.html", page(body))
    assert segments("a.html") == [own.split() for own in expected.split("|")]


def test_wiki_markup():
    article = """{{Infobox|a={{b|no}}}}'''The''' [[cat]]s [[no|sat]]<ref name=x>no {{c}}</ref> on
== No ==
[[Fil:a.xyz|thumb|no [[no]]]][[Category:No]][[de:No]]<!-- no -->
{| class="no"
|no
{|
|no
|}
|}
* [http://a.example the] mat&nbsp;<math>no</math><small>too</small>"""
    write_text("a.xml", dump([(0, article), (1, "no"), (0, "#REDIRECT [[no]]")]))
    assert segments("a.xml") == [["the", "cats", "sat", "on"], ["the", "mat", "too"]]


def test_a_dump_gives_the_same_on_any_number_of_cores(monkeypatch):
    monkeypatch.setattr(mediawiki, "_BATCHES_ALONE", 1)
    texts = paragraphs(count=9000)
    write_text("a.xml", dump((0, own) for own in texts))
    assert segments("a.xml", threads=2) == segments(texts)


def test_nested_keys():
    records = [{"id": 1, "post": {"body": own}} for own in TEXTS] + [{"id": 2, "post": None}]
    write_text("a.json", json.dumps(records))
    write_text("b.json", json.dumps({"data": records}))
    pl.DataFrame(records).write_parquet("a.parquet")
    for source in ("a.json", "b.json", "a.parquet", records):
        assert segments(source, column="post.body") == segments(TEXTS)
    assert segments("b.json", column="data.post.body") == segments(TEXTS)


@pytest.mark.parametrize("printed", [repr, ascii, json.dumps])
def test_a_printed_list_is_a_list_of_tokens(printed):
    lists = [["New York", "don't", 'a"b', "å😀"], ["C++", "x\\y"]]
    pl.DataFrame({"tokens": list(map(printed, lists))}).write_csv("a.csv")
    assert segments("a.csv") == lists
    assert segments([printed(["One sentence.", "And two."])]) == [["one", "sentence", "and", "two"]]


UNREADABLE = {
    "scan.pdf": (lambda name: write_pdf(name, []), "no text layer"),
    "locked.pdf": (lambda name: write_pdf(name, TEXTS, "secret"), "locked"),
    "broken.pdf": (lambda name: write_text(name, "%PDF-1.4 and no more"), "not a whole PDF"),
    "broken.docx": (lambda name: write_text(name, "PK"), "not a whole Word"),
    "locked.docx": (lambda name: Path(name).write_bytes(b"\xd0\xcf\x11\xe0"), "locked"),
    "broken.epub": (
        lambda name: write_epub(name, TEXTS, **{"META-INF/container.xml": "<a/>"}),
        "not a whole EPUB",
    ),
    "locked.epub": (
        lambda name: write_epub(
            name,
            TEXTS,
            **{"META-INF/encryption.xml": '<e><CipherReference URI="O/c%201.xhtml"/></e>'},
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
    with pytest.raises(InputError, match=f"{name} .*{fault}"):
        segments(f"all/{name}")
    with pytest.warns(FirthWarning, match=f"{name} .*{fault}"):
        assert segments("all") == [["a", "b"]]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.xml", tei("<p>" * 300), "256 deep"),
        ("a.xml", tei("<p>a</p>")[:-9], "broken XML"),
        ("a.xml", tei("&e;", '<!DOCTYPE TEI [<!ENTITY e SYSTEM "secret.txt">]>'), "the entity e"),
        ("a.xml", tei("&secret;", '<!DOCTYPE TEI SYSTEM "secret.txt">'), "the entity secret"),
        ("a.xml", "<mediawiki>" + "<a>" * 300, "256 deep"),
        ("a.html", "<div>" * 100_000, "2,048 deep"),
        ("a.html", "<p>caf\xe9</p>", "--encoding"),
        ("a.html", "a\0b\0", "NUL"),
        ("a.json", "[" * 100_000, "256 deep"),
        ("a.json", '[{"text": "a b"},', "broken JSON"),
        ("a.json", '[{"a": {"b": "c"}, "d": 1}]', "--column.*a.b"),
    ],
    ids=range(11),
)
def test_bad_files_are_refused(name, text, message):
    write_text("secret.txt", '<!ENTITY secret "leaked">')
    write_text(name, text, "latin-1")
    with pytest.raises(InputError, match=message):
        segments(name)


def test_a_missing_extra_gives_the_line_to_type(monkeypatch):
    write_pdf("a.pdf", TEXTS)
    monkeypatch.setitem(sys.modules, "pypdfium2", None)
    with pytest.raises(ResourceError, match=r"pip install .*\[pdf\]"):
        segments("a.pdf")


def agreement(first, second):
    first, second = (collections.Counter(firth.vocab(own, min_count=1)) for own in (first, second))
    return (first & second).total() / max(first.total(), second.total())


@needs_sources
def test_real_sources():
    book = SOURCES / "on-liberty.txt"
    write_text(
        "unwrapped.txt", "\n".join(" ".join(own.split()) for own in book.read_text().split("\n\n"))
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
