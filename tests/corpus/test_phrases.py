"""Collocations, such as new york, that become one word."""

from corpora import segments, topic_lines

import firth
from firth._io import spool


def test_phrases_are_joined_kept_and_applied_to_queries():
    lines = [
        f"{line} new york city {line}" if number % 20 == 0 else line
        for number, line in enumerate(topic_lines())
    ]
    firth.train(
        [*lines, *["a1 new york b1"] * 20],
        phrases=True,
        dim=16,
        epochs=1,
        quiet=True,
        output="model",
    )
    model = firth.load("model")
    assert {word for word in model.words if "_" in word} == {"new_york", "new_york_city"}
    assert model.most_similar("New York") == model.most_similar("new_york")
    assert (model.embed(["New York City!"], weights="none")[0] == model["new_york_city"]).all()


def test_phrases_do_not_depend_on_where_chunks_end(monkeypatch):
    lines = [f"{line} new york" for line in topic_lines(60)]
    whole = segments(lines, phrases=True)
    monkeypatch.setattr(spool, "_CHUNK", 28)
    assert segments(lines, phrases=True) == whole
    assert all(words[-1] == "new_york" for words in whole)
