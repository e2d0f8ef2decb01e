"""Passages are exactly the tokens that training counts."""

import csv
import io
import json
from collections import Counter
from pathlib import Path

import pytest
from corpora import topic_lines
from hypothesis import given
from hypothesis import strategies as st

import firth
from firth.errors import FirthWarning, InputError
from firth.text.cleaning import blocks

PIECES = "cat Cat CAT's ﬁsh fish 1,000 1 000 cat—fish www.cat.org cat@fish.org c<b>at</b> &amp; İs"
TEXTS = st.lists(st.sampled_from([*PIECES.split(), " ", " ", "\n", ",", "\u00a0", "\u00ad", "’"]))


def found(source, words, **options):
    return Counter(own.word for own in firth.passages(source, words=list(words), **options))


@given(
    st.lists(TEXTS, min_size=1, max_size=3),
    st.sampled_from([{}, {"keep_case": True}, {"pretokenized": True}]),
)
def test_every_counted_token_is_found_and_no_other(pieces, options):
    texts = ["a b " + "".join(own) for own in pieces]
    counts = firth.vocab(texts, min_count=1, quiet=True, **options)
    counts = {word: count for word, count in counts.items() if word == word.strip()}
    assert found(texts, counts, quiet=True, **options) == counts


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("sources/on-liberty.txt", {}),
        ("sources/on-liberty.txt", {"phrases": True}),
        ("sources/on-liberty.txt", {"max_tokens": 9000}),
        ("sources/on-liberty.htm.xz", {}),
        ("sources/lyall-tei.xml", {}),
        ("sources/wiki_00", {}),
        ("swedish/sparv-export.xml", {"token": "lemma"}),
        ("swedish/kielipankki.vrt", {}),
        ("swedish/talbanken-dev.conllu", {"token": "lemma", "phrases": True}),
    ],
    ids=str,
)
def test_real_files_agree_with_their_vocabulary(data, name, options, monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK", 20_000)
    counts = firth.vocab(data / name, min_count=1, quiet=True, **options)
    some = {word: counts[word] for at, word in enumerate(counts) if at % 97 == 3 or "_" in word}
    assert found(data / name, some, min_count=1, quiet=True, **options) == some


def test_a_passage_keeps_its_spelling_and_its_source(cli):
    Path("in").mkdir()
    Path("in/1860_a.txt").write_text("Give me\n“LIBERTY,” or give me death!", "utf-8")
    Path("in/1900_b.txt").write_text("=1+1 liberty", "utf-8")
    command = "passages", "in", "--words", "Liberty", "--names", "{year:d}_{who}.txt"
    (first,) = json.loads(cli(*command, "--where", "year=..1870", "--json", code=0).out)
    assert [first[own] for own in ("word", "before", "match", "after")] == [
        "liberty",
        "Give me “",
        "LIBERTY",
        ",” or give me death!",
    ]
    assert (Path(first["document"]).name, first["fields"]["year"]) == ("1860_a.txt", "1860")
    rows = list(csv.DictReader(io.StringIO(cli(*command, "--csv", code=0).out)))
    assert [(own["who"], own["before"]) for own in rows][1] == ("b", "'=1+1 ")
    assert "“[LIBERTY],”" in cli(*command, code=0).out
    assert cli("passages", "in", "--words", "tax").refused("not in in", "tax")
    assert cli("passages", "in").refused("--words is needed")


def test_lemmas_and_unspaced_text_are_quoted_as_they_stand():
    Path("a.xml").write_text('<text><w lemma="|a|">The</w><w lemma="|cat|">Cats</w></text>')
    (own,) = firth.passages("a.xml", words="cat", token="lemma")
    assert (own.before, own.match) == ("The ", "Cats")
    (own,) = firth.passages(["我们喜欢自由和平等"], words="自由")
    assert (own.before, own.after) == ("我们喜欢", "和平等")


def test_token_lists_and_missing_words():
    with pytest.warns(FirthWarning, match="dog"):
        table = firth.passages(iter([["a", "Cat", "cat"], ["Cat"]]), words=["Cat", "dog"])
    assert table.to_pandas()["after"].tolist() == [" cat", ""]
    assert table.to_polars().shape == (2, 6)
    with pytest.raises(InputError, match="no text to quote"):
        firth.passages(firth.encode(topic_lines()), words="a1")


def test_a_slice_s_typical_use_is_of_its_usual_kind():
    def lines(usual, odd, period):
        kinds = [odd, *[usual] * 12, odd]
        return [{"text": f"{own}1 {own}2 bank {own}3", "period": period} for own in kinds]

    rest = [{"text": line, "period": "early"} for line in topic_lines()]
    source = iter(lines("a", "b", "early") + rest + lines("b", "a", "late"))
    typical = firth.passages(source, words="bank", by="period", top=2, quiet=True)
    assert [(own.slice, own.after) for own in typical] == [("early", " a3")] * 2 + [
        ("late", " b3")
    ] * 2
