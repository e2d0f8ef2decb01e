"""The words that --social adds: emoji, hashtags and names."""

from pathlib import Path

import pytest
from corpora import segments

import firth
from firth.errors import SettingsError

POSTS = ["great match 😂 #rain @rain", "rain again 😂 👍🏽 ❤️"]
WALES = "🏴\U000e0067\U000e0062\U000e0077\U000e006c\U000e0073\U000e007f"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("wow😂😂so 👍🏽👍 🇸🇪🇳🇴", "wow 😂 😂 so 👍🏽 👍 🇸🇪 🇳🇴"),
        (f"👩‍👩‍👧 {WALES} 1️⃣st ✌🏽", f"👩‍👩‍👧 {WALES} 1️⃣ st ✌🏽"),
        ("❤ ❤\ufe0f ❤\ufe0e ⭐\ufe0f 🤷‍♀", "❤\ufe0f ❤\ufe0f ❤\ufe0f ⭐ 🤷‍♀\ufe0f"),
        ("#Rain#wind, (#2020vision) #1 C# ＃été", "#rain #wind #2020vision 1 c #été"),
        (".@Ann_: @_ann... me@home @10.30", "@ann_ @_ann me home 10.30"),
        ("@a-b.bsky.social. @ann@social.example", "@a-b.bsky.social @ann@social.example"),
        ("a.b@c.example https://a.example/@b#c it&#39;s Brand™ :-)", "it's brand"),
        ("daypic.twitter.com/a1 so...t.co/b2 Bit.ly/c3 and/or 1.5/2", "day so and or 1.5 2"),
    ],
)
def test_emoji_hashtags_and_names_are_words(text, words):
    assert segments([text], social=True) == [words.split()]


def test_a_hashtag_is_not_segmented():
    pytest.importorskip("icu4py")
    assert segments(["#今天天气#我们喜欢北京"], social=True) == [
        ["#今天天气", "我们", "喜欢", "北京"]
    ]


def test_an_emoji_is_a_token_of_an_annotated_corpus():
    Path("a.vrt").write_text("<s>\nwow\n😂\n!\n#Rain\n</s>\n", "utf-8")
    assert segments("a.vrt", social=True) == [["wow", "😂", "#rain"]]


def test_a_model_applies_the_option_to_queries():
    firth.train(POSTS, social=True, min_count=1, method="svd", dim=2, output="model")
    model = firth.load("model")
    assert set(model.words) == set("great match 😂 #rain @rain rain again 👍🏽 ❤️".split())
    assert model["❤"].tolist() == model["❤️"].tolist()
    assert (
        model.embed(["#RAIN!"], weights="none").tolist()
        != model.embed(["rain"], weights="none").tolist()
    )
    assert model.tokenizer.tokenize("#Rain,😂") == ["#rain", "😂"]


def test_an_update_keeps_the_option():
    model = firth.train(POSTS, social=True, min_count=1, method="cbow", dim=2, epochs=1)
    assert "#sun" in firth.train(["#sun 😂"], init=model, min_count=1, epochs=1).words
    with pytest.raises(SettingsError, match="was trained with --social"):
        firth.train(POSTS, init=model, social=False)
