"""Maps and curves as pictures: legible, repeatable, and true to their words."""

import dataclasses
import itertools
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg

import firth

HOSTILE = [
    "</script><script>window.hit=1</script>",
    "$x^$",
    "<img src=x onerror=window.hit=1>",
    "{{7*7}}",
    "<!--",
]


def random_model(words):
    return firth.Model(words, np.random.RandomState(0).randn(len(words), 10))


@pytest.mark.parametrize("kind", ["tsne", "pca"])
@pytest.mark.parametrize("count", [1, 2, 5, 120])
def test_every_label_is_whole_and_none_overlaps(kind, count):
    model = random_model([f"w{'mg' * (row % 6)}{row}" for row in range(count)])
    model.matrix[count // 2 :] = model.matrix[-1]  # Half of them on one spot.
    figure = firth.plot(model, "map.png", kind=kind)
    renderer = FigureCanvasAgg(figure).get_renderer()
    boxes = [text.get_window_extent(renderer) for text in figure.texts]
    assert [text.get_text() for text in figure.texts] == model.words
    assert not any(a.overlaps(b) for a, b in itertools.combinations(boxes, 2))
    assert all(figure.bbox.contains(*corner) for box in boxes for corner in box.corners())


def test_words_of_a_topic_lie_together_and_a_map_repeats(model):
    places = {
        text.get_text(): np.array(text.get_position()) for text in firth.plot(model, "a.png").texts
    }
    nearest = [
        min(set(places) - {word}, key=lambda other: np.hypot(*places[other] - places[word]))
        for word in places
    ]
    assert np.mean([word[0] == near[0] for word, near in zip(places, nearest, strict=True)]) > 0.9
    firth.plot(model, "b.png")
    assert Path("a.png").read_bytes() == Path("b.png").read_bytes()


def test_words_stay_text_in_a_plot():
    firth.plot(random_model([*HOSTILE, "a\x01b"]), "map.svg")
    texts = [
        node.text for node in ElementTree.parse("map.svg").iter("{http://www.w3.org/2000/svg}text")
    ]
    assert texts == [*HOSTILE, "a\\x01b"]


def test_the_plot_command(cli, saved):
    cli("plot", saved, "-o", "near.svg", "--words", "A1,b2", "--top", 3, "--title", "$x$", code=0)
    assert Path("near.svg").read_text().count("</text>") == 9
    assert ">$x$</text>" in Path("near.svg").read_text()
    cli("plot", saved, "-o", "loss.PDF", "--kind", "loss", code=0)
    assert Path("loss.PDF").read_bytes().startswith(b"%PDF")
    assert cli("plot", saved, "-o", "near.svg").refused("--overwrite")
    assert cli("plot", saved, "-o", "map.gif").refused(".png, .svg or .pdf")
    assert cli("plot", saved, "-o", "x.png", "--words", "zz").refused('"zz" is not in the model')


def test_a_picture_of_paths_marks_each_word_only_with_its_verdict(model):
    (untested,) = firth.compare(model, model).paths("a1")
    lucky = {"distances": [0, 0.5], "chance": [None, 0.4], "beyond_chance": [None, True]}
    change = dataclasses.replace(untested, verdict="no difference found", **lucky)
    figure = firth.plot_paths(["early", "late"], [change])
    (axes,) = figure.axes
    dots = [line for line in axes.lines if line.get_marker() == "o"]
    assert [line.get_markerfacecolor() for line in dots] == ["white"]
    assert "no difference found" in axes.get_title("left")
    assert figure.legends[0].texts[0].get_text().startswith("No difference found")


def test_results_show_themselves_in_a_notebook(model):
    hostile = random_model([*HOSTILE, *map(str, range(10))])
    for result in (
        hostile,
        firth.compare(hostile, hostile),
        firth.passages([HOSTILE[:2]], words="$x^$"),
    ):
        shown = ElementTree.fromstring(result._repr_html_())
        assert {node.tag for node in shown.iter()} == {"div", "p", "table", "tr", "th", "td"}
    assert model.most_similar(model.words[0])[0][0] in model._repr_html_()
