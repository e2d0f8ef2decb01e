"""Passages are exactly the tokens that training counts."""

import csv
import io
import json
import weakref
from collections import Counter
from pathlib import Path

import pytest
from corpora import topic_lines
from hypothesis import given
from hypothesis import strategies as st

import firth
from firth.errors import FirthWarning, InputError
from firth.text.cleaning import blocks
from firth.text.quoting.concordance import Passage

PIECES = "cat Cat CAT's ﬁsh fish 1,000 1 000 cat—fish www.cat.org cat@fish.org c<b>at</b> &amp; İs"
TEXTS = st.lists(st.sampled_from([*PIECES.split(), " ", " ", "\n", ",", "\u00a0", "\u00ad", "’"]))


def found(source, words, **options):
    return Counter(passage.word for passage in firth.passages(source, words=list(words), **options))


@given(
    st.lists(TEXTS, min_size=1, max_size=3),
    st.sampled_from([{}, {"keep_case": True}, {"pretokenized": True}]),
)
def test_every_counted_token_is_found_and_no_other(pieces, options):
    texts = ["a b " + "".join(text) for text in pieces]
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
    some = {word: counts[word] for rank, word in enumerate(counts) if rank % 97 == 3 or "_" in word}
    assert found(data / name, some, min_count=1, quiet=True, **options) == some


def test_a_passage_keeps_its_spelling_and_its_source(cli):
    Path("in").mkdir()
    Path("in/1860_a.txt").write_text("Give me\n“LIBERTY,” or give me death!", "utf-8")
    Path("in/1900_b.txt").write_text("=1+1 liberty", "utf-8")
    command = "passages", "in", "--words", "Liberty", "--names", "{year:d}_{who}.txt"
    (first,) = json.loads(cli(*command, "--where", "year=..1870", "--json", code=0).out)
    assert [first[key] for key in ("word", "before", "match", "after")] == [
        "liberty",
        "Give me “",
        "LIBERTY",
        ",” or give me death!",
    ]
    assert (Path(first["document"]).name, first["fields"]["year"]) == ("1860_a.txt", "1860")
    rows = list(csv.DictReader(io.StringIO(cli(*command, "--csv", code=0).out)))
    assert [(row["who"], row["before"]) for row in rows][1] == ("b", "'=1+1 ")
    assert "“[LIBERTY],”" in cli(*command, code=0).out
    assert cli("passages", "in", "--words", "tax").refused("not in in", "tax")
    assert cli("passages", "in").refused("--words is needed")


def test_lemmas_and_unspaced_text_are_quoted_as_they_stand():
    Path("a.xml").write_text('<text><w lemma="|a|">The</w><w lemma="|cat|">Cats</w></text>')
    (passage,) = firth.passages("a.xml", words="cat", token="lemma")
    assert (passage.before, passage.match) == ("The ", "Cats")
    (passage,) = firth.passages(["我们喜欢自由和平等"], words="自由")
    assert (passage.before, passage.after) == ("我们喜欢", "和平等")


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
        return [{"text": f"{kind}1 {kind}2 bank {kind}3", "period": period} for kind in kinds]

    rest = [{"text": line, "period": "early"} for line in topic_lines()]
    source = iter(lines("a", "b", "early") + rest + lines("b", "a", "late"))
    typical = firth.passages(source, words="bank", by="period", top=2, quiet=True)
    assert [(passage.slice, passage.after) for passage in typical] == [("early", " a3")] * 2 + [
        ("late", " b3")
    ] * 2


@pytest.mark.parametrize("style", [["--csv"], ["--json"], []], ids=str)
def test_the_command_prints_many_passages_without_holding_them(cli, monkeypatch, style):
    Path("in.csv").write_text("id,text\n" + "".join(f"{row},a b a\n" for row in range(1500)))
    alive, most = weakref.WeakValueDictionary(), [0]
    make = Passage.__init__

    def counting(self, *args):
        make(self, *args)
        alive[id(self)] = self
        most[0] = max(most[0], len(alive))

    monkeypatch.setattr(Passage, "__init__", counting)
    out = cli("passages", "in.csv", "--words", "b,a", *style, code=0).out
    assert 0 < most[0] < 10
    if style == ["--json"]:
        assert [passage["word"] for passage in json.loads(out)] == ["b"] * 1500 + ["a"] * 3000
    else:
        assert len(out.splitlines()) == 4500 + len(style)


def test_regress_has_no_room_for_the_methods_paragraph_in_data(cli, topics):
    command = "regress", topics, "--words", "a1", "--by", "file", "--methods"
    assert cli(*command, "--json").refused("--methods prints a paragraph")


def test_a_phrase_of_words_with_underscores_is_found():
    texts = topic_lines(300) + ["user_7 item_7"] * 30
    assert len(firth.passages(texts, words=["user_7 item_7"], phrases=True)) == 30
