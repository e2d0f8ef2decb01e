"""HTML and XHTML."""

import pytest
from corpora import segments
from file_writers import expected_segments, web_page, write_text

import firth
from firth.errors import InputError


def read(name, body, head=""):
    write_text(name, web_page(body, head))
    return segments(name)


@pytest.mark.parametrize("name", ["a.html", "a.xhtml"])
@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (
            "a<script>no</script><style>no</style><!-- no --> <b>b</b><i>c</i><div>d</div>e",
            "a bc|d|e",
        ),
        ('un<span class="pagenum">[Pg 3]</span>real<nav>no</nav>', "unreal"),
        ("a<br/>b<br/> <br/>c<sup>1</sup> 2<sup>nd</sup> <sup>3</sup>d", "a b|c 1 2nd 3 d"),
        ("<pre>a b\nc d</pre><ul><li>e</li><li>f&amp;g&nbsp;h</li></ul>", "a b|c d|e|f g h"),
        ("a<my-card>b</my-card>c<label>d</label>e<img/>f<button>no</button>g", "a b c d e f g"),
        ('<span style="display: block">a</span>b<a epub:type="noteref">1</a>c', "a b c"),
        ("<p>a</p><object data='f.svg'/><video/><svg/><select/><template/><p>b</p>", "a|b"),
        ("<del>no</del><ins>a</ins> <ruby>b<rt>no</rt></ruby>c", "a bc"),
    ],
)
def test_markup_ends_a_word_unless_it_is_inline(name, body, expected):
    assert read(name, body) == expected_segments(expected)


@pytest.mark.parametrize("name", ["a.html", "a.xhtml"])
@pytest.mark.parametrize(
    "hidden",
    [
        '<p hidden="">no <b>no</b></p>',
        '<p style="display:none">no</p>',
        '<span style="color: red; DISPLAY : None !important">no</span>',
        '<div style="visibility: hidden"><p>no</p></div>',
        '<span style="mso-hide:all">no</span>',
        "<template><p>no</p></template>",
        '<p class="wide secret">no</p>',
        '<p id="draft">no</p>',
    ],
)
def test_hidden_text_is_left_out(name, hidden):
    head = "<style>/* } */ p.secret, #draft { display: none }</style>"
    assert read(name, f"<p>a</p>{hidden}<p>b</p>", head) == [["a"], ["b"]]


@pytest.mark.parametrize(
    "head",
    [
        "<style>@media print { .tab { display: none } }</style>",
        '<style media="print">.tab { display: none }</style>',
        "<style>.menu .tab, div.tab { display: none }</style>",
        "<style>.tab { display: none } .tab.open { display: block }</style>",
        "<style>body { display: none }</style>",
    ],
)
def test_text_that_a_style_sheet_may_show_is_read(head):
    assert read("a.html", '<p class="tab open">a</p>', head) == [["a"]]


@pytest.mark.parametrize("flaw", ["", "&nbsp;", " & ", "<br>", "<b><i></b></i>", "</span>"])
def test_xhtml_keeps_its_text_even_if_it_is_broken(flaw):
    body = f"<p><![CDATA[one <two>]]> caf&eacute;{flaw}</p><object/><p>three</p>"
    assert read("a.xhtml", body) == [["one", "two", "café"], ["three"]]


def test_xhtml_is_xml_whatever_its_name():
    namespace = 'xmlns:h="http://www.w3.org/1999/xhtml"'
    page = f"<h:html {namespace}><h:head><h:title>T</h:title></h:head><h:p>&a;</h:p></h:html>"
    write_text("a.htm", '<!DOCTYPE html [<!ENTITY a "word">]>' + page)
    assert segments("a.htm") == [["word"]]
    assert next(iter(firth.encode("a.htm", min_count=1).fields()))["title"] == "T"


@pytest.mark.parametrize(
    ("declared", "encoding", "word"),
    [
        ("iso-8859-1", "latin-1", "café"),
        ("iso-8859-1", "cp1252", "œuvre"),
        ("iso-8859-1", "utf-8", "café"),
        ("Shift_JIS", "shift_jis", "мир"),
        ("utf-16", "utf-16", "café"),
    ],
)
def test_the_xml_declaration_names_the_encoding(declared, encoding, word):
    page = f"<?xml version='1.0' encoding='{declared}'?><html><body>{word}</body></html>"
    write_text("a.xhtml", page, encoding)
    assert segments("a.xhtml") == [[word]]


def test_a_page_reads_no_other_file():
    write_text("secret.txt", "leaked")
    write_text("a.css", ".a { display: none }")
    prolog = '<!DOCTYPE html [<!ENTITY e SYSTEM "secret.txt">]>'
    link = '<link rel="stylesheet" href="a.css"/>'
    write_text("a.xhtml", f'{prolog}<html>{link}<p class="a">one &e;</p></html>')
    words = firth.vocab("a.xhtml", min_count=1)
    assert "one" in words
    assert "leaked" not in words


def test_tags_that_only_seem_nested_are_read():
    assert read("a.html", "<p><font>a" * 3000) == [["a"]] * 3000
    assert read("a.html", "<p>a</p><script>" + "if(a<b&&c>d){x()};" * 2100 + "</script>") == [["a"]]


@pytest.mark.parametrize("name", ["a.html", "a.xhtml"])
@pytest.mark.parametrize(
    ("text", "message"),
    [("<div>" * 100_000, "2,048 deep"), ("<p>caf\xe9</p>", "--encoding"), ("a\0b\0", "NUL")],
    ids=["deep", "undeclared", "binary"],
)
def test_bad_files_are_refused(name, text, message):
    write_text(name, text, "latin-1")
    with pytest.raises(InputError, match=message):
        segments(name)
