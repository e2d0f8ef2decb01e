"""EPUB books."""

import pytest
from corpora import segments
from file_writers import web_page, write_epub

import firth


def read_chapter(body, head="", parts=None):
    write_epub("a.epub", [], {"O/c 2.xhtml": web_page(body, head)} | (parts or {}))
    return segments("a.epub")


@pytest.mark.parametrize("flaw", ["", "&mdash;", " & <br>"])
def test_an_empty_element_does_not_swallow_the_chapter(flaw):
    body = f'<p>before{flaw}</p><div><object data="f.svg"/></div><p>after picture</p>'
    assert read_chapter(body) == [["before"], ["after", "picture"]]


def test_a_books_style_sheet_hides_text():
    head = '<link rel="stylesheet" href="../a.css"/><link rel="stylesheet" href="missing.css"/>'
    body = '<p>question</p><p class="answer">no</p>'
    assert read_chapter(body, head, {"a.css": ".answer { display: none }"}) == [["question"]]


def test_the_earliest_date_is_the_works():
    package = """<package><dc:title>Caf&eacute; & Bar</dc:title>
        <dc:date opf:event="conversion">2015</dc:date><dc:date>1859</dc:date>
        <item id="1" href="c%202.xhtml"/><itemref idref="1"/></package>"""
    write_epub("a.epub", ["one two"], {"O/book.opf": package})
    [fields] = firth.encode("a.epub", min_count=1).fields()
    assert (fields["title"], fields["date"]) == ("Café & Bar", "1859")


def test_a_package_file_may_be_in_utf_16_whatever_it_declares_and_have_stray_items():
    package = (
        '<?xml version="1.0" encoding="UTF-8"?><package><item href="cover.png"/>'
        '<item id="1" href="c%202.xhtml"/><itemref idref="1"/></package>'
    )
    write_epub("a.epub", ["one two"], {"O/book.opf": package.encode("utf-16")})
    assert segments("a.epub") == [["one", "two"]]
