"""Scripts that put no spaces between words."""

import sys

import pytest
from corpora import segments

import firth
from firth.errors import ResourceError

UNSPACED = {
    "我们今天在这里学习。": "我们 今天 在 这里 学习",
    "ภาษาไทยไม่มีการเว้นวรรค": "ภาษา ไทย ไม่มี การ เว้น วรรค",
}


@pytest.mark.parametrize("text", UNSPACED)
def test_text_without_spaces_is_segmented_and_so_are_queries(text):
    words = UNSPACED[text].split()
    assert segments([text, "English stays"]) == [words, ["english", "stays"]]
    firth.train([text] * 9, dim=16, epochs=1, quiet=True, output="model")
    model = firth.load("model")
    assert model.tokenizer.segmenter.startswith("ICU ")
    assert model.embed([text]) == pytest.approx(model.embed([words]))


@pytest.mark.parametrize(
    "texts", [["我们今天在这里学习。"] * 9, ["a b " * 9000, "我们今天在这里学习。" * 30]]
)
def test_without_icu_the_error_says_what_to_install(texts, monkeypatch):
    monkeypatch.setitem(sys.modules, "icu4py", None)
    with pytest.raises(ResourceError, match=r'--pretokenized.*pip install ".\[cjk\]"'):
        firth.vocab(texts)


def test_text_that_is_segmented_already_stays_so():
    words = ["中华人民共和国", "的", "人", "在", "这里"]
    assert segments([" ".join(words)]) == [words]
