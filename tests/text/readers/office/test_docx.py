"""Word files."""

import pytest
from corpora import segments
from file_writers import expected_segments, write_zip

from firth.errors import FirthWarning

STYLES = """<w:styles>
    <w:style w:styleId="Secret"><w:rPr><w:vanish/></w:rPr></w:style>
    <w:style w:styleId="Heir"><w:basedOn w:val="Secret"/></w:style>
    <w:style w:styleId="Shown"><w:basedOn w:val="Secret"/>
        <w:rPr><w:vanish w:val="0"/></w:rPr></w:style>
    <w:style w:styleId="Loop"><w:basedOn w:val="Loop"/></w:style>
    <w:style w:styleId="Raised"><w:rPr><w:vertAlign w:val="superscript"/></w:rPr></w:style>
</w:styles>"""
VANISH = "<w:vanish/>"
RAISED = '<w:vertAlign w:val="superscript"/>'


def run(text, properties="", after=""):
    return f"<w:r><w:rPr>{properties}</w:rPr><w:t>{text}</w:t>{after}</w:r>"


def paragraph(*runs, properties=""):
    return f"<w:p><w:pPr>{properties}</w:pPr>{''.join(runs)}</w:p>"


def read(*body, parts=None):
    document = f"<w:document><w:body>{''.join(body)}</w:body></w:document>"
    write_zip("a.docx", {"word/document.xml": document, "word/styles.xml": STYLES} | (parts or {}))
    return segments("a.docx")


@pytest.mark.parametrize(
    "hidden",
    [
        paragraph(run("no", VANISH)),
        paragraph(run("no", '<w:vanish w:val="true"/>')),
        paragraph(run("no", '<w:rStyle w:val="Heir"/>')),
        paragraph(run("no"), properties='<w:pStyle w:val="Heir"/>'),
        paragraph(
            run(
                "",
                VANISH,
                f"<w:pict><w:txbxContent>{paragraph(run('no'))}</w:txbxContent></w:pict>",
            )
        ),
        paragraph(f"<w:del>{run('no')}</w:del><w:moveFrom>{run('no')}</w:moveFrom>"),
    ],
)
def test_hidden_text_is_left_out(hidden):
    assert read(paragraph(run("a")), hidden, paragraph(run("b"))) == [["a"], ["b"]]


@pytest.mark.parametrize(
    "shown",
    [
        paragraph(run("a", '<w:vanish w:val="0"/>'), properties='<w:pStyle w:val="Secret"/>'),
        paragraph(run("a"), properties='<w:pStyle w:val="Shown"/>'),
        paragraph(run("a"), properties='<w:pStyle w:val="Loop"/>'),
        paragraph(run("a"), properties=f"<w:rPr>{VANISH}</w:rPr>"),
        paragraph(run("a", f"<w:rPrChange><w:rPr>{VANISH}</w:rPr></w:rPrChange>")),
    ],
)
def test_text_that_only_seems_hidden_is_read(shown):
    assert read(shown) == [["a"]]


def test_the_default_style_can_hide_text():
    styles = STYLES.replace(
        'w:styleId="Secret"', 'w:type="paragraph" w:default="1" w:styleId="Secret"'
    )
    shown = paragraph(run("a"), properties='<w:pStyle w:val="Shown"/>')
    assert read(paragraph(run("no")), shown, parts={"word/styles.xml": styles}) == [["a"]]


def test_a_note_is_hidden_with_its_reference():
    references = [f'<w:footnoteReference w:id="{number}"/>' for number in range(3)]
    body = paragraph(
        run("a", after=references[0]),
        run("b", VANISH, references[1]),
        f"<w:del>{run('c', after=references[2])}</w:del>",
    )
    notes = "".join(
        f'<w:footnote w:id="{number}">{paragraph(run(f"note{number}"))}</w:footnote>'
        for number in range(3)
    )
    parts = {"word/footnotes.xml": f"<w:footnotes>{notes}</w:footnotes>"}
    assert read(body, parts=parts) == [["a"], ["note0"]]


@pytest.mark.parametrize(
    ("runs", "expected"),
    [
        ([run("war"), run("12", RAISED), run("ends")], "war ends"),
        ([run("war"), run("1,2", '<w:rStyle w:val="Raised"/>')], "war"),
        ([run("2"), run("nd", RAISED)], "2nd"),
        ([run("a", after="<w:footnoteReference/>"), run("b", after="<w:sym/>"), run("c")], "a b c"),
        ([run("a"), "<m:oMath><m:r><m:t>no</m:t></m:r></m:oMath>", run("b")], "a b"),
        (
            [
                run("a", after="<w:softHyphen/><w:lastRenderedPageBreak/>"),
                "<w:proofErr/>",
                run("b"),
            ],
            "ab",
        ),
    ],
)
def test_markup_ends_a_word_unless_it_is_inline(runs, expected):
    assert read(paragraph(*runs)) == expected_segments(expected)


@pytest.mark.parametrize("properties", ["<w:rPr><w:del/></w:rPr>", '<w:framePr w:dropCap="drop"/>'])
def test_a_deleted_paragraph_end_or_a_drop_capital_joins_the_next_paragraph(properties):
    first = paragraph(run("G"), properties=properties)
    assert read(first, paragraph(run("overn")), paragraph(run("a"))) == [["govern"], ["a"]]


def test_imported_pages_are_read_and_other_imports_are_named():
    imports = {
        "a.html": "<p>one</p>",
        "b.mht": "Content-Type: text/html\nContent-Transfer-Encoding: quoted-printable\n\ntw=\no",
        "c.rtf": "no",
    }
    relationships = "".join(
        f'<Relationship Id="{name}" Target="/word/{name}"/>' for name in imports
    )
    parts = {f"word/{name}": content for name, content in imports.items()}
    parts["word/_rels/document.xml.rels"] = f"<Relationships>{relationships}</Relationships>"
    with pytest.warns(FirthWarning, match="c.rtf"):
        found = read(*(f'<w:altChunk r:id="{name}"/>' for name in imports), parts=parts)
    assert found == [["one"], ["two"]]


def test_the_body_may_have_any_name():
    link = '<Relationship Type="a/officeDocument" Target="/word/main.xml"/>'
    body = f'<w:document xmlns:w="w">{paragraph(run("one two"))}</w:document>'
    write_zip(
        "a.docx", {"_rels/.rels": f"<Relationships>{link}</Relationships>", "word/main.xml": body}
    )
    assert segments("a.docx") == [["one", "two"]]
