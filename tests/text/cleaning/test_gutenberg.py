"""Project Gutenberg's header, credits and licence."""

import pytest
from corpora import segments
from file_writers import write_text
from prose import paragraphs, wrapped

from firth.text.cleaning import blocks

HEADER = """The Project Gutenberg EBook of A Book, by An Author

This eBook is for the use of anyone anywhere at no cost.

Title: A Book

{}

Produced by Some Volunteers and the Online
Distributed Proofreading Team

"""
LICENCE = """
End of Project Gutenberg's A Book, by An Author

{}

Updated editions will replace the previous one. The Project
Gutenberg Literary Archive Foundation tells how to
subscribe to our email newsletter to hear about new eBooks.
"""


def read(text):
    write_text("book.txt", text)
    return segments("book.txt")


@pytest.mark.parametrize(
    "marker",
    [
        "*** {} OF THIS PROJECT GUTENBERG EBOOK A BOOK ***",
        "***{} OF THE PROJECT GUTENBERG EBOOK A BOOK WITH\nA LONG TITLE***",
        "*** {} OF THE PROJECT GUTENBERG EBOOK 123 ***",
    ],
)
@pytest.mark.parametrize("end", ["\n", "\r\n"])
@pytest.mark.parametrize("block", [2000, 2311, blocks.BLOCK])
def test_gutenbergs_header_and_licence_are_not_the_book(marker, end, block, monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK", block)
    header, licence = HEADER.format(marker.format("START")), LICENCE.format(marker.format("END"))
    book = (header + wrapped(paragraphs()) + licence).replace("\n", end)
    assert read(book) == segments([book]) == segments(paragraphs())
    assert read(book + book) == segments(paragraphs() * 2)
    assert read(book + wrapped(paragraphs(1))) == segments(paragraphs() + paragraphs(1))


def test_a_text_about_gutenberg_is_whole():
    text = "Produced by Gutenberg, the book sold.\n\nThat was not the end of Project Gutenberg."
    assert read(text) == segments(text.splitlines())
