"""Wrapped prose, and text whose lines must stay as they are."""

import random
import textwrap
from pathlib import Path

import pytest
from corpora import segments
from prose import WORDS, paragraphs, sentence, wrapped

from firth.text.cleaning import blocks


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
    texts = [text for text in paragraphs(count=60) if len(textwrap.wrap(text, 70)[-1]) < 45]
    assert read(wrapped(texts, between="\n")) == segments(texts)


def test_cleaned_text_is_unwrapped_too():
    texts = [text.lower().replace(",", "").replace(".", "") for text in paragraphs()]
    assert read(wrapped(texts)) == segments(texts)


def test_each_file_is_judged_alone_and_the_run_counts_them(capsys):
    sentences = [sentence(random.Random(seed)) for seed in range(50)]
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
    rng = random.Random(0)

    def line(width):
        return textwrap.wrap(" ".join(rng.choices(WORDS, k=40)), width)[0]

    def rows(make_line):
        stanzas = ("\n".join(make_line() for _ in range(8)) + "\n" for _ in range(25))
        return "\n".join(stanzas)

    return {
        "sentences": rows(lambda: sentence(rng)),
        "sentences of one length": rows(lambda: line(70).capitalize() + "."),
        "paragraphs": "\n".join(paragraphs()),
        "verse": rows(lambda: line(44).capitalize() + rng.choice(["", ","])),
        "verse in lower case": rows(lambda: line(44) + rng.choice(",;.,, ")),
        "list": rows(lambda: "- " + line(rng.randint(12, 70))),
        "words": rows(lambda: rng.choice(WORDS) + " " + rng.choice(WORDS)),
        "baskets": rows(lambda: " ".join(map(str, rng.sample(range(9999), rng.randint(2, 20))))),
        "walks": rows(lambda: " ".join(map(str, rng.sample(range(1000, 9999), 12)))),
        "twelve words": rows(lambda: " ".join(rng.choices(WORDS, k=12))),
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
