"""What lies among a corpus's files, or in its rows, and is not text to learn from."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from firth._io.archives import Member
from firth.errors import InputError
from firth.text import outputs
from firth.text.documents import Document
from firth.text.readers.support.root_element import root_element
from firth.text.sources.paths import PLAINLY_A_PATH, SAMPLE, look_like_paths

_HOW_TO_PASS_FILES = 'Give the files themselves, their folder, or a pattern such as "texts/*.txt"'
_PATH_IN_LINE = re.compile(r"(?:^|\s)\S*[/.]\w")
# These would pass for plain text, with their tags and times as words. Each has a format to use.
_UNREAD_MARKUP = {".fodt": ".odt", ".fods": ".ods", ".emlx": ".eml"} | dict.fromkeys(
    (".ass", ".ssa", ".sbv", ".ttml", ".dfxp", ".srv1", ".srv2", ".srv3", ".json3"), ".srt"
)
# What Hugging Face's datasets keep beside their data. Each has a name and a key of its own.
_KEY_IN_DATASET_FILE = {
    "dataset_dict.json": b'"splits"',
    "dataset_info.json": b'"citation"',
    "state.json": b'"_data_files"',
}
# A dataset's cached copies, and the indexes in a Maildir.
_CACHE_OR_INDEX = re.compile(
    r"cache-[0-9a-f]{16}(_\d+_of_\d+)?\.arrow|maildir(folder|size)|courier(imap|pop3)\w+"
    r"|dovecot[-.](uidlist|uidvalidity|keywords|index|list\.index|mailbox\.log)\b.*"
)


def is_bookkeeping(file: Member) -> bool:
    """Whether a program keeps this file beside a corpus for its own use."""
    if file.name in _KEY_IN_DATASET_FILE:
        return _KEY_IN_DATASET_FILE[file.name] in file.head()
    return bool(_CACHE_OR_INDEX.fullmatch(file.name))


def why_not_text(file: Member, is_prose: bool) -> str | None:
    """What the file holds instead, such as vectors or a list of other files."""
    head = file.text_head()
    if file.suffix in (".xml", ".tei") and not head.strip():  # A parser would call it broken.
        return "nothing"
    if outputs.is_output(file.name, head):
        return "vectors or another result. To read it all the same, pass --input-format"
    if file.suffix in _UNREAD_MARKUP:
        return f"markup that firth does not read. Save it as {_UNREAD_MARKUP[file.suffix]}"
    if root_element(head) == "mets":
        return "a METS description of scanned pages, and not their text"
    lines = [line.decode(errors="replace") for line in head.split(b"\n", SAMPLE)[:SAMPLE]]
    if is_prose and _is_list_of_paths(lines):
        return f"a list of files. {_HOW_TO_PASS_FILES}"
    return None


def refuse_listed_paths(rows: Iterable[Document]) -> Iterator[Document]:
    """The rows of a table, unless the first ones list files where their texts should be."""
    texts: list[Any] = []
    origin = ""
    for row in rows:
        if len(texts) < SAMPLE and isinstance(row.parts, tuple):  # Other parts are read only once.
            texts += row.parts
            origin = row.origin
            if len(texts) == SAMPLE:
                _refuse_paths(origin, texts)
        yield row
    _refuse_paths(origin, texts)


def _refuse_paths(origin: str, texts: list[Any]) -> None:
    if _is_list_of_paths(texts):
        raise InputError(
            f"{origin} and those before it hold the names of files, not texts. "
            f"{_HOW_TO_PASS_FILES}. If the names are the words, pass --pretokenized."
        )


def _is_list_of_paths(lines: Iterable[Any]) -> bool:
    """A line with several paths or URLs does not count: it is a sequence to train on."""
    items = [line.strip() for line in lines if isinstance(line, str) and line.strip()][:SAMPLE]
    if len(items) < 2 or not look_like_paths(items):
        return False
    are_single = all(len(_PATH_IN_LINE.findall(item)) <= 2 for item in items)
    return are_single and any(map(PLAINLY_A_PATH.fullmatch, items))
