import itertools
import os
import shutil
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from corpora import topic_lines
from matplotlib.backends.backend_agg import FigureCanvasAgg

import firth
from firth.report.projection import PALETTE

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
@pytest.mark.parametrize("count", [1, 2, 5, 300])
def test_every_label_is_whole_and_none_overlaps(kind, count):
    model = random_model([f"w{'mg' * (at % 6)}{at}" for at in range(count)])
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
    cli("plot", saved, "-o", "near.svg", "--words", "A1,b2", "--top", 3, code=0)
    assert Path("near.svg").read_text().count("</text>") == 8
    cli("plot", saved, "-o", "loss.PDF", "--kind", "loss", code=0)
    assert Path("loss.PDF").read_bytes().startswith(b"%PDF")
    assert cli("plot", saved, "-o", "near.svg").refused("--overwrite")
    assert cli("plot", saved, "-o", "map.gif").refused(".png, .svg or .pdf")
    assert cli("plot", saved, "-o", "x.png", "--words", "zz").refused('"zz" is not in the model')


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    program = next(
        filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
    )
    if not program:
        pytest.skip("there is no Chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def visit(browser):
    page, faults = browser.new_page(), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on(
        "request",
        lambda request: request.url.startswith(("file:", "data:")) or faults.append(request.url),
    )

    def open_page(name):
        page.goto(Path(name).absolute().as_uri())
        page.wait_for_function("() => labels.length > 0")
        return page

    yield open_page
    page.close()
    assert not faults


def type_in(page, text):
    page.click("#search")
    page.keyboard.press("ControlOrMeta+A")
    page.keyboard.type(text)
    assert page.input_value("#search") == text


def test_the_report_can_be_searched_zoomed_and_clicked(cli, model, saved, visit):
    Path("pairs.txt").write_text("a1 a2 9\na1 b1 1\nc1 c2 8\n")
    cli("report", saved, "pairs.txt", "-o", "report.html", code=0)
    page = visit("report.html")
    assert "3 of 3" in page.inner_text("#scores")
    assert page.locator("#loss polyline").is_visible()
    label = page.evaluate("labels[3]")
    page.locator("#map").click(position={"x": label["x"], "y": label["y"]})
    word = model.words[label["row"]]
    assert page.inner_text("#details h3") == word
    assert page.locator("#details li button").all_inner_texts() == [
        near for near, _ in model.most_similar(word)
    ]
    type_in(page, "C3")
    assert page.inner_text("#details h3") == "c3"
    page.keyboard.press("Backspace")
    suggested = page.locator("#details button").first.inner_text()
    page.keyboard.press("Enter")
    assert page.inner_text("#details h3") == suggested
    page.locator("#map").hover()
    page.mouse.wheel(0, -400)
    page.wait_for_function("() => view.zoom > 2")


def test_words_stay_text_on_the_page(visit):
    firth.write_report(random_model(HOSTILE), "report.html", title=HOSTILE[0])
    page = visit("report.html")
    type_in(page, HOSTILE[2])
    assert page.inner_text("h1") == HOSTILE[0]
    assert sorted(page.locator("#details h3, #details button").all_inner_texts()) == sorted(HOSTILE)
    assert page.evaluate("window.hit") is None


def test_a_comparison_s_page_lists_both_sides(visit):
    before, after = (
        [
            [HOSTILE[2] if word == swapped else word for word in line.split()]
            for line in topic_lines(seed=seed)
        ]
        for seed, swapped in enumerate(["a1", "b1"])
    )
    result = firth.compare(
        {"then": before, "now": after}, dim=16, epochs=5, deals=1, quiet=True, pretokenized=True
    )
    firth.write_report(result, "report.html")
    page = visit("report.html")
    page.locator("#changes button").first.click()
    assert page.inner_text("#details h3") == HOSTILE[2]
    assert [text[0] for text in page.locator("#details ol").all_inner_texts()] == ["a", "b"]
    type_in(page, "d4")
    assert page.inner_text("#details h3") == "d4"
    assert page.evaluate("window.hit") is None
    assert os.listdir() == ["report.html"]


@pytest.mark.parametrize("kind", ["corpora", "models"])
def test_nothing_is_painted_as_changed_between_a_side_and_itself(kind, model, visit):
    sides = [model] * 2 if kind == "models" else [topic_lines()] * 2
    options = {} if kind == "models" else {"dim": 16, "deals": 1}
    firth.write_report(firth.compare(*sides, quiet=True, **options), "report.html")
    page = visit("report.html")
    assert page.evaluate("[...new Set(colours)]") == [PALETTE[-1]]
    assert "are red" not in page.inner_text("#explorer")
