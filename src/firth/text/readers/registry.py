"""Which format a file has: by its name, or where that does not tell, by its start."""

import re

from firth._io.archives import Member
from firth.text.request import Request

_SUFFIXES = {
    **{f".{own}": own for own in "csv tsv jsonl parquet vrt conllu tei html epub docx pdf".split()},
    **{".xlsx": "excel", ".xlsm": "excel", ".json": "jsonl", ".ndjson": "jsonl"},
    **{".htm": "html", ".xhtml": "html"},
}
UNREADABLE = frozenset(
    ".7z .azw .azw3 .bmp .css .djvu .doc .dtd .gif .ico .jpeg .jpg .js .mobi .mp3 .mp4 .npy .ods "
    ".odt .pkl .png .ppt .pptx .pyc .rar .rng .rtf .safetensors .svg .tif .tiff .ttf .wav .webp "
    ".woff .woff2 .xls .xsd .xsl".split()
)
_ROOTS = {
    "tei": "tei",
    "tei.2": "tei",
    "teicorpus": "tei",
    "mediawiki": "mediawiki",
    "html": "html",
}
_ROOT = re.compile(
    rb"(?is)(?:[\s\xef\xbb\xbf\xfe\xff]|<\?.*?\?>|<!--.*?-->"
    rb"|<!DOCTYPE (?!html)[^\[>]*(?:\[.*?\]\s*)?>)*+"
    rb"<(?:!DOCTYPE )?(?:\w+:)?([\w.]+)([^<>]*)"
)
_EXTRACTED_JSON = re.compile(
    rb'\{"(?:id|url)": "[^"\n]*", (?:"\w+": "[^\n]{0,500}?", ){1,4}"text": '
)


def format_of(file: Member, request: Request) -> str | None:
    """None for a file that holds no text."""
    if request.reading.input_format:
        return request.reading.input_format
    if file.suffix in UNREADABLE:
        return None
    by_name = "korp" if file.suffix == ".xml" else "text"
    return _SUFFIXES.get(file.suffix) or _by_start(file.head()) or by_name


def _by_start(head: bytes) -> str | None:
    if head.startswith(b"%PDF-"):
        return "pdf"
    if _EXTRACTED_JSON.match(head):
        return "jsonl"
    if not (root := _ROOT.match(head.replace(b"\0", b""))):  # So that UTF-16 reads too.
        return None
    if root[1] == b"doc" and b" title=" in root[2] and b" url=" in root[2]:
        return "wikiextractor"
    return _ROOTS.get(root[1].decode().lower())
