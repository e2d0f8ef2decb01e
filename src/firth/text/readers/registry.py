"""The list of formats, and which of them a file has."""

import re

from firth._io.archives import Member
from firth.text.readers.format import TABLE_OPTIONS, Format
from firth.text.readers.support.root_element import root_element

# WikiExtractor's files have no suffix. They start as one of these.
_EXTRACTED_XML = rb"\s*<doc(?=[^<>]* url=)(?=[^<>]* title=)"
_EXTRACTED_JSON = rb'\{"(?:id|url)": "[^"\n]*", (?:"\w+": "[^\n]{0,500}?", ){1,4}"text": '
_SUBTITLES = rb"\s*(?:WEBVTT\b|\d+\s+\d+:\d\d:\d\d[,.]\d+ *-->)"
_MAILBOX = rb"From \S[^\n]{0,200} \d\d?:\d\d[^\n]{0,60}\n>?[\w-]+:? "
# Headers, among which is a sender's address or one that only a program would write.
_MESSAGE = (
    rb"(?i)(?=(?:[\w-]+:.*\n(?:[ \t].*\n)*+){3})(?:[\w-]+:.*\n(?:[ \t].*\n)*+)*?"
    rb"(?:from:.*@|message-id:|received:|mime-version:)"
)
# Rows of a user, an item, a rating and a Unix time; or any rows with :: after their id.
_MOVIELENS = rb"(?:\d+\t\d+\t[0-5](?:\.\d)?\t\d{9,10}\r?\n){3}|(?:\d+::[^\n]*::[^\n]*\n){3}"

TEXT = Format("text", "plain:read_text", options=("segment",))
_KORP = Format("korp", "annotated.korp:read_korp", options=("token",))
_EML = Format(
    "eml", "conversations.mail:read_mail", (".eml",), start=_MESSAGE, options=("segment",)
)
_ALL = (
    TEXT,
    Format("csv", "tables:read_csv", (".csv",), options=TABLE_OPTIONS),
    Format("tsv", "tables:read_tsv", (".tsv",), options=TABLE_OPTIONS),
    Format("excel", "tables:read_excel", (".xlsx", ".xlsm", ".xls", ".ods"), options=TABLE_OPTIONS),
    Format("movielens", "tables:read_movielens", start=_MOVIELENS, options=TABLE_OPTIONS),
    Format(
        "jsonl",
        "records:read_json",
        (".jsonl", ".json", ".ndjson"),
        start=_EXTRACTED_JSON,
        options=TABLE_OPTIONS,
    ),
    Format("parquet", "records:read_parquet", (".parquet",), options=TABLE_OPTIONS),
    Format(
        "arrow",
        "records:read_arrow",
        (".arrow", ".arrows", ".feather"),
        start=b"ARROW1\0",
        options=TABLE_OPTIONS,
    ),
    _KORP,
    Format("vrt", "annotated.vertical:read_vrt", (".vrt",), options=("token", "column")),
    Format("conllu", "annotated.vertical:read_conllu", (".conllu",), options=("token", "column")),
    Format(
        "tei",
        "publications.tei:read_tei",
        (".tei",),
        root_elements=("tei", "tei.2", "teicorpus"),
        options=("token",),
    ),
    Format(
        "html",
        "publications.web_pages:read_html",
        (".html", ".htm", ".xhtml"),
        root_elements=("html",),
    ),
    Format("epub", "publications.epub:read_epub", (".epub",)),
    Format("docx", "office.docx:read_docx", (".docx",)),
    Format("odt", "office.odt:read_odt", (".odt",)),
    Format("rtf", "office.rtf:read_rtf", (".rtf",), start=rb"\{\\rtf"),
    Format("pdf", "publications.pdf:read_pdf", (".pdf",), start=b"%PDF-", options=("segment",)),
    Format("mediawiki", "publications.mediawiki:read_mediawiki", root_elements=("mediawiki",)),
    Format("wikiextractor", "publications.mediawiki:read_wikiextractor", start=_EXTRACTED_XML),
    Format("alto", "scans.alto:read_alto", root_elements=("alto",), options=("segment",)),
    Format("page", "scans.page_xml:read_page_xml", root_elements=("pcgts",), options=("segment",)),
    Format(
        "subtitles",
        "conversations.subtitles:read_subtitles",
        (".srt", ".vtt"),
        start=_SUBTITLES,
        options=("segment",),
    ),
    Format(
        "mbox",
        "conversations.mail:read_mail",
        (".mbox", ".mbx"),
        start=_MAILBOX,
        options=("segment",),
    ),
    _EML,
)
FORMATS = {format_.name: format_ for format_ in _ALL}
_BY_SUFFIX = {suffix: format_ for format_ in _ALL for suffix in format_.suffixes}
UNREADABLE = frozenset(
    ".7z .azw .azw3 .bmp .css .djvu .doc .dtd .gif .ico .jpeg .jpg .jp2 .js .m4a .mkv .mobi "
    ".mov .mp3 .mp4 .msf .npy .pkl .png .ppt .pptx .pst .pyc .rar .rng .safetensors .svg .tif "
    ".tiff .ttf .wav .webm .webp .woff .woff2 .xsd .xsl".split()
)


def format_of(file: Member, asked: str | None) -> Format | None:
    """By --input-format, or the file's name, or its start. None if it holds no text."""
    if asked:
        return FORMATS[asked]
    if file.suffix in UNREADABLE:
        return None
    if file.suffix in _BY_SUFFIX:
        return _BY_SUFFIX[file.suffix]
    head = file.text_head()
    root = root_element(head)
    for format_ in _ALL:
        if format_ is _EML and file.suffix == ".txt":
            continue  # It may go on with many more messages, which nothing divides.
        if root in format_.root_elements or (format_.start and re.match(format_.start, head)):
            return format_
    return _KORP if file.suffix == ".xml" else TEXT
