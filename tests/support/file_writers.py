"""Small files in each format that has markup, made from plain texts."""

import zipfile
from email.message import EmailMessage
from pathlib import Path
from xml.sax.saxutils import escape, quoteattr

import docx
import fpdf
import xlwt
from PIL import Image


def expected_segments(text):
    """Turn "a b|c" into the segments [["a", "b"], ["c"]]."""
    return [segment.split() for segment in text.split("|")]


def write_text(name, text, encoding="utf-8"):
    Path(name).write_bytes(text.encode(encoding))


def write_zip(name, parts):
    with zipfile.ZipFile(name, "w") as archive:
        for path, content in parts.items():
            archive.writestr(path, content)


def as_paragraphs(texts):
    """Put each text in a <p>, with line ends inside it as an editor would leave them."""
    wrapped = (text.replace(", ", ",\n") for text in texts)
    return "\n".join(f"<p>{text}</p>" for text in wrapped)


def tei_file(body, prolog=""):
    header = """<teiHeader><title>A Book</title><author><surname>Mill</surname>, J.</author>
        <publicationStmt><date>1700</date></publicationStmt>
        <sourceDesc><date>2001</date><date when="1859-02">once</date></sourceDesc></teiHeader>"""
    return f'{prolog}<TEI xmlns="http://www.tei-c.org/ns/1.0">{header}<text>{body}</text></TEI>'


def web_page(body, head='<meta charset="utf-8">'):
    return f"<!DOCTYPE html><html><head>{head}<title>Title</title></head><body>{body}</body></html>"


def wiki_dump(pages):
    """Make a dump of pairs of a namespace's number and wikitext."""
    template = "<page><title>T</title><ns>{}</ns><revision><text>{}</text></revision></page>"
    site = '<siteinfo><namespace key="6">Fil</namespace></siteinfo>'
    entries = "".join(template.format(namespace, escape(text)) for namespace, text in pages)
    return f"<mediawiki>{site}{entries}</mediawiki>"


def write_epub(name, texts, parts=None):
    """Write a book whose spine has chapter 2 first. `parts` adds or replaces files in it."""
    manifest = "".join(
        f'<item id="{number}" href="c%20{number}.xhtml" media-type="application/xhtml+xml"/>'
        for number in (1, 2)
    )
    usual_parts = {
        "META-INF/container.xml": '<container><rootfile full-path="O/book.opf"/></container>',
        "O/book.opf": f"<package><dc:creator>Mill</dc:creator>{manifest}"
        '<itemref idref="2"/><itemref idref="1"/></package>',
        "O/c 1.xhtml": web_page(as_paragraphs(texts[5:]), "<script/>"),
        "O/c 2.xhtml": web_page(as_paragraphs(texts[:5]) + '<span epub:type="pagebreak">12</span>'),
    }
    write_zip(name, usual_parts | (parts or {}))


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


def rtf_file(body, fonts=r"{\f0\fcharset0 Arial;}"):
    return rf"{{\rtf1\ansi\ansicpg1252{{\fonttbl{fonts}}}\f0 {body}}}"


def write_open_document(name, kind, body, styles=""):
    content = (
        f"<office:document-content><office:automatic-styles>{styles}</office:automatic-styles>"
        f"<office:body><office:{kind}>{body}</office:{kind}></office:body></office:document-content>"
    )
    mimetype = f"application/vnd.oasis.opendocument.{kind}"
    write_zip(name, {"mimetype": mimetype, "META-INF/manifest.xml": "<m/>", "content.xml": content})


def write_odt(name, body, styles=""):
    write_open_document(name, "text", body, styles)


def write_ods(name, rows, row_attributes=""):
    def cell(value):
        kind = '"string"' if isinstance(value, str) else f'"float" office:value="{value}"'
        text = f"<text:p>{escape(str(value))}</text:p>"
        return f"<table:table-cell office:value-type={kind}>{text}</table:table-cell>"

    body = "".join(
        f"<table:table-row {row_attributes}>{''.join(map(cell, row))}</table:table-row>"
        for row in rows
    )
    write_open_document(name, "spreadsheet", f'<table:table table:name="S">{body}</table:table>')


def write_xls(name, rows):
    book = xlwt.Workbook()
    sheet = book.add_sheet("S")
    for number, row in enumerate(rows):
        for column, value in enumerate(row):
            sheet.write(number, column, value)
    book.save(str(name))


def alto_block(lines, attributes=""):
    """Make a block of lines, each of which is a text or else ready markup."""

    def strings(line):
        return "<SP/>".join(f"<String CONTENT={quoteattr(word)}/>" for word in line.split())

    marked_up = (line if line.startswith("<") else strings(line) for line in lines)
    content = "".join(f"<TextLine>{line}</TextLine>" for line in marked_up)
    return f"<TextBlock {attributes}>{content}</TextBlock>"


def alto_file(blocks, head=""):
    return f"<alto>{head}<Layout><Page>{''.join(blocks)}</Page></Layout></alto>"


def page_text(text):
    return f"<TextEquiv><Unicode>{escape(text)}</Unicode></TextEquiv>"


def page_region(lines, attributes=""):
    """Make a region whose text is there twice, as Transkribus exports it."""
    content = "".join(f"<TextLine>{page_text(line)}</TextLine>" for line in lines)
    return f"<TextRegion {attributes}>{content}{page_text(' '.join(lines))}</TextRegion>"


def page_file(regions):
    return f"<PcGts><Metadata>nobody</Metadata><Page>{''.join(regions)}</Page></PcGts>"


def webvtt_file(cues):
    timing = "00:00:01.000 --> 00:00:02.000 align:start"
    return "WEBVTT\nKind: captions\n\n" + "".join(f"{timing}\n{cue}\n\n" for cue in cues)


def mail(body, subject="Minutes", year=2019, **content_options):
    message = EmailMessage()
    message["From"] = "Ann Öst <Ann@example.org>"
    message["Date"] = f"5 Mar {year} 10:00:00 +0100"
    message["Subject"] = subject
    message.set_content(body, **content_options)
    return message


def write_mbox(name, messages):
    start = b"From ann@example.org Tue Mar  5 10:00:00 2019\n"
    Path(name).write_bytes(b"".join(start + message.as_bytes() + b"\n" for message in messages))
