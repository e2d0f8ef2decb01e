"""The list of formats, and which of them a file has."""

from firth._io.archives import Member
from firth.text.readers import (
    docx,
    epub,
    korp,
    mediawiki,
    pdf,
    plain,
    records,
    tables,
    tei,
    vertical,
    web_pages,
)
from firth.text.readers.format import Format
from firth.text.readers.support.root_element import root_element

_ALL = (
    plain.TEXT,
    tables.CSV,
    tables.TSV,
    tables.EXCEL,
    records.JSON,
    records.PARQUET,
    korp.KORP,
    vertical.VRT,
    vertical.CONLLU,
    tei.TEI,
    web_pages.HTML,
    epub.EPUB,
    docx.DOCX,
    pdf.PDF,
    mediawiki.MEDIAWIKI,
    mediawiki.WIKIEXTRACTOR,
)
FORMATS = {format_.name: format_ for format_ in _ALL}
_BY_SUFFIX = {suffix: format_ for format_ in _ALL for suffix in format_.suffixes}
UNREADABLE = frozenset(
    ".7z .azw .azw3 .bmp .css .djvu .doc .dtd .gif .ico .jpeg .jpg .js .mobi .mp3 .mp4 .npy .ods "
    ".odt .pkl .png .ppt .pptx .pyc .rar .rng .rtf .safetensors .svg .tif .tiff .ttf .wav .webp "
    ".woff .woff2 .xls .xsd .xsl".split()
)


def format_of(file: Member, asked: str | None) -> Format | None:
    """By --input-format, or the file's name, or its start. None if it holds no text."""
    if asked:
        return FORMATS[asked]
    if file.suffix in UNREADABLE:
        return None
    if file.suffix in _BY_SUFFIX:
        return _BY_SUFFIX[file.suffix]
    head = file.head()
    root = root_element(head)
    for format_ in _ALL:
        if root.name in format_.root_elements or (format_.has_start and format_.has_start(head)):
            return format_
    return korp.KORP if file.suffix == ".xml" else plain.TEXT
