"""A byte order mark names a file's encoding."""

from pathlib import Path

import pytest
from corpora import segments
from file_writers import write_text

from firth.errors import FirthWarning, InputError

WORDS = ["the", "café", "is", "closed"]
FILES = {
    "a.txt": "The café is closed.\r\n",
    "a.tsv": "id\ttext\r\n1\tThe café is closed.\r\n",
    "a.jsonl": '{"text": "The café is closed."}\r\n',
    "a.json": '[\r\n{"text": "The café is closed."}\r\n]',
    "a.xml": '<?xml version="1.0" encoding="UTF-8"?><TEI><p>The café is closed.</p></TEI>',
}


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-32-le"])
@pytest.mark.parametrize("name", FILES)
def test_a_marked_file_gives_the_clean_files_result(name, encoding):
    write_text(name, "\ufeff" + FILES[name], encoding)
    assert segments(name) == [WORDS]


@pytest.mark.parametrize("encoding", [None, "cp1252"])
def test_a_folder_may_mix_marked_files_with_others(encoding):
    Path("mixed").mkdir()
    write_text("mixed/a.txt", FILES["a.txt"], encoding or "utf-8")
    write_text("mixed/b.txt", FILES["a.txt"], "utf-16")
    write_text("mixed/c.txt", FILES["a.txt"], "utf-8-sig")
    write_text("mixed/vectors.txt", "a 0.1 0.2\nb 0.3 0.4\n", "utf-16")
    with pytest.warns(FirthWarning, match="vectors.txt"):
        assert segments("mixed", encoding=encoding) == [WORDS] * 3


def test_a_damaged_file_is_not_blamed_on_its_encoding():
    Path("a.txt").write_bytes("one two".encode("utf-16")[:-1])
    with pytest.raises(InputError, match="starts as UTF-16 text does, but is damaged"):
        segments("a.txt")


def test_without_a_mark_the_error_names_an_encoding_that_works():
    Path("a.txt").write_bytes("The café is closed.".encode("utf-16-le"))
    for encoding in ("utf-8", "utf-16"):
        with pytest.raises(InputError, match="utf-16-le"):
            segments("a.txt", encoding=encoding)
    assert segments("a.txt", encoding="utf-16-le") == [WORDS]
