"""The web pages, in a real browser. Any console error or network request fails a test."""

import csv
import itertools
import json
import shutil
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from corpora import dated_documents, topic_lines
from places import PROJECT
from playwright.sync_api import expect, sync_playwright
from test_pictures import HOSTILE, random_model

import firth
from firth.report import model_page

SMALL = {"dim": 16, "quiet": True}
AXE = PROJECT / "node_modules/axe-core/axe.min.js"
SCREENS = {
    "desktop": {"viewport": {"width": 1280, "height": 900}},
    "phone": {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True},
}


@pytest.fixture(scope="module")
def browser():
    names = "chromium", "chromium-browser", "google-chrome"
    program = next(filter(None, map(shutil.which, names)), None)
    if not program:
        pytest.skip("there is no Chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def visit(browser):
    pages = []
    faults = []

    def check_request(request):
        if not request.url.startswith(("file:", "data:", "blob:")):
            faults.append(request.url)

    def open_page(path, screen="desktop", address="", **options):
        page = browser.new_page(**SCREENS[screen], **options)
        pages.append(page)
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda message: faults.append(message.text))
        page.on("request", check_request)
        page.goto(Path(path).absolute().as_uri() + address)
        page.wait_for_selector("#details > *")
        return page

    yield open_page
    for page in pages:
        assert page.evaluate("window.hit") is None
        page.close()
    assert not faults


@pytest.fixture(scope="module")
def large():
    """Its words come in clusters, and most of them are not on the map."""
    random = np.random.RandomState(0)
    matrix = random.randn(3000, 50) + 1.5 * random.randn(20, 50)[np.arange(3000) % 20]
    words = [*(f"word{row}" for row in range(2999)), "fish"]
    return firth.Model(words, matrix, tokenizer=firth.encode(topic_lines(20)).tokenizer)


@pytest.fixture(scope="module")
def pages(large, model, tmp_path_factory):
    folder = tmp_path_factory.mktemp("pages")
    source = list(dated_documents(1, lambda year, _: "ab"[year >= 40]))
    comparison = firth.compare(source, by="year:1920,1940", passages=1, **SMALL)
    regression = firth.regress(source, words="bank,c1", by="year:1940", **SMALL)
    (folder / "pairs.txt").write_text("word1 word21 9\nword1 word2 1\nword3 word23 8\n")
    large.loss_curve = model.loss_curve
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(model_page, "WORDS_ON_MAP", 400)
        firth.write_report(large, folder / "model.html", [folder / "pairs.txt"])
    firth.write_report(comparison, folder / "comparison.html", words=["d1"])
    firth.write_report(regression, folder / "regression.html", passages=1)
    return folder


def look_up(page, text):
    page.click("#search")
    page.keyboard.press("ControlOrMeta+A")
    page.keyboard.type(text)
    page.keyboard.press("Enter")


def fill_in(page, first, *texts):
    page.click(first)
    for number, text in enumerate(texts, 1):
        page.keyboard.type(text)
        page.keyboard.press("Tab" if number < len(texts) else "Enter")


def ranking(page, where="#details"):
    return [line.split() for line in page.locator(f"{where} li").all_inner_texts()]


def labels(page):
    script = "all => all.map(text => [text.textContent, text.getBoundingClientRect().toJSON()])"
    page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
    return dict(page.eval_on_selector_all("#map text", script))


def assert_apart(boxes):
    for a, b in itertools.combinations(boxes.values(), 2):
        assert (
            a["right"] <= b["left"]
            or b["right"] <= a["left"]
            or a["bottom"] <= b["top"]
            or b["bottom"] <= a["top"]
        )


def view(page):
    """Where the address says that the map is, once it has caught up."""
    page.wait_for_timeout(300)
    return json.loads(
        page.evaluate("`[${new URLSearchParams(location.hash.slice(1)).get('view')}]`")
    )


def saved(page, name):
    with page.expect_download() as download:
        page.get_by_role("button", name=name).first.click()
    return Path(download.value.path())


def saved_rows(page, name):
    with saved(page, f"Save CSV: {name}").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def test_the_page_s_neighbours_are_the_model_s(pages, large, visit):
    page = visit(pages / "model.html")
    agreed = []
    for word in large.words[::150]:
        look_up(page, word)
        expected = dict(large.most_similar(word))
        for near, cosine in ranking(page):
            agreed.append(near in expected)
            assert float(cosine) == pytest.approx(large.similarity(word, near), abs=0.002)
    assert len(agreed) == 200
    assert np.mean(agreed) >= 0.99


@pytest.mark.parametrize("screen", SCREENS)
def test_searching_links_and_going_back(pages, large, visit, screen):
    page = visit(pages / "model.html", screen)
    page.click("#search")
    page.keyboard.type("WORD299")
    assert page.get_by_role("option").all_inner_texts()[:2] == ["word299", "word2990"]
    for key in ("ArrowDown", "ArrowDown", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#details h3")).to_have_text("word2990")
    assert page.locator("#map .chosen").text_content() == "word2990"
    link = page.locator("#details li a").first
    link.tap() if screen == "phone" else link.click()
    expect(page.locator("#details h3")).to_have_text(large.most_similar("word2990")[0][0])
    page.go_back()
    expect(page.locator("#details h3")).to_have_text("word2990")
    look_up(page, "ﬁsh")
    assert page.url.endswith("#word=fish")
    look_up(page, "fihs")
    assert page.inner_text("#details") == "“fihs” is not here. Did you mean fish?"
    assert page.evaluate("document.documentElement.scrollWidth") == page.viewport_size["width"]


def test_analogies_and_poles(pages, large, visit):
    page = visit(pages / "model.html")
    fill_in(page, "#a", "word1", "word2", "word3")
    expected = large.analogy("word1", "word2", "word3")
    assert [word for word, _ in ranking(page, "#analogy-answer")][:3] == [
        word for word, _ in expected[:3]
    ]
    fill_in(page, "#from", "word1, word21", "word2", "word41 word22")
    page = visit(pages / "model.html", address="#" + page.url.partition("#")[2])
    places = firth.axis(large, ["word1", "word21"], ["word2"], ["word41", "word22"]).positions
    found = {word: float(place) for word, place in saved_rows(page, "poles")[1:]}
    assert found == pytest.approx({place.word: place.position for place in places}, abs=0.002)
    assert "3 of 3" in page.inner_text("#scores")


def test_the_map_by_mouse_and_keyboard(pages, visit):
    page = visit(pages / "model.html")
    before = labels(page)
    assert_apart(before)
    assert page.locator("#regions button").count() == 16
    word = next(label for label in before if "·" not in label)
    middle = before[word]["x"] + before[word]["width"] / 2, before[word]["y"] + 7
    page.mouse.move(*middle)
    page.mouse.wheel(0, -900)
    assert view(page)[2] > 4
    after = labels(page)
    assert_apart(after)
    assert after.keys() - before.keys()
    page.mouse.click(after[word]["x"] + 9, after[word]["y"] + 7)
    expect(page.locator("#details h3")).to_have_text(word)
    page.locator("#map").focus()
    for key in "0++":
        page.keyboard.press(key)
    page.keyboard.press("ArrowRight")
    x, y, zoom = view(page)
    assert x > 0.5
    assert (y, zoom) == (0.5, 2.25)
    page.mouse.down()
    page.mouse.move(middle[0], middle[1] - 60, steps=3)
    page.mouse.up()
    assert view(page)[1] > 0.5
    page.keyboard.press("Enter")
    shown = labels(page)
    assert_apart(shown)
    reopened = visit(pages / "model.html", address="#" + page.url.partition("#")[2])
    assert labels(reopened).keys() == shown.keys()


def test_the_map_by_touch(pages, visit):
    page = visit(pages / "model.html", "phone")
    page.locator("#map").scroll_into_view_if_needed()
    box = page.locator("#map").bounding_box()
    session = page.context.new_cdp_session(page)
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    for kind, gap in (("touchStart", 20), ("touchMove", 40), ("touchMove", 60), ("touchEnd", 0)):
        fingers = [{"x": x + side * gap, "y": y} for side in (-1, 1) if gap]
        session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})
    assert view(page)[2] == pytest.approx(3, abs=0.1)
    shown = labels(page)
    assert_apart(shown)
    word, box = next(iter(shown.items()))
    page.touchscreen.tap(box["x"] + 9, box["y"] + 7)
    expect(page.locator("#details h3")).to_have_text(word)


def test_words_stay_text_on_the_page_and_in_what_it_saves(visit):
    words = [*HOSTILE[::2], "=1+1", "שלום", "自由"]
    firth.write_report(random_model(words), "report.html", title=HOSTILE[0])
    page = visit("report.html")
    look_up(page, HOSTILE[0])
    assert page.inner_text("h1") == page.inner_text("#details h3") == HOSTILE[0]
    assert sorted(page.locator("#details li a").all_inner_texts()) == sorted(words[1:])
    assert page.locator("#details a", has_text="שלום").evaluate("link => link.matches(':dir(rtl)')")
    first_cells = {row[0] for row in saved_rows(page, "neighbours")}
    assert first_cells == {"word", "'=1+1", *words[1:]} - {"=1+1"}
    picture = ElementTree.parse(saved(page, "Save SVG: map"))
    assert {"<!--", "自由"} <= {node.text for node in picture.iter()}
    assert saved(page, "Save PNG: map").read_bytes().startswith(b"\x89PNG")


def test_a_large_vocabulary_is_cut_and_the_page_says_so(model, monkeypatch, visit):
    monkeypatch.setattr(model_page, "MOST_NUMBERS", 5 * model.dim)
    firth.write_report(model, "report.html")
    page = visit("report.html", address=f"#word={model.words[0]}")
    assert "keeps the 5 most frequent" in page.inner_text("header")
    assert len(ranking(page)) == 4


@pytest.mark.parametrize("screen", SCREENS)
def test_the_comparison(pages, visit, screen):
    page = visit(pages / "comparison.html", screen)
    assert page.inner_text(".lead").startswith("1 of the 61 words")
    assert page.inner_text("#asked h3") == "d1"
    page.locator("#table a").first.click()
    expect(page.locator("#details h3")).to_have_text("bank")
    assert [near[0] for near in page.locator("#details .near").all_inner_texts()] == ["a", "a", "b"]
    assert page.locator("#details mark").all_inner_texts() == ["bank"] * 3
    assert page.locator("#details .band").count() == 2
    assert page.locator("#details .full").count() == 1
    look_up(page, "E4")
    assert page.inner_text("#details .finding").startswith(
        "No change beyond chance was found: score"
    )
    page.click("#only")
    page.click("#sort-0")
    page.click("#filter")
    page.keyboard.type("C")
    assert [row[0] for row in saved_rows(page, "changes")] == [
        "Word",
        *(f"c{number}" for number in range(10)),
    ]
    assert page.evaluate("document.documentElement.scrollWidth") == page.viewport_size["width"]


def test_a_second_click_reverses_the_table_s_order(pages, visit):
    page = visit(pages / "comparison.html", address="#all=yes")
    for descending in (True, False):
        page.click("#sort-1")
        scores = [float(row[1]) for row in saved_rows(page, "changes")[1:]]
        assert len(scores) == 61
        assert scores == sorted(scores, reverse=descending)


def test_two_poles_without_words_show_the_words_at_each_end(pages, large, visit):
    page = visit(pages / "model.html", address="#from=word1&to=word2")
    places = firth.axis(large, "word1", "word2").positions
    found = [word for word, _ in saved_rows(page, "poles")[1:]]
    assert (len(found), found[0], found[-1]) == (16, places[0].word, places[-1].word)


def test_a_page_holds_no_paths_and_no_text_and_prints_whole(cli, visit):
    import pypdfium2

    Path("private").mkdir()
    texts = [document["text"] for document in dated_documents(0, count=20)]
    texts[0] += "\nsecret"
    for number, text in enumerate(texts):
        Path("private", f"x{number}.txt").write_text(text)
    sides = [Path("private", "x*").absolute()] * 2
    cli("compare", *sides, "--dim", 16, "--top", 3, "-o", "out.html", code=0)
    html = Path("out.html").read_text("utf-8")
    assert not [leak for leak in ("private", "secret", "x*") if leak in html]
    page = visit("out.html")
    assert (page.inner_text("#shown"), page.locator("#map .c1").count()) == ("Showing 3 of 61.", 0)
    printed = "".join(
        sheet.get_textpage().get_text_range() for sheet in pypdfium2.PdfDocument(page.pdf())
    )
    assert "Showing 61 of 61" in printed


def test_nothing_is_painted_as_changed_between_a_model_and_itself(model, visit):
    firth.write_report(firth.compare(model, model), "report.html")
    page = visit("report.html")
    assert page.locator("#map .c1").count() == 0
    assert "orange" not in page.inner_text("main")


def test_the_regression(pages, visit):
    page = visit(pages / "regression.html")
    assert page.inner_text(".lead").startswith("Of 2 words tested, 1 is used differently by year")
    assert page.locator("#details blockquote").count() == 2
    look_up(page, "c1")
    assert page.inner_text("#details .finding").startswith("No difference")
    result = firth.regress(dated_documents(0), words="bank", by="group", **SMALL)
    firth.write_report(result, "plain.html")
    assert visit("plain.html").locator("blockquote").count() == 0


@pytest.mark.skipif(not AXE.exists(), reason="axe-core is not installed; `make test` installs it")
@pytest.mark.parametrize(("screen", "scheme"), [("desktop", "light"), ("phone", "dark")])
@pytest.mark.parametrize("kind", ["model", "comparison", "regression"])
def test_axe_finds_nothing_serious(pages, visit, kind, screen, scheme):
    address = (
        "#word=word1&a=word1&b=word2&c=word3&from=word1&to=word2"
        if kind == "model"
        else "#word=bank"
    )
    page = visit(pages / f"{kind}.html", screen, address, color_scheme=scheme)
    page.evaluate(AXE.read_text("utf-8"))
    page.click("#search")
    page.keyboard.press("Backspace")
    found = page.evaluate("axe.run({rules: {'target-size': {enabled: true}}})")["violations"]
    assert not [
        (violation["id"], violation["nodes"][0]["html"])
        for violation in found
        if violation["impact"] in ("serious", "critical")
    ]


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
