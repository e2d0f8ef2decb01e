"""Underscores, Hebrew and Arabic, and the versions of the rules for words."""

import json
from pathlib import Path

import numpy as np
import pytest
from corpora import segments, topic_lines

import firth
from firth.errors import InputError
from firth.text.words import spelling
from firth.text.words.tokenizer import Tokenizer

USA = 'ארה"ב'
BOOK = "كتاب"
TATWEEL = "\u0640"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("User_7 item_7 a_b_c 1_000", ["user_7", "item_7", "a_b_c", "1_000"]),
        ("_italics_, _two words_--_more_", ["italics", "two", "words", "more"]),
        ("user__7 d__n __init__", ["user__7", "d__n", "init"]),
        ("Mr. B____ said ____ in 18__.", ["mr", "b", "said", "in", "18"]),
        ("_don't_ é_è a_ _b c_.d", ["don't", "é_è", "a", "b", "c", "d"]),
        ("see _www.a.example/b_c_ or a_b@c.example", ["see", "or"]),
        ("http:// -@a.b c@d.- file:///e http://[::1]/f", ["http", "a", "b", "c", "d"]),
        (
            " ".join(USA.replace('"', mark) for mark in ['"', "\u05f4", "\u201d", "&quot;"]),
            [USA] * 4,
        ),
        (f'"{USA}" "שלום", "עולם"', [USA, "שלום", "עולם"]),
        ('\u05d3\u05bc"\u05e8 \ufb33"\u05e8', ['\u05d3\u05bc"\u05e8'] * 2),
        ("ג\u05f3ירפה ג'ירפה", ["ג'ירפה"] * 2),
        ('a"b é"è α\u201dβ ש"b', ["a", "b", "é", "è", "α", "β", "ש", "b"]),
        (f"{BOOK} {BOOK[:2]}{TATWEEL * 3}{BOOK[2:]} {TATWEEL * 5} {BOOK}{TATWEEL}", [BOOK] * 3),
        ("\u0628\ufe77 \u0628\u064e", ["\u0628\u064e"] * 2),  # A vowel's form with a tatweel.
    ],
)
def test_training_and_queries_find_the_same_words(text, words):
    assert segments([text]) == [words]
    assert Tokenizer().tokenize(text) == words


def test_a_word_is_found_in_any_of_its_spellings():
    model = firth.Model([USA, BOOK, "user_7", "7"], np.eye(4), tokenizer=Tokenizer())
    typed = [USA.replace('"', "\u05f4"), BOOK[:2] + TATWEEL + BOOK[2:], "User_7"]
    assert [model[word].argmax() for word in typed] == [0, 1, 2]


def test_passages_quote_each_spelling_as_it_is_written():
    spellings = [USA, USA.replace('"', "\u05f4"), BOOK[:2] + TATWEEL + BOOK[2:], "User_7"]
    text = f"_{' '.join(spellings)}_ item_7 7"
    found = firth.passages([text], words=[USA, BOOK, "user_7"], quiet=True)
    assert [passage.match for passage in found] == spellings


def test_an_annotated_token_of_tatweels_is_no_word():
    assert Tokenizer().normalize_annotated(TATWEEL * 3) is None


def test_a_phrase_is_the_same_word_as_its_spelling_with_an_underscore():
    lines = [*topic_lines(300), *["new york"] * 30, *["new_york"] * 7]
    assert firth.vocab(lines, phrases=True)["new_york"] == 37


@pytest.mark.parametrize("version", [1, 2])
def test_a_saved_model_keeps_its_earlier_rules(version):
    firth.Model(["a"], np.ones((1, 2)), tokenizer=Tokenizer(rules=version)).save("model")
    words = firth.load("model").tokenizer.tokenize(f"user_7 {USA} {BOOK}{TATWEEL}")
    assert words == ["user", "7", *USA.split('"'), BOOK + TATWEEL]


def test_a_model_with_later_rules_is_refused():
    firth.Model(["a"], np.ones((1, 2)), tokenizer=Tokenizer()).save("model")
    config = json.loads(Path("model/config.json").read_text())
    assert config["tokenizer"]["rules"] == spelling.CURRENT
    config["tokenizer"]["rules"] += 1
    Path("model/config.json").write_text(json.dumps(config))
    with pytest.raises(InputError, match="rules for words are unknown; upgrade firth"):
        firth.load("model")
