"""What a word is, to the tokenizer and to the compiled scanner."""

import json
import re
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from corpora import segments
from hypothesis import given, settings
from hypothesis import strategies as st

import firth
from firth._io import spool
from firth.corpus.encoding import encoder
from firth.text.words.tokenizer import Tokenizer


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("हिन्दी भाषा", ["हिन्दी", "भाषा"]),
        ("a\u030a å Å", ["å"] * 3),
        ("Don't, don’t 'quote' -- R2-D2!", ["don't", "don't", "quote", "r2", "d2"]),
        ("می\u200cخواهم", ["می\u200cخواهم"]),
        (
            "語" * 40 + " and many other plain words " * 4,
            ["語" * 40, *"and many other plain words".split() * 4],
        ),
        ("ﬁrſt Ｆｕｌｌ 𝐛old İstanbul x² Brand™", "first full bold istanbul x brand".split()),
        ("Maße Masse don‘t donʼt don`t don´t `quote`", ["maße", "masse", *["don't"] * 4, "quote"]),
        (
            "1,000 3.14, 1,000.50. 2,5 v1.2 end.Start",
            "1,000 3.14 1,000.50 2,5 v1.2 end start".split(),
        ),
        ("1,2,3 22423,47566 1990,1991", "1 2 3 22423 47566 1990 1991".split()),
        ("see https://a.example/b?c=d, (WWW.b.example/x) or", ["see", "or"]),
        ("ask a.b_@c.example.org, @home", ["ask", "home"]),
        ('un<b>real</b><br />it <a href="http://a.example/b c">is</a>', ["unreal", "it", "is"]),
        ("a &amp; b &amp;amp; caf&eacute; don&#39;t &lt;br&gt;", ["a", "b", "café", "don't"]),
        ("if a<b and c>d, R&D; then", "if a b and c d r d then".split()),
        ("<unk> </s> a\u00a0b", ["unk", "s", "a", "b"]),
    ],
)
def test_words_are_runs_of_letters(text, words):
    assert segments([text]) == [words]


def test_pretokenized_splits_on_ascii_space_and_changes_nothing():
    assert segments(["A, <unk>\t1\u00a0000 a\u030a"], pretokenized=True) == [
        ["A,", "<unk>", "1\u00a0000", "a\u030a"]
    ]


def test_keep_case_keeps_capitals():
    assert segments(["Cat cat."], keep_case=True) == [["Cat", "cat"]]


# Texts made of these meet most of the rules for words.
FRAGMENTS = [
    *"aAbå\u030a' ’`\t\n\r.,-_@:/1Σ１\u00a0\u00ad",
    *'_"אב\u05f4\u201d\u0640ب',
    'א"ב',
    "000",
    "www.",
    "://",
    "a@b.c",
    "<b>",
    "&lt;",
    *"#*😂❤👍🏽🇸\ufe0f\u200d\u20e3",
]


@settings(max_examples=400)
@given(
    st.lists(st.lists(st.sampled_from(FRAGMENTS), max_size=40).map("".join), max_size=4),
    st.sampled_from([{}, {"pretokenized": True}, {"social": True}]),
    st.sampled_from([1, 2]),
)
def test_the_fast_scanner_agrees_with_the_tokenizer(monkeypatch, texts, options, threads):
    monkeypatch.setattr(encoder, "_BATCH", 7)
    monkeypatch.setattr(encoder.Encoder, "_bytes_in_scan", lambda _: 20)
    monkeypatch.setattr(spool, "_CHUNK", 12)
    texts = ["x x", *texts]  # A corpus without words would be refused.
    lines = re.split("[\r\n]", "\n".join(texts))
    expected = list(filter(None, map(Tokenizer(**options).tokenize, lines)))
    assert segments(texts, segment="line", threads=threads, **options) == expected


@settings(max_examples=200)
@given(
    st.lists(st.sampled_from(FRAGMENTS), max_size=40).map("".join),
    st.sampled_from([Tokenizer(rules=1), Tokenizer(rules=2), Tokenizer(), Tokenizer(social=True)]),
)
def test_spans_are_the_places_of_the_words_that_split_finds(text, tokenizer):
    spans = tokenizer.spans(text)
    assert [word for word, _, _ in spans] == tokenizer.split(text)
    assert [tokenizer.normalize(text[start:end]) for _, start, end in spans] == tokenizer.split(
        text
    )


def test_texts_and_token_lists_share_their_words():
    mixed = ["A cat’s b—c", ["cat's", "d e"], "— c, D f", ["f", "a"]]
    expected = [["a", "cat's", "b", "c"], ["cat's", "d e"], ["c", "d", "f"], ["f", "a"]]
    assert segments(mixed) == expected


def test_long_words_that_differ_late_are_told_apart():
    words = [f"{'x' * length}{number}" for length in (7, 11, 12, 40) for number in range(3000)]
    assert firth.vocab([" ".join(words * 2)], min_count=1) == Counter(words * 2)


def test_an_older_model_keeps_its_rules_for_words():
    firth.Model(["i̇stanbul", "1", "ﬁn", "br"], np.eye(4), tokenizer=Tokenizer()).save("model")
    config = json.loads(Path("model/config.json").read_text())
    config |= {"format_version": 1, "tokenizer": {"pretokenized": False, "keep_case": False}}
    Path("model/config.json").write_text(json.dumps(config))
    firth.load("model").save("again")
    assert firth.load("again").embed(["İstanbul 1,000 ﬁn<br>"], weights="none").tolist() == [
        [0.25] * 4
    ]
