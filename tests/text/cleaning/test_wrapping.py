"""Wrapped prose, and Project Gutenberg's header and licence."""

import random
import textwrap
from pathlib import Path

import pytest
from corpora import segments
from prose import WORDS, paragraphs, sentence

from firth.text.cleaning import blocks


def wrapped(texts, width=70, between="\n\n", **options):
    return between.join(textwrap.fill(text, width, **options) for text in texts) + "\n"


def read(text, **options):
    Path("book.txt").write_bytes(text.encode())
    return segments("book.txt", **options)


def by_line(text):
    return segments(text.splitlines())


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r", " \r\r\n"])
@pytest.mark.parametrize("width", [40, 72, 120])
@pytest.mark.parametrize(
    "style",
    [
        {},
        {"between": "\n", "initial_indent": "   "},
        {"between": "\n", "initial_indent": "\t"},
        {"initial_indent": "    ", "subsequent_indent": "    "},
    ],
)
def test_a_wrapped_file_reads_as_the_unwrapped_one(end, width, style, monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK", 3001)
    text = wrapped(paragraphs(), width, **style).replace("\n", end)
    assert read(text) == segments([text]) == segments(paragraphs())


def test_a_short_line_ends_a_paragraph_where_nothing_else_does():
    texts = [own for own in paragraphs(count=60) if len(textwrap.wrap(own, 70)[-1]) < 45]
    assert read(wrapped(texts, between="\n")) == segments(texts)


def test_cleaned_text_is_unwrapped_too():
    texts = [own.lower().replace(",", "").replace(".", "") for own in paragraphs()]
    assert read(wrapped(texts)) == segments(texts)


def test_each_file_is_judged_alone_and_the_run_counts_them(capsys):
    sentences = [sentence(random.Random(at)) for at in range(50)]
    Path("books").mkdir()
    for name, text in {
        "a": wrapped(paragraphs()),
        "b": "\n".join(sentences),
        "c": wrapped(paragraphs(1)),
    }.items():
        Path("books", name).write_text(text)
    assert segments("books", quiet=False) == segments([*paragraphs(), *sentences, *paragraphs(1)])
    assert "unwrapped 2 files" in capsys.readouterr().err


def lines_that_mean_something():
    draw = random.Random(0)

    def line(width):
        return textwrap.wrap(" ".join(draw.choices(WORDS, k=40)), width)[0]

    def rows(make):
        return "\n".join(make() + "\n" * (at % 8 == 7) for at in range(200))

    return {
        "sentences": rows(lambda: sentence(draw)),
        "sentences of one length": rows(lambda: line(70).capitalize() + "."),
        "paragraphs": "\n".join(paragraphs()),
        "verse": rows(lambda: line(44).capitalize() + draw.choice(["", ","])),
        "verse in lower case": rows(lambda: line(44) + draw.choice(",;.,, ")),
        "list": rows(lambda: "- " + line(draw.randint(12, 70))),
        "words": rows(lambda: draw.choice(WORDS) + " " + draw.choice(WORDS)),
        "baskets": rows(lambda: " ".join(map(str, draw.sample(range(9999), draw.randint(2, 20))))),
        "walks": rows(lambda: " ".join(map(str, draw.sample(range(1000, 9999), 12)))),
        "twelve words": rows(lambda: " ".join(draw.choices(WORDS, k=12))),
        "columns": rows(lambda: line(30) + "\t" + line(30)),
    }


@pytest.mark.parametrize("kind", lines_that_mean_something())
def test_lines_that_mean_something_stay(kind):
    text = lines_that_mean_something()[kind]
    assert read(text) == by_line(text)


@pytest.mark.parametrize("options", [{"segment": "line"}, {"pretokenized": True}])
def test_lines_can_be_kept(options):
    text = wrapped(paragraphs())
    assert read(text, **options) == segments(text.splitlines(), **options)


def test_broken_words_are_made_whole_and_compounds_are_not():
    book = wrapped(paragraphs())
    broken = "the gov-\nernment, a well-\nknown indi-\nvidual, su\xad\nperb"
    broken += " and state-\npeople, un-\nheard"
    assert read(f"{book}\nwell-known\n\n{broken}")[-1] == (
        "the government a well known individual superb and state people unheard".split()
    )
    # Where no word is seen to be broken, the hyphens are the author's.
    assert read(f"{book}\nan ill-\nfated trip")[-1] == "an ill fated trip".split()


def test_chinese_is_unwrapped_without_spaces():
    text = "我们在北京大学学习历史，研究古代中国的文化和经济。" * 20
    assert read("\n".join(textwrap.wrap(text, 33))) == segments([text])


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
    assert read(text) == by_line(text)
